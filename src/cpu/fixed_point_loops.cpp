// Bytes to columns, sums across, results to rows, and sums down.
#include "cpu/fixed_point_loops.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/fixed_point_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/pairs-inl.hpp"
#include "cpu/word_pixels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

constexpr std::ptrdiff_t column_words = 2 * std::ptrdiff_t{lanes};
constexpr std::ptrdiff_t ring_block = std::ptrdiff_t{ring_vectors} * lanes;

HWY_INLINE Pair* ring_at(Ring ring, int slot, unsigned sample) {
  return ring.pairs + (sample / ring_block * ring.slots + slot) * ring_block + sample % ring_block;
}

#if HWY_TARGET == HWY_SCALAR

void to_columns(const std::byte* const* rows, std::ptrdiff_t first, int bytes, const Unpacking& how,
                Pair* columns) {
  for (int at = 0; at < bytes; at += how.bytes) {
    for (int p = 0; p < how.pairs; ++p, columns += how.pitch * column_words) {
      const auto sample = [&](int row, int second) {
        const int place = at + how.order[p / 2 * 4 + p % 2 + 2 * second];
        return place < bytes ? static_cast<int>(rows[row][first + place]) : 0;
      };
      for (int row = 0; row < 2; ++row) columns[row] = sample(row, 0) | sample(row, 1) << 16;
    }
  }
}

void to_rows(const Pair* results, int samples, Ring ring, int slot, int first_sample) {
  for (int i = 0; i < samples; ++i) *ring_at(ring, slot, first_sample + i) = results[i];
}

template <bool has_vnni>
constexpr void (*sum_along)(const SumsAlong&) = nullptr;

constexpr decltype(FixedPointLoops::halve) halvings{};

#else

/// The rows of one of a column's two vectors. Of each eight, it has the first four or the last.
using HalfRows = std::array<const std::byte*, lanes>;

/// Each step reads 16 bytes of each row, and writes so many words of them as two vectors each.
template <int words>
HWY_INLINE Pair* unpack(const HalfRows rows, int steps, const Unpacking& how, Pair* columns) {
  const auto order = hn::LoadDup128(d8, how.order.data());
  const std::ptrdiff_t pitch = how.pitch * column_words;
  const std::ptrdiff_t step_bytes = how.bytes;
  const std::ptrdiff_t step_words = how.pairs * pitch;
  for (std::ptrdiff_t at = 0; at < steps * step_bytes; at += step_bytes, columns += step_words) {
    std::array<I, 4> v;
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const auto bytes = load_sixteens(d8, [&](int part) HWY_ATTR { return rows[4 * part + i] + at; });
      v[i] = hn::BitCast(di, hn::TableLookupBytes(bytes, order));
    }
    v = transposed(v);
    constexpr hn::RebindToUnsigned<decltype(d16)> halves;
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < words; ++i) {
      hn::Store(v[i] & splat(0x00FF00FF), di, columns + 2 * i * pitch);
      hn::Store(hn::BitCast(di, hn::ShiftRight<8>(hn::BitCast(halves, v[i]))), di,
                columns + (2 * i + 1) * pitch);
    }
  }
  return columns;
}

/// The last bytes of the rows pass through a buffer.
void to_columns(const std::byte* const* rows, std::ptrdiff_t first, int bytes, const Unpacking& how,
                Pair* columns) {
  const int steps = bytes < 16 ? 0 : (bytes - 16) / how.bytes + 1;
  const int rest = bytes - steps * how.bytes;
  for (int half = 0; half < 2; ++half, columns += lanes) {
    HalfRows own;
    for (int i = 0; i < lanes; ++i) own[i] = rows[i / 4 * 8 + 4 * half + i % 4] + first;
    Pair* const next =
        how.pairs > 6 ? unpack<4>(own, steps, how, columns) : unpack<3>(own, steps, how, columns);
    if (rest == 0) continue;
    std::array<std::array<std::byte, 32>, lanes> ends{};
    for (int i = 0; i < lanes; ++i) {
      const std::byte* const end = own[i] + bytes;
      steps > 0 ? std::memcpy(ends[i].data(), end - 16, 16) : std::memcpy(&ends[i][16 - rest], own[i], rest);
      own[i] = &ends[i][16 - rest];
    }
    unpack<4>(own, (rest - 1) / how.bytes + 1, how, next);
  }
}

