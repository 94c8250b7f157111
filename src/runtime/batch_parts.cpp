// A further input is one image for all, or a batch like the outputs.
#include "runtime/batch_parts.hpp"

#include <vector>

#include "base/fail.hpp"
#include "base/formats.hpp"
#include "runtime/runner.hpp"

namespace pf::runtime {
namespace {

std::vector<View> outputs_of(const View& output, const RunOptions& options) {
  std::vector<View> all{output};
  for (const auto& [name, view] : options.outputs) all.push_back(view);
  return all;
}

}  // namespace

void check_divisible(const View& output, const RunOptions& options, int images) {
  check_batch_sizes(options, images);
  for (const View& view : outputs_of(output, options)) {
    if (view.batch != images)
      fail(Error::Kind::view, "an output view is {}, but there are {} images", describe(view.shape()),
           images);
    for (const auto& [name, input] : options.inputs) {
      if (images > 1 && input.data != nullptr && view.data != nullptr &&
          may_overlap(input.resolved(), view.resolved()) && !same_pixels(input.resolved(), view.resolved())) {
        fail(Error::Kind::view,
             "input '{}' overlaps an output, which encoded images make in any order; give a copy of it",
             name);
      }
    }
  }
}

RunOptions options_for_images(const RunOptions& options, int first, int images) {
  RunOptions own = options;
  own.first_index += first;
  if (!own.item_params.empty())
    own.item_params.assign(options.item_params.begin() + first, options.item_params.begin() + first + images);
  for (auto& [name, view] : own.inputs) {
    if (view.batch > 1) view = images_of(view.resolved(), first, images);
  }
  for (auto& [name, view] : own.outputs) view = images_of(view.resolved(), first, images);
  return own;
}

void make_black(const Call& call, Device device) {
  const Runner converter;
  const RunOptions options{.stream = call.options.stream, .threads = 1, .region = call.options.region};
  for (const View& output : outputs_of(call.output, call.options)) {
    const int channels = output.format.channel_count != 0 ? output.format.channel_count
                                                          : (has_channel_a(output.format) ? 2 : 1);
    const Shape shape{output.width, output.height, standard_format(channels, SampleType::u8)};
    const std::vector<std::byte> zeros(dense_bytes(shape));
    const ConstView black{zeros.data(), shape.width, shape.height, {}, shape.format};
    converter.run({black, output, options}, device);
  }
}

}  // namespace pf::runtime
