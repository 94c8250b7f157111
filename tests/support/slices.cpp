// Random cuts, poisoned inputs, and the bytes to expect.
#include "support/slices.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/formats.hpp"
#include "base/slabs.hpp"
#include "base/views.hpp"
#include "runtime/runner.hpp"
#include "support/dice.hpp"

namespace pf::test {
namespace {

using Bytes = std::vector<std::byte>;

std::vector<Box> random_boxes(const Shape& shape, Dice& dice) {
  std::vector<Box> boxes{{0, 0, shape.width, shape.height}};
  for (int cuts = dice.between(1, 4); cuts > 0; --cuts) {
    Box& first = boxes[dice.between(0, count(boxes) - 1)];
    const bool across = dice.one_in(3);
    const int step = across ? chroma_step_x(shape.format) : chroma_step_y(shape.format);
    const auto start = across ? &Box::x : &Box::y;
    const auto size = across ? &Box::width : &Box::height;
    if (first.*size <= step) continue;
    Box second = first;
    first.*size = step * dice.between(1, (first.*size - 1) / step);
    second.*start += first.*size;
    second.*size -= first.*size;
    boxes.push_back(second);
  }
  return boxes;
}

void copy_box(const Canvas& canvas, const Box& box, Bytes from, Bytes& to) {
  const auto part = [&](Bytes& bytes) {
    return placed(canvas, bytes.data(), {}).crop(box.x, box.y, box.width, box.height);
  };
  for_each_slab(part(from), part(to), [](const Slab& slab) {
    for (std::ptrdiff_t y = 0; y < slab.rows; ++y)
      std::memcpy(slab.to + y * slab.to_pitch, slab.from + y * slab.from_pitch, slab.row_bytes);
  });
}

Bytes poisoned(const Case& run, const RunOptions& options) {
  if (run.input.bytes.empty()) return {};
  Bytes bytes = run.input.bytes;
  for (std::byte& byte : bytes) byte = ~byte;
  Bytes target = run.output.bytes;
  const Box read =
      box_read(run.text, placed(run.input, bytes.data(), {}), placed(run.output, target.data(), {}), options);
  if (read.width > 0) copy_box(run.input, read, run.input.bytes, bytes);
  return bytes;
}

/// The output's block after a run on copies of the blocks.
Bytes result_of(const Pipeline& pipeline, const Case& run, const Bytes& input, const RunOptions& options,
                Device memory) {
  const auto copy = [&](const Bytes& bytes) {
    return Image::copy_of({bytes.data(), count(bytes), 1, {}, Format::gray8}, memory);
  };
  Image source = input.empty() ? Image() : copy(input);
  Image target = copy(run.output.bytes);
  pipeline.run(input.empty() ? View{} : placed(run.input, source.data(), memory),
               placed(run.output, target.data(), memory), options);
  const Image result = target.to(Device::cpu());
  const auto* const first = static_cast<const std::byte*>(result.data());
  return {first, first + result.bytes()};
}

}  // namespace

Box box_read(std::string_view text, const ConstView& input, const View& output, const RunOptions& options) {
  const runtime::Runner runner(text::parse(text, {}));
  const runtime::Request request =
      check_request(runner.plans(), {input, output, options}, Device::reference(), runtime::Purpose::inspect);
  const auto schedule = runner.schedule_for(request, {.device = Device::reference(), .bounds_inputs = true});
  const auto& reads = schedule->phases.back().tiles.at(0).reads;
  const plan::Box box = reads.empty() ? plan::Box{0, 0, input.width, input.height} : reads.front().second;
  return {box.left, box.top, box.width(), box.height()};
}

testing::AssertionResult slices_equal_whole(const Case& run, std::uint32_t seed, Device device,
                                            Device memory) {
  std::mt19937 random(seed);
  Dice dice(random);
  const Pipeline pipeline = Pipeline::parse(run.text);
  const Bytes whole =
      result_of(pipeline, run, run.input.bytes, {.device = Device::reference()}, Device::cpu());
  for (const Box& box : random_boxes(run.output.layout.shape(), dice)) {
    const RunOptions options{.device = device, .region = box};
    Bytes expected = run.output.bytes;
    copy_box(run.output, box, whole, expected);
    const Bytes actual = result_of(pipeline, run, poisoned(run, options), options, memory);
    if (actual == expected) continue;
    return testing::AssertionFailure()
           << fmt::format("byte {} is wrong after the {}x{} region at ({}, {}) on {}\n  {}\n  from {} to {}",
                          std::ranges::mismatch(actual, expected).in1 - actual.begin(), box.width, box.height,
                          box.x, box.y, device.name(), run.text, describe(run.input.layout.shape()),
                          describe(run.output.layout.shape()));
  }
  return testing::AssertionSuccess();
}

}  // namespace pf::test
