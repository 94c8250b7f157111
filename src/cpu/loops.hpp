// The vector loops. Each function here picks the version for this machine's instruction set.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "plan/kernel.hpp"

namespace pf::cpu {

/// Loops run on to a multiple of this many values in the back end's own memory, though never in an image.
inline constexpr int block = 64;
/// The most pixels that a step is given.
inline constexpr int max_strip = 1024;

/// Of any port.
inline constexpr int max_pixel_bytes = 16;

/// Steps skip the chunks of a strip, of this many lanes, in which no lane is active.
inline constexpr int chunk = 32;

/// Adding this to a smaller, positive number rounds it to a whole one, which the sum's low bits hold.
inline constexpr float rounder = 0x1p23F;

/// A set of a strip's pixels.
struct Lanes {
  std::array<std::uint32_t, max_strip / chunk> words{};  ///< A bit for each lane of a chunk.
  std::uint32_t chunks = 0;                              ///< A bit for each word that is not 0.
  int pixels = 0;                                        ///< Of the active set: the length of the strip.
};

/// Where a value is while a strip runs: a 32-bit word for each pixel or, for a scalar, one for all.
/// A port has a place too, which is the strip's first pixel or, if it is gathered, the image's.
struct Place {
  std::byte* data = nullptr;
  /// For a port: the bytes from a pixel to one that is worth prefetching. For a gathered one: its pitch.
  /// For a table: its last index.
  std::ptrdiff_t ahead = 0;
};

inline Place place_of(const void* data, std::ptrdiff_t ahead = 0) {
  return {static_cast<std::byte*>(const_cast<void*>(data)), ahead};
}

/// What a step does, if a Routine might do it instead.
struct Meaning {
  enum class Kind : std::uint8_t { other, instruction, load, store };

  Kind kind = Kind::other;
  ir::Op op = ir::Op::as_float;  ///< Which stands for a copy.
  ir::Kind operand_kind = ir::Kind::f32;
  std::uint32_t imm = 0;
  plan::Port port{};
  bool prefetches = false;
};

struct Routine;
struct Step;
/// Unless it says otherwise, a loop may leave anything in the lanes of its results that are not active.
using Loop = void (*)(const Step& step, Place* places, Lanes& active);

inline constexpr ir::Id unused = -1;

/// One pass over a strip. Ids index the places, and a result may share its place with an operand.
struct Step {
  /// A block runs from an `open` to a `close`. In a loop, `repeat` goes back to the step after the `open`.
  enum class Role : std::uint8_t { compute, copy, open, leave, repeat, close };

  Loop loop = nullptr;
  std::vector<ir::Id> results{}, operands{};
  unsigned scalars = 0;       ///< A bit for each operand that is a scalar.
  unsigned converted = 0;     ///< A bit for each sample that a load or store converts on its way.
  bool negated = false;       ///< Whether lanes leave where the comparison does not hold.
  bool is_of_column = false;  ///< Whether a gather has one column for the strip, and every lane is active.
  Role role = Role::compute;
  int next = 0, if_idle = 0;  ///< The step to go on with: the second if no lane is active.
  Meaning meaning{};
  std::shared_ptr<const Routine> routine{};
};

/// One instruction. An immediate is a last, scalar operand. `x` takes the strip's own position.
/// Apart from that, the result is a scalar if all operands are.
Loop instruction_loop(ir::Op op, ir::Kind operand_kind, unsigned scalars);
/// The one operand as it is, or repeated if only it is a scalar.
Loop copy_loop(bool from_scalar, bool to_scalar);

/// Operands: the two sides of a `less`, `less_equal` or `equal`, and the Lanes that wait at the end of a
/// block. The active lanes where it holds join those.
Loop leave_loop(ir::Op comparison, ir::Kind kind, unsigned scalars);

/// The pairs are for a first operand that is not a scalar, and for one that is.
struct FlowLoops {
  Loop rejoin;                 ///< Makes the Lanes that are its operand active again.
  Loop report;                 ///< Sets the word that is its operand, unless that is null.
  std::array<Loop, 2> assign;  ///< Copies the active lanes, and keeps the others.
  std::array<Loop, 2> lookup;  ///< Operands: an index, which is clamped, and a table.
};

FlowLoops flow_loops();

/// Operands: a scalar, then pairs of a value and a scalar weight, whose products are added to it by fmas.
Loop affine_loop(int terms);
inline constexpr int max_affine_terms = 4;

/// Operands: a value, then scalar coefficients in the order of Horner's rule.
Loop polynomial_loop(int degree);
inline constexpr int max_polynomial_degree = 8;

/// Operand: the port. Results: its samples, each of which may be unused, or converted by `to_float`.
Loop load_loop(const plan::Port& port);
/// Operands: a gathered port, a column and a row, either of which may be a scalar. Result: a buffer, in which
/// the pixels of the active lanes then lie side by side, as in a port.
Loop gather_loop(const plan::Port& port);

/// How a strip's pixels are picked from a row, in bytes. The shuffles go first, and write whole windows.
struct Picking {
  struct Shuffle {
    std::array<std::uint8_t, 16> order{};
    std::ptrdiff_t from = 0, from_step = 0;
    int to = 0, to_step = 0;
    int times = 1;  ///< Each a step further on.
  };
  struct Copy {
    std::ptrdiff_t from;
    int to, bytes;
  };

