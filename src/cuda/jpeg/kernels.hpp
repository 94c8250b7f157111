// The kernels of the JPEG decoder, ready to launch. One module serves every JPEG.
#pragma once

#include <string>

#include "cuda/driver/modules.hpp"

namespace pf::cuda::jpeg {

/// In the order in which they run.
struct Kernels {
  Function make_tables, tally_bytes, unstuff, guess_states, join_chunks, mend, list_blocks, sum_dcs,
      transform;
};

std::string source();

/// It compiles them on first need, and keeps them for good.
const Kernels& kernels_on(const Gpu& gpu);

}  // namespace pf::cuda::jpeg
