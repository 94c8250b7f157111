// Runs a grid on the host: one block after another, with a fiber for each thread.
#pragma once

#include <cstddef>
#include <functional>

#include "cuda/shim/device.hpp"

namespace pf::shim {

void run_grid(Index grid, Index block, std::size_t shared_bytes, const std::function<void()>& thread);

}  // namespace pf::shim