  std::vector<Shuffle> shuffles;
  std::vector<Copy> copies;
};

/// `to` needs room for a window past the pixels.
using PickLoop = void (*)(const Picking& picking, const std::byte* row, std::byte* to);
PickLoop pick_pixels_loop();

/// A gather from one row. Operands: the port, a Picking, the scalar row, and a buffer. It points its result
/// at that buffer or, if the pixels lie side by side as they are, into the row.
Loop pick_loop();

/// Operands: the port, the scalars `top` and `scale`, then the samples. A converted sample of 32 bits
/// goes through `float_bits`. A narrower one is clamped to [0, top], multiplied by `scale` and rounded.
Loop store_loop(const plan::Port& port);
inline constexpr int first_stored_sample = 3;

inline constexpr int line_bytes = 64;

/// Into L2. The address may lie outside the image: a prefetch is a hint, which cannot fault.
[[gnu::always_inline]] inline void prefetch(const std::byte* at, std::ptrdiff_t ahead) {
  __builtin_prefetch(std::bit_cast<const void*>(reinterpret_cast<std::uintptr_t>(at) + ahead), 0, 2);
}

struct StreamLoops {
  /// Past the cache, to the start of a line.
  void (*copy)(const std::byte* from, std::byte* to, std::ptrdiff_t lines);
  /// Until this, other threads may not see those copies.
  void (*fence)();
};

StreamLoops stream_loops();

struct FilterLoops {
  /// sum[i] is the sum of taps[k] * values[offsets[k] + i] in order, on top of itself under `resume`.
  void (*weigh)(const float* values, const std::ptrdiff_t* offsets, std::span<const float> taps, bool resume,
                float* sum, int count);
  /// to[i] = from[i * step]. It may read up to `block` values past the last of those.
  void (*decimate)(const float* from, int step, float* to, int count);
  /// sums[i] gains entering[i] - leaving[i].
  void (*slide_down)(const std::int32_t* entering, const std::int32_t* leaving, std::int32_t* sums,
                     std::ptrdiff_t count);
  /// sums[i] adds so many values from the i-th on. `spare` is as long as those are, and a block more.
  void (*slide_along)(const std::int32_t* values, int taps, std::int32_t* spare, std::int32_t* sums,
                      int count);
};

FilterLoops filter_loops();

struct Tap {
  int index = 0;
  std::int32_t weight = 0;  ///< Its bits.
};

/// One output of a window: from +0, the taps' products in turn, and on f32 that times `scale`.
struct Sum {
  std::span<const Tap> taps;
  float scale = 1;
};

/// A column is this many values, one after the other, from as many rows.
inline constexpr int column_height = 16;

/// The sums of a row, a vector at a time.
struct LaneSums {
  struct Vector {
    int taps = 0;
    int pattern = 0;        ///< Its first one. Where the scale is a simple ratio, many vectors share theirs.
    bool is_plain = false;  ///< Whether its taps share a window, and each lane has them all. Others have
                            ///< negative choices.
  };
  /// For the lanes of one vector: the choices under a tap, its weights, or the scales.
  struct alignas(64) Pattern : std::array<std::int32_t, 16> {};

  std::vector<Vector> vectors;
  std::vector<int>
      windows;  ///< For each tap of each vector, the first of the columns that its lanes choose from.
  std::vector<Pattern> patterns;  ///< Each tap's choices and weights, and then the scales.
};

/// Under `resume`, sums start from what the result holds.
struct WindowLoops {
  /// A tap's index numbers the rows, which are `count` values long.
  void (*sum_rows)(Sum sum, const float* rows, std::ptrdiff_t pitch, bool resume, float* result, int count);
  /// A column for each sum. A tap's index numbers the columns, of which the first is number `origin`.
  void (*sum_columns)(std::span<const Sum> sums, const float* columns, int origin, bool resume,
                      float* results);
  /// Along so many lines, which may be run on to a multiple of 4.
  void (*sum_lanes)(const LaneSums& sums, const float* lines, std::ptrdiff_t pitch, int count, float* results,
                    std::ptrdiff_t result_pitch);
  /// These two run on to a multiple of 4 columns.
  void (*to_columns)(const float* rows, std::ptrdiff_t pitch, float* columns, int count);
  void (*to_rows)(const float* columns, float* rows, std::ptrdiff_t pitch, int count);
};

WindowLoops window_loops(ir::Kind kind);

/// Highway's name for the instruction set, such as "AVX2".
std::string_view target_name();
/// The floats in one of its vectors.
int vector_lanes();

}  // namespace pf::cpu
