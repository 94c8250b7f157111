// A pipeline for each kind of kernel, with its formula, on images whose every byte depends on where it lies.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pixfuse/pixfuse.hpp"

namespace pf::test {

struct Probe {
  std::string text;
  Shape input, output;
  /// The byte at that offset of a dense output.
  std::function<double(std::int64_t)> formula;
};

/// Each input is `width * height` bytes, and no output is more. Both sides are multiples of 6.
std::vector<Probe> probes(int width, int height);
/// Those of them that suit any even sides, and need no memory besides their images.
std::vector<Probe> plain_probes(int width, int height);

/// What `probes` take for their inputs.
Image probe_bytes(int width, int height);
/// The start of `bytes`, as a dense view of that shape.
View as_view(const Shape& shape, Image& bytes);

/// It looks at both ends of a dense host image in full, and at bytes all the way between.
testing::AssertionResult follows_formula(const Probe& probe, const ConstView& output);

/// Addresses, of which only the pages that are touched get any memory.
std::shared_ptr<void> sparse_memory(std::size_t bytes);

/// Both are past 4 GiB. Six rows over the second are also more than 2 GiB apart.
inline constexpr std::size_t long_span = 0x1'2000'0000, longer_span = 0x2'E000'0000;
/// A view whose rows are spread evenly over nearly `span` bytes.
View spread(const Shape& shape, void* memory, std::size_t span, Device device);

/// Whether this machine can spare that much.
bool has_host_memory(double gibibytes);

}  // namespace pf::test
