// pixfuse's side of a row, through the public API alone.
#pragma once

#include "frames.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::bench {

Pipeline pipeline_of(const Workload& row);

/// One run: of the view or, where the row has a list, of the images that lie in its buffer.
void run_once(const Pipeline& pipeline, const Frames& frames, const ConstView& in, const View& out,
              RunOptions options);

/// The output buffer after one run on a host device.
Bytes run_on_host(const Pipeline& pipeline, const Frames& frames, const Bytes& input, Device device);

/// Throws if the row is to be one kernel and `explain` says otherwise.
void check_kernels(const Workload& row, const Pipeline& pipeline, const Frames& frames, Device device);

}  // namespace pf::bench