void to_rows(const Pair* results, int samples, Ring ring, int slot, int first_sample) {
  for (int s = 0; s < samples; s += lanes, results += std::ptrdiff_t{lanes} * lanes) {
    Pair* const rows = ring_at(ring, slot, first_sample + s);
#pragma GCC unroll 4
    for (std::ptrdiff_t row = 0; row < lanes; row += 4) {
      std::array<I, 4> v;
#pragma GCC unroll 4
      for (std::ptrdiff_t i = 0; i < 4; ++i) {
        const auto address = [&](std::ptrdiff_t part)
                                 HWY_ATTR { return results + (4 * part + i) * lanes + row; };
        v[i] = hn::BitCast(di, load_sixteens(d8, address));
      }
      v = transposed(v);
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) hn::Store(v[i], di, rows + (row + i) * ring_block);
    }
  }
}

template <bool has_vnni, bool is_shallow>
HWY_INLINE void sum_along_windows(const SumsAlong& given) {
  constexpr int size = SumsAlong::rows_at_once;
  SumsAlong job = given;  // No store can change a copy.
  if (is_shallow) job.windows.depth = 1;
  std::array<const std::byte*, size> rows;
  std::copy_n(job.rows, size, rows.begin());
  const I shift = splat(job.shift);
  for (int sample = 0, turn = 0; sample < job.samples; sample += lanes, ++turn) {
    prefetch(job.rows[turn % size] + job.windows.starts[0], job.ahead);
    std::array<DotProducts<has_vnni>, size> dots;
#pragma GCC unroll 4
    for (int r = 0; r < size; ++r) dots[r].start_from(splat(job.bias));
    for (int p = 0; p < job.pairs; ++p, job.weights += lanes) {
      const std::array<I, size> pairs = load_pairs<size>(rows.data(), job.windows);
#pragma GCC unroll 4
      for (int r = 0; r < size; ++r) dots[r].add(pairs[r], hn::Load(di, job.weights));
    }
    const auto rounded = [&](int r) HWY_ATTR {
      return lanes > 4 ? dots[r].total() >> shift : hn::ShiftRightSame(dots[r].total(), job.shift);
    };
    Pair* const to = ring_at(job.ring, job.slot, sample);
#pragma GCC unroll 2
    for (int r = 0; r < size; r += 2) {
      const auto both =
          hn::OddEven(hn::BitCast(d16, hn::ShiftLeft<16>(rounded(r + 1))), hn::BitCast(d16, rounded(r)));
      hn::Store(hn::BitCast(di, both), di, to + r / 2 * ring_block);
    }
  }
}

template <bool has_vnni>
void sum_along(const SumsAlong& job) {
  job.windows.depth == 1 ? sum_along_windows<has_vnni, true>(job) : sum_along_windows<has_vnni, false>(job);
}

/// A shuffle puts the two samples of each sum side by side. Pixels of three bytes are spread to four on the
/// way.
template <std::ptrdiff_t size>
void halve(const std::byte* from, std::ptrdiff_t pitch, std::byte* to, std::ptrdiff_t pixels) {
  constexpr std::ptrdiff_t word = size == 3 ? 3 : 4;
  constexpr int slots = size == 3 ? 4 : size;
  alignas(16) static constexpr auto order = [] {
    std::array<std::uint8_t, 16> bytes{};
    for (int i = 0; i < 16; ++i) bytes[i] = (i / 2 / slots * 2 + i % 2) * int{size} + i / 2 % slots;
    return bytes;
  }();
  constexpr hn::RebindToUnsigned<decltype(d16)> halves;
  const std::ptrdiff_t samples = pixels * size;
  std::ptrdiff_t at = 0;
  // The last window of a turn reaches past its pixels, if those are of three bytes.
  for (; at + word * lanes + 2 * (4 - word) <= samples; at += word * lanes) {
    const auto means = [&](std::ptrdiff_t half) HWY_ATTR {
      auto sums = hn::Zero(halves);
      for (const std::byte* const row : {from + 2 * at, from + 2 * at + pitch}) {
        if (half == 0) prefetch(row, 2 * pitch);
        auto bytes = load_sixteens(
            d8, [&](std::ptrdiff_t part) HWY_ATTR { return row + (2 * part + half) * 4 * word; });
        if (size > 1) bytes = hn::TableLookupBytes(bytes, hn::LoadDup128(d8, order.data()));
        sums = sums + (hn::BitCast(halves, bytes) & hn::Set(halves, 0xFF)) +
               hn::ShiftRight<8>(hn::BitCast(halves, bytes));
      }
      const auto one = hn::Set(halves, 1);
      return hn::BitCast(di, hn::ShiftRight<2>(sums + one + (hn::ShiftRight<2>(sums) & one)));
    };
    write_words<word>(hn::BitCast(du, to_bytes(means(0), means(1))),
                      reinterpret_cast<std::uint8_t*>(to + at));
  }
  for (; at < samples; ++at) {
    const auto* const left = reinterpret_cast<const std::uint8_t*>(from) + 2 * at - at % size;
    const int sum = left[0] + left[size] + left[pitch] + left[pitch + size];
    to[at] = static_cast<std::byte>((sum + 1 + (sum >> 2 & 1)) >> 2);
  }
}

