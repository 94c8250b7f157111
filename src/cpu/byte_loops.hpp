// The vector loops over plain rows of bytes: shuffles, tables, transposition, ranks and short sums.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/loops.hpp"

namespace pf::cpu {

using Sixteen = std::array<std::uint8_t, 16>;

/// Makes groups of 16 pixels. Each 16 bytes of a group, which are a *part*, come from up to four windows
/// of 16.
struct WindowShuffle {
  static constexpr int max_parts = 4, max_windows = 4;
  /// In an order, for a byte that another window gives, or the constants.
  static constexpr std::uint8_t nothing = 0x80;

  template <class T>
  using ForEachWindow = std::array<std::array<T, max_windows>, max_parts>;

  struct Sources {
    ForEachWindow<const std::byte*> windows{};  ///< Of the first group.
    std::ptrdiff_t step = 0;                    ///< To the next.
    std::ptrdiff_t ahead = 0;                   ///< To bytes that are worth prefetching.
  };

  int parts = 1, windows = 0;
  ForEachWindow<Sixteen> orders{};
  std::array<Sixteen, max_parts> constants{};
};

/// A function from bytes to bytes.
struct Curve {
  enum class Shape : std::uint8_t {
    any,
    step,  ///< `low` up to and with `level`, and then `high`.
    ramp   ///< clamp((byte ^ flip) + offset, low, high).
  };

  std::array<std::uint8_t, 256> table{};
  Sixteen kept{};  ///< 255 for each of any 16 bytes that stays as it is, as alpha does.
  Shape shape = Shape::any;
  std::uint8_t low = 0, high = 0, level = 0, flip = 0;
  int offset = 0;
};

/// One instruction on rows of bytes. Its value has its index.
struct RankStep {
  enum class Kind : std::uint8_t { load, min, max, store };

  Kind kind = Kind::load;
  int a = 0, b = 0;  ///< The values that it takes.
  int place = 0;     ///< The row that it loads or stores.
  int offset = 0;    ///< Of a load, in bytes.
};

/// Rows are ranked so many bytes at a time.
inline constexpr int rank_turn = 128;

/// One output row of a filter in f32 from bytes to bytes, whose channels stay side by side.
struct ByteSums {
  std::span<const std::byte* const>
      rows;  ///< From the first tap on, with `rank_turn` to spare at their ends.
  const float* taps_down;
  std::span<const float> taps_across;
  int pixel_bytes;
  float* sums;  ///< Room for a row, and twice `rank_turn` more.
  std::byte* to;
  std::ptrdiff_t bytes;
};

struct ByteLoops {
  void (*shuffle)(const WindowShuffle& how, const WindowShuffle::Sources& from, std::byte* to, int groups);
  /// It may work in place.
  void (*look_up)(const Curve& curve, const std::byte* from, std::byte* to, std::ptrdiff_t bytes);
  /// Of 16 by 16 bytes.
  void (*transpose)(const std::byte* from, std::ptrdiff_t from_pitch, std::byte* to, std::ptrdiff_t to_pitch);
  /// Whole turns. `scratch` has a turn for each step.
  void (*rank)(std::span<const RankStep> steps, const Place* places, std::ptrdiff_t bytes,
               std::byte* scratch);
  void (*sum)(const ByteSums& row);
};

ByteLoops byte_loops();

}  // namespace pf::cpu
