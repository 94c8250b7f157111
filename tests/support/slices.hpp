// Holds runs over regions to the whole run.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string_view>

#include "support/random_cases.hpp"

namespace pf::test {

/// The box of the main input that, by bounds inference, a run reads.
Box box_read(std::string_view text, const ConstView& input, const View& output, const RunOptions& options);

/// Cuts the output into random boxes, and runs each on `device`, with views in `memory`. Each must store
/// just its part of what a whole run on the reference does, though all input outside `box_read` is wrong.
testing::AssertionResult slices_equal_whole(const Case& run, std::uint32_t seed, Device device,
                                            Device memory);

}  // namespace pf::test
