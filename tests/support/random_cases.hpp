// Seeded random pipelines over random formats, sizes, pitches and offsets, to hold one back end to another.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "pixfuse/pixfuse.hpp"

namespace pf::test {

/// A view in a block of host bytes. Whatever is not a pixel is a guard, which no run may change.
struct Canvas {
  std::vector<std::byte> bytes;
  std::ptrdiff_t origin = 0;  ///< Of the top-left pixel.
  View layout;                ///< With every stride, but no data.
  /// Of the chroma planes of a YUV view, if they have addresses of their own.
  std::vector<std::ptrdiff_t> chroma_origins{};
};

/// The canvas's view, over a block of that layout at this address.
View placed(const Canvas& canvas, void* block, Device device);

/// Random bytes around random pixels. The view ends with the block, so a sanitizer sees any access past
/// it. `alignment` divides its start and its strides; 0 picks one at random.
Canvas random_canvas(const Shape& shape, std::mt19937& random, int alignment = 0);

struct Case {
  std::string text;
  Canvas input;  ///< Empty for a generator.
  Canvas output;
  bool in_place = false;  ///< Whether the output is the input's own memory, laid out as `output` says.
};

/// The case that a seed stands for, with no side over `largest`.
Case random_case(std::uint32_t seed, int largest = 300);

/// Likewise over all sample types, labels and numbers of channels.
Case random_array_case(std::uint32_t seed, int largest = 100);

/// Likewise with statistics, device numbers and conditions.
Case random_statistics_case(std::uint32_t seed, int largest = 200);

/// Likewise with augmentations, tiles and patches.
Case random_augmentation_case(std::uint32_t seed, int largest = 90);

/// Likewise with colour spaces, overlays and antialiased warps.
Case random_finishing_case(std::uint32_t seed, int largest = 60);

/// A case with this pipeline and these formats, in random memory.
Case make_case(const std::string& text, const Shape& input, const Format& output, int alignment = 0);

/// Whether `device`, working in its own memory, leaves the very bytes that the reference does.
testing::AssertionResult equals_reference(const Case& run, Device device, int threads = 0);

enum class Memory : std::uint8_t { pageable, pinned, gpu };

/// Likewise for a run with these options, and with its views in that memory.
testing::AssertionResult equals_reference(const Case& run, Memory input, Memory output,
                                          const RunOptions& options);

}  // namespace pf::test
