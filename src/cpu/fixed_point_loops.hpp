// The vector loops of a filter in fixed point. Each multiplies pairs of 16-bit values by pairs of weights.
//
// Along x, a vector holds one pair of columns from many rows. So at any scale its lanes share their weights,
// and nothing is gathered. Only the shortest sums are quicker along their own rows. Down y, it holds one pair
// of rows from many columns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/byte_windows.hpp"

namespace pf::cpu {

/// Two 16-bit numbers with their signs, the first in the low half.
using Pair = std::int32_t;

/// The products of successive pairs of values with successive pairs of weights.
struct Products {
  int first = 0, pairs = 0;
  int first_weight = 0;
};

/// One output along an axis. It is (upper << 16) + lower + start, so that a weight may have 32 bits. A
/// running sum is the output before it, + upper + lower + start.
struct PairSum {
  Products upper, lower;
  std::int32_t start = 0;
  bool is_running = false;
};

/// How the samples of a row become pairs, 16 bytes at a time.
struct Unpacking {
  /// Bytes 0 and 2 of a word say where the two samples of a pair lie. Bytes 1 and 3 do so for the next pair.
  std::array<std::uint8_t, 16> order{};
  int bytes = 0, pairs = 0;  ///< That each 16 bytes are good for.
  int pitch = 1;             ///< In columns, from each pair to the next.
};

/// The sums along x of up to 4 layers. A layer is one channel of `2 * lanes` rows. A column is two vectors,
/// with a pair from each of those rows, and a result is one vector, with a pair for each two rows.
struct SumsAcross {
  std::span<const PairSum> sums;
  const Pair* weights;
  const Pair* columns;  ///< For each pair from `origin` on, one for each layer.
  int origin;
  int shift;
  bool clamps;
  Pair* results;
  int output_pitch, layer_pitch;  ///< In results.
};

/// Rows of pairs, cut into blocks of `ring_vectors` vectors. A block of each row lies beside that of the
/// next.
struct Ring {
  Pair* pairs;
  int slots;  ///< One for each row of pairs.
};

inline constexpr int ring_vectors = 8;

/// The sums along x of some rows, straight from their bytes into a ring. They are rounded to 16 bits.
struct SumsAlong {
  static constexpr int rows_at_once = 4;

  WindowCursor windows;  ///< For each vector of samples, those of each of its pairs.
  const Pair* weights;   ///< Likewise.
  int pairs;
  int samples;  ///< It runs on to a multiple of `lanes`.
  int bias, shift;
  const std::byte* const* rows;
  std::ptrdiff_t ahead;  ///< From each of those to a row that is worth prefetching.
  Ring ring;
  int slot;
};

/// What becomes of a sum down y.
struct Finish {
  enum class Kind : std::uint8_t {
    words,   ///< It stays as it is.
    scaled,  ///< A byte: round_code(fma(to_float(sum), scale, offset)), where that fits an i32.
    shifted  ///< A byte: (sum + bias) >> shift, clamped.
  };

  Kind kind = Kind::words;
  float offset = 0, scale = 0;
  int bias = 0, shift = 0;
};

inline constexpr int max_rows_down = 16;

/// The sums down y of up to `max_rows_down` rows.
struct SumsDown {
  std::span<const PairSum> sums;
  const Pair* weights;
  Ring ring;
  int origin;            ///< The pair in slot 0. No sum reaches twice round the ring from there.
  std::int32_t* latest;  ///< Where running sums keep their last row. Null if there are none.
  int samples;           ///< Words run on to the end of a block, and bytes do not.
  Finish finish;
  std::byte* results;
  std::ptrdiff_t pitch;
};

struct FixedPointLoops {
  /// From those bytes of each of a layer's rows, and no others. It may write `spare_pairs` too many.
  void (*to_columns)(const std::byte* const* rows, std::ptrdiff_t first, int bytes, const Unpacking& how,
                     Pair* columns);
  std::array<void (*)(const SumsAcross&), 4> sum_across;  ///< For 1 layer, 2, 3 and 4.
  /// Turns results into samples of the rows from `slot` on. It runs on to a multiple of `lanes` of them.
  void (*to_rows)(const Pair* results, int samples, Ring ring, int slot, int first_sample);
  void (*sum_along)(const SumsAlong&);  ///< For a target that has ByteWindows.
  void (*sum_down)(const SumsDown&);
  /// One row of the means of 2x2 pixels, rounded half to even. For pixels of 1 byte, 2, 3 and 4, on a target
  /// with vectors.
  std::array<void (*)(const std::byte* from, std::ptrdiff_t pitch, std::byte* to, std::ptrdiff_t pixels), 4>
      halve;
};

inline constexpr int spare_pairs = 16;

FixedPointLoops fixed_point_loops();

}  // namespace pf::cpu
