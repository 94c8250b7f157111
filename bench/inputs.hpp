// The pixels that go in. Every run sees the same ones.
#pragma once

#include "frames.hpp"

namespace pf::bench {

/// A buffer of random samples. Floats lie in [0, 1).
Bytes random_buffer(const Frame& frame);

/// The row's input buffer: random samples, or the picture where the row asks for it.
Bytes input_buffer(const Workload& row, const Frames& frames);

}  // namespace pf::bench
