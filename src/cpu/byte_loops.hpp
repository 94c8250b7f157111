// The vector loops over plain rows of bytes: shuffles, tables, transposition and ranks.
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

  struct Rows {
    ForEachWindow<const std::byte*> windows;  ///< Of the first group in the first row.
    ForEachWindow<std::ptrdiff_t> pitches;
    std::ptrdiff_t step;   ///< From a group to the next.
    std::ptrdiff_t ahead;  ///< To bytes that are worth prefetching.
    std::byte* to;
    std::ptrdiff_t to_pitch;
    int groups, height;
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

/// Of the squares that are transposed, in pixels.
inline constexpr int square_side = 16;

struct ByteLoops {
  void (*shuffle)(const WindowShuffle& how, const WindowShuffle::Rows& rows);
  /// It may work in place.
  void (*look_up)(const Curve& curve, const std::byte* from, std::byte* to, std::ptrdiff_t bytes);
  /// Of one square, for pixels of 1 byte, 2, 3 and 4.
  std::array<
      void (*)(const std::byte* from, std::ptrdiff_t from_pitch, std::byte* to, std::ptrdiff_t to_pitch), 4>
      transpose;
  /// Whole turns. `scratch` has a turn for each step.
  void (*rank)(std::span<const RankStep> steps, const Place* places, std::ptrdiff_t bytes,
               std::byte* scratch);
};

ByteLoops byte_loops();

}  // namespace pf::cpu
