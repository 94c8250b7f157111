// What the Python module and the program need beyond the public headers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/matrix.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::runtime {
class Runner;
struct Call;
}  // namespace pf::runtime

namespace pf::api {

const runtime::Runner& runner_of(const Pipeline& pipeline);

/// Where that call runs, with `auto` decided.
Device device_for(const Pipeline& pipeline, const runtime::Call& call);

bool has_one_output(const Pipeline& pipeline);

/// Whether the samples of a result mean what the input's did, so that its colour profile still holds.
bool keeps_color_meaning(const Pipeline& pipeline);

/// The params from which the size of a result is worked out.
std::vector<std::string> size_params(const Pipeline& pipeline, const Shape& input, const RunOptions& options);

/// For each output, in the order of `output_shapes`, where its pixels lie in the main input, if a matrix can
/// say that. It traces the pipeline afresh.
std::vector<std::optional<Matrix>> source_matrices(const Pipeline& pipeline, const Shape& input,
                                                   const RunOptions& options);

/// Copies between views of one shape, on any devices. Work on `stream` comes first, and it is complete on
/// return.
void copy_pixels(const ConstView& from, const View& to, void* stream);

/// Makes later work on the stream `then` wait for what is on `first` now. The host does not wait.
void order_streams(Device gpu, void* first, void* then);

}  // namespace pf::api