constexpr std::array halvings{halve<1>, halve<2>, halve<3>, halve<4>};

#endif

/// So many vectors of one output's sums.
template <int size, bool has_vnni>
struct Totals {
  std::array<I, size> sums;

  /// `values` is made from a first pair. It then points at that pair's vectors, and can move to the next.
  HWY_INLINE void add(const Products& products, const Pair* weights, const auto& values_at) {
    std::array<DotProducts<has_vnni>, size> dots;
#pragma GCC unroll 8
    for (int u = 0; u < size; ++u) dots[u].start_from(sums[u]);
    auto values = values_at(products.first);
    weights += products.first_weight;
    for (const Pair* const end = weights + products.pairs; weights != end; ++weights, values.advance()) {
      const I weight = splat(*weights);
#pragma GCC unroll 8
      for (std::ptrdiff_t u = 0; u < size; ++u) dots[u].add(hn::Load(di, values.pairs + u * lanes), weight);
    }
#pragma GCC unroll 8
    for (int u = 0; u < size; ++u) sums[u] = dots[u].total();
  }

  HWY_INLINE void each(const auto& change) {
#pragma GCC unroll 8
    for (int u = 0; u < size; ++u) sums[u] = change(sums[u], std::ptrdiff_t{u});
  }

  HWY_INLINE void move_to(const PairSum& sum, const Pair* weights, const auto& values_at) {
    const I start = splat(sum.start);
    if (sum.is_running) {
      add(sum.upper, weights, values_at);
      each([&](I v, auto) HWY_ATTR { return v + start; });
    } else if (sum.upper.pairs > 0) {
      each([](I, auto) HWY_ATTR { return splat(0); });
      add(sum.upper, weights, values_at);
      each([&](I v, auto) HWY_ATTR { return hn::ShiftLeft<16>(v) + start; });
    } else {
      each([&](I, auto) HWY_ATTR { return start; });
    }
    add(sum.lower, weights, values_at);
  }
};

template <int layers>
struct Columns {
  const Pair* pairs;

  HWY_INLINE void advance() { pairs += layers * column_words; }
};

template <int layers, bool has_vnni>
void sum_across(const SumsAcross& given) {
  const SumsAcross job = given;  // No store can change a copy.
  const auto columns_at = [&](int pair) HWY_ATTR {
    return Columns<layers>{job.columns + (pair - job.origin) * (layers * column_words)};
  };
  const I shift = splat(job.shift);
  Totals<2 * layers, has_vnni> totals;
  totals.each([](I, auto) HWY_ATTR { return splat(0); });
  Pair* results = job.results;
  for (const PairSum& sum : job.sums) {
    totals.move_to(sum, job.weights, columns_at);
    const auto rounded = [&](int u) HWY_ATTR {
      return lanes > 4 ? totals.sums[u] >> shift : hn::ShiftRightSame(totals.sums[u], job.shift);
    };
#pragma GCC unroll 4
    for (int l = 0; l < layers; ++l) {
      hn::Store(to_pairs(rounded(2 * l), rounded(2 * l + 1), job.clamps), di,
                results + std::ptrdiff_t{l} * job.layer_pitch * lanes);
    }
    results += std::ptrdiff_t{job.output_pitch} * lanes;
  }
}

struct RingRows {
  const Pair *pairs, *begin, *end;

  HWY_INLINE void advance() { pairs = pairs + ring_block == end ? begin : pairs + ring_block; }
};

