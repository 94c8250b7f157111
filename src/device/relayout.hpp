// The job of a kernel that only copies between interleaved pixels and planes.
#pragma once

#include "device/executable.hpp"

namespace pf::device {

struct RelayoutJob {
  RelayoutJob(const plan::Kernel& kernel, const Job& job) {
    const bool to_planes = kernel.relayout == plan::Relayout::to_planes;
    const std::vector<Plane>& two = to_planes ? job.outputs : job.inputs;
    const Box box = job.box();
    pixels = (to_planes ? job.inputs : job.outputs).front().from(box.left, box.top, kernel.interleaved());
    planes = two[0].from(box.left, box.top, {.sample_bytes = kernel.interleaved().sample_bytes});
    plane_stride = std::bit_cast<std::intptr_t>(two[1].data) - std::bit_cast<std::intptr_t>(two[0].data);
  }

  Plane pixels, planes;  ///< They start at the corner of the job's box.
  std::ptrdiff_t plane_stride;
};

}  // namespace pf::device
