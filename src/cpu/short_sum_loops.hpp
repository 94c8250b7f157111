// The vector loops of a filter of a few taps from bytes to bytes, whose channels stay side by side.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace pf::cpu {

template <class Weight>
struct ShortTap {
  /// In samples. Down the columns, it counts from the first tap's row.
  std::ptrdiff_t offset;
  Weight weight;
};

/// How a sum in 16 bits becomes a byte.
struct Division {
  bool is_signed = false;
  /// If not 0, the result is the upper half of (sum + bias) * factor, shifted. Otherwise the sum is shifted,
  /// and rounds half to even.
  std::uint16_t factor = 0;
  std::int16_t bias = 0;
  int shift = 0;
};

/// Sums are in f32, in the order of their taps, or in 16 bits, which wrap. There is at least one tap.
template <class Sum>
struct ShortSumLoops {
  using Taps = std::span<const ShortTap<Sum>>;

  /// It touches no other samples, and prefetches `ahead` bytes past those of the last tap.
  void (*down)(Taps taps, const std::byte* from, std::ptrdiff_t ahead, Sum* to, std::ptrdiff_t samples);
  /// It may read `spare_sums` too many. Floats are only rounded, and not divided.
  void (*across)(Taps taps, const Sum* from, Division division, std::byte* to, std::ptrdiff_t samples);
};

inline constexpr int spare_sums = 128;

ShortSumLoops<float> float_sum_loops();
/// Null on a target without vectors.
ShortSumLoops<std::int16_t> whole_sum_loops();

}  // namespace pf::cpu