template <Finish::Kind kind>
HWY_INLINE I code_of(I sum, const Finish& finish) {
  if constexpr (kind == Finish::Kind::scaled) {
    return nearest(fma(hn::ConvertTo(df, sum), splat(finish.scale), splat(finish.offset)));
  } else {
    return hn::ShiftRightSame(sum + splat(finish.bias), finish.shift);
  }
}

template <Finish::Kind kind>
HWY_INLINE void finish_block(const std::array<I, ring_vectors>& sums, const Finish& finish, std::byte* to) {
  if constexpr (kind == Finish::Kind::words) {
#pragma GCC unroll 8
    for (std::ptrdiff_t u = 0; u < ring_vectors; ++u)
      hn::Store(sums[u], di, reinterpret_cast<std::int32_t*>(to) + u * lanes);
  } else {
    __builtin_prefetch(std::bit_cast<const void*>(reinterpret_cast<std::uintptr_t>(to) + 256), 1, 2);
    const auto code = [&](std::ptrdiff_t u) HWY_ATTR { return code_of<kind>(sums[u], finish); };
#pragma GCC unroll 2
    for (std::ptrdiff_t u = 0; u < ring_vectors; u += 4)
      store_bytes({code(u), code(u + 1), code(u + 2), code(u + 3)}, to + u * lanes);
  }
}

/// It goes down one block at a time, whose part of the ring then stays in L1.
template <Finish::Kind kind, bool has_vnni>
HWY_NOINLINE void sum_block_down(const SumsDown& given, int sample, std::byte* results,
                                 std::ptrdiff_t pitch) {
  const SumsDown job = given;
  const Pair* const begin = ring_at(job.ring, 0, sample);
  const Pair* const end = begin + job.ring.slots * ring_block;
  const auto rows_at = [&](int pair) HWY_ATTR {
    const int slot = pair - job.origin;
    return RingRows{begin + (slot < job.ring.slots ? slot : slot - job.ring.slots) * ring_block, begin, end};
  };
  Totals<ring_vectors, has_vnni> totals;
  totals.each([&](I, std::ptrdiff_t u) HWY_ATTR {
    return job.sums.front().is_running ? hn::Load(di, job.latest + sample + u * lanes) : splat(0);
  });
  for (const PairSum& sum : job.sums) {
    totals.move_to(sum, job.weights, rows_at);
    finish_block<kind>(totals.sums, job.finish, results);
    results += pitch;
  }
  if (job.latest != nullptr)
    finish_block<Finish::Kind::words>(totals.sums, {}, reinterpret_cast<std::byte*>(job.latest + sample));
}

template <bool has_vnni>
void sum_down(const SumsDown& job) {
  using enum Finish::Kind;
  if (job.finish.kind == words) {
    for (int s = 0; s < job.samples; s += ring_block)
      sum_block_down<words, has_vnni>(job, s, job.results + s * sizeof(Pair), job.pitch);
    return;
  }
  const auto to_codes =
      job.finish.kind == scaled ? sum_block_down<scaled, has_vnni> : sum_block_down<shifted, has_vnni>;
  const int rest = job.samples % ring_block;
  const int whole = job.samples - rest;
  for (int s = 0; s < whole; s += ring_block) to_codes(job, s, job.results + s, job.pitch);
  if (rest == 0) return;
  std::array<std::byte, max_rows_down * ring_block> ends;
  to_codes(job, whole, ends.data(), ring_block);
  for (std::ptrdiff_t row = 0; row < std::ssize(job.sums); ++row)
    std::memcpy(job.results + row * job.pitch + whole, &ends[row * ring_block], rest);
}

template <bool has_vnni>
FixedPointLoops loops_with() {
  return {
      to_columns,
      {sum_across<1, has_vnni>, sum_across<2, has_vnni>, sum_across<3, has_vnni>, sum_across<4, has_vnni>},
      to_rows,
      sum_along<has_vnni>,
      sum_down<has_vnni>,
      halvings};
}

FixedPointLoops fixed_point_loops() {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (__builtin_cpu_supports("avx512vnni")) return loops_with<true>();
#endif
  return loops_with<false>();
}

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(fixed_point_loops);

FixedPointLoops fixed_point_loops() { return HWY_DYNAMIC_DISPATCH(fixed_point_loops)(); }

}  // namespace pf::cpu
#endif
