// The queues of a GPU: the caller's stream, and the lanes that carry host views.
#pragma once

#include <memory>

#include "cuda/driver/gpu.hpp"
#include "device/queue.hpp"

namespace pf::cuda {

/// Up to `threads` threads, of which 0 is all, copy the pageable memory of its lanes.
std::unique_ptr<device::Queue> queue_on(const Gpu& gpu, Handle stream, int threads);

/// Frees the streams and the buffers that are kept for later lanes.
void free_idle_lanes(const Gpu& gpu);

}  // namespace pf::cuda
