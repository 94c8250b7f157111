// What the layers above need of the core beyond its public headers. The Python module includes no other.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/axes.hpp"
#include "base/color_space.hpp"
#include "base/formats.hpp"
#include "base/matrix.hpp"
#include "pixfuse/pipeline.hpp"
#include "pixfuse/queue.hpp"
#include "runtime/encoded_run.hpp"

namespace pf::api {

const runtime::Runner& runner_of(const Pipeline& pipeline);

/// Where that call runs, with `auto` decided.
Device device_for(const Pipeline& pipeline, const runtime::Call& call);

using runtime::EncodedRun;

/// Opens the files, and starts on the device that the options choose. Only where `output` lies matters.
std::unique_ptr<EncodedRun> start_run(const Pipeline& pipeline, const EncodedList& files, const View& output,
                                      const RunOptions& options);
/// In place of finishing that run.
void prepare(const Pipeline& pipeline, EncodedRun& run, const EncodedRun::Part& part);
std::string explain(const Pipeline& pipeline, EncodedRun& run, const EncodedRun::Part& part);

/// Has a thread of the queue do `work`, as one of its frames.
void submit(FrameQueue& queue, std::function<void()> work, FrameQueue::Callback done);

bool has_one_output(const Pipeline& pipeline);

/// Whether the samples of a result mean what the input's did, so that its colour profile still holds.
bool keeps_color_meaning(const Pipeline& pipeline);

bool uses_op(const Pipeline& pipeline, std::string_view name);

/// Whether an op blends that further input with another image, so that it is colours and not data.
bool blends_input(const Pipeline& pipeline, std::string_view name);

/// For each output, in the order of `output_shapes`, the colour space that an op has given it, if one has.
std::vector<std::optional<ColorSpace>> color_spaces_of(const Pipeline& pipeline, const Shape& input,
                                                       const RunOptions& options);

/// Whether it starts with `labels`, and so wants the indices of a palette image.
bool takes_labels(const Pipeline& pipeline);

/// Whether it would only move the indices of a palette image of that size, so that the palette holds for each
/// result.
bool keeps_palette(const Pipeline& pipeline, int width, int height, const RunOptions& options);

/// Whether it only moves, resamples and stores, so that a sample of some value still means what it did.
bool keeps_values(const Pipeline& pipeline);

/// The params from which the size of a result is worked out.
std::vector<std::string> size_params(const Pipeline& pipeline, const Shape& input, const RunOptions& options);

/// What one op does to the geometry. Pixel (i, j) reaches from (i, j) to (i + 1, j + 1).
struct GeometryStep {
  Matrix forward;
  int width, height;  ///< Of its result.
};

/// For each output, in the order of `output_shapes`, the steps of one image. The first is the input itself.
std::vector<std::vector<GeometryStep>> geometry_of(const Pipeline& pipeline, const Shape& input,
                                                   const RunOptions& options);

bool pads_to_largest(const Pipeline& pipeline);
/// The options for a run on each part of a list of such images, so that `pad_to` pads all alike. An image of
/// no width has failed.
RunOptions options_for_list(const Pipeline& pipeline, std::span<const Shape> images,
                            const RunOptions& options);

/// For each output, in the order of `output_shapes`, where its pixels lie in the main input, if a matrix can
/// say that. It traces the pipeline afresh.
std::vector<std::optional<Matrix>> source_matrices(const Pipeline& pipeline, const Shape& input,
                                                   const RunOptions& options);

/// An op, as a binding declares it.
struct OpEntry {
  struct Parameter {
    std::string_view name, type, doc, fallback;
    bool is_required;
    std::vector<std::string_view> words;
  };

  std::string_view name, alias, doc;
  std::vector<Parameter> parameters{};
  bool takes_condition = false;
};

std::vector<OpEntry> op_entries();

// Between arrays and images. base/axes.hpp has more.

/// Of an array with so many channels. `word` is their letters, or "rgb" or "bgr" for its colours alone, or
/// empty for the `usual` order, which is by default that in which ops see them.
Order order_named(std::string_view word, int channels, std::optional<Order> usual);

/// Divides premultiplied colours by their alpha, where they lie. Returns the format that they then have.
Format straighten(Image& image);

/// Copies between views of one shape, on any devices. Work on `stream` comes first, and it is complete on
/// return.
void copy_pixels(const ConstView& from, const View& to, void* stream);

/// Makes later work on the stream `then` wait for what is on `first` now. The host does not wait.
void order_streams(Device gpu, void* first, void* then);

/// Folders, with colons between them, in which NVRTC is sought too. Call it before any GPU is used.
void seek_nvrtc_in(std::string folders);

/// Makes a fork in any other thread wait until `action` returns.
void without_forks(const std::function<void()>& action);

/// The error that stands for a std::bad_alloc.
const Error& out_of_host_memory();

}  // namespace pf::api
