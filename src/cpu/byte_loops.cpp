// Shuffles, looks up, transposes, ranks and sums bytes, touching none but those that it is given.
#include "cpu/byte_loops.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/byte_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/pairs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

using ByteTag = hn::ScalableTag<std::uint8_t>;
using B = hn::Vec<ByteTag>;

constexpr ByteTag db;
constexpr std::ptrdiff_t vector_bytes = hn::MaxLanes(db);

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag d, const std::byte* from) {
  return hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from));
}

template <class V>
HWY_INLINE void store(V v, std::byte* to) {
  hn::StoreU(v, hn::DFromV<V>(), reinterpret_cast<std::uint8_t*>(to));
}

void look_up_singly(const Curve& curve, const std::byte* from, std::byte* to, std::ptrdiff_t bytes) {
  for (std::ptrdiff_t i = 0; i < bytes; ++i)
    to[i] = curve.kept[i % 16] != 0 ? from[i] : std::byte{curve.table[static_cast<int>(from[i])]};
}

#if HWY_TARGET == HWY_SCALAR

void shuffle(const WindowShuffle& how, const WindowShuffle::Sources& from, std::byte* to, int groups) {
  for (std::ptrdiff_t n = 0; n < groups; ++n) {
    for (int i = 0; i < 16 * how.parts; ++i, ++to) {
      *to = std::byte{how.constants[i / 16][i % 16]};
      for (int w = 0; w < how.windows; ++w) {
        const std::uint8_t place = how.orders[i / 16][w][i % 16];
        if (place != WindowShuffle::nothing) *to = from.windows[i / 16][w][n * from.step + place];
      }
    }
  }
}

void look_up(const Curve& curve, const std::byte* from, std::byte* to, std::ptrdiff_t bytes) {
  look_up_singly(curve, from, to, bytes);
}

void transpose(const std::byte* from, std::ptrdiff_t from_pitch, std::byte* to, std::ptrdiff_t to_pitch) {
  for (std::ptrdiff_t i = 0; i < 256; ++i)
    to[i / 16 * to_pitch + i % 16] = from[i % 16 * from_pitch + i / 16];
}

#else

constexpr hn::Full128<std::uint8_t> d128;
using Window = hn::Vec<hn::Full128<std::uint8_t> >;

/// The address may lie outside the image: a prefetch is a hint, which cannot fault.
HWY_INLINE void prefetch(const std::byte* at, std::ptrdiff_t ahead) {
  __builtin_prefetch(std::bit_cast<const void*>(reinterpret_cast<std::uintptr_t>(at) + ahead), 0, 2);
}

template <int parts, int windows>
void shuffle_from(const WindowShuffle& given, const WindowShuffle::Sources& sources, std::byte* to,
                  int groups) {
  const WindowShuffle how = given;  // No store can change a copy.
  const WindowShuffle::Sources from = sources;
  for (std::ptrdiff_t at = 0; groups > 0; --groups, at += from.step) {
    if (windows > 0) prefetch(from.windows[0][0] + at, from.ahead);
#pragma GCC unroll 4
    for (int p = 0; p < parts; ++p, to += 16) {
      Window bytes = hn::LoadU(d128, how.constants[p].data());
#pragma GCC unroll 4
      for (int w = 0; w < windows; ++w)
        bytes = bytes | hn::TableLookupBytesOr0(load(d128, from.windows[p][w] + at),
                                                hn::LoadU(d128, how.orders[p][w].data()));
      store(bytes, to);
    }
  }
}

template <int parts>
constexpr std::array shuffles_of{shuffle_from<parts, 0>, shuffle_from<parts, 1>, shuffle_from<parts, 2>,
                                 shuffle_from<parts, 3>, shuffle_from<parts, 4>};

void shuffle(const WindowShuffle& how, const WindowShuffle::Sources& from, std::byte* to, int groups) {
  static constexpr std::array loops{shuffles_of<1>, shuffles_of<2>, shuffles_of<3>, shuffles_of<4>};
  loops.at(how.parts - 1).at(how.windows)(how, from, to, groups);
}

HWY_INLINE void apply(const Curve& curve, const std::byte* from, std::byte* to, std::ptrdiff_t bytes,
                      const auto& function) {
  const auto is_kept = hn::MaskFromVec(hn::LoadDup128(db, curve.kept.data()));
  const std::ptrdiff_t whole = bytes - bytes % vector_bytes;
  for (std::ptrdiff_t i = 0; i < whole; i += vector_bytes) {
    const B v = load(db, from + i);
    store(hn::IfThenElse(is_kept, v, function(v)), to + i);
  }
  look_up_singly(curve, from + whole, to + whole, bytes - whole);
}

/// The low four bits pick from each of 16 tables, and the top one zeroes half of those. The others choose.
HWY_INLINE B entry_of(const std::array<B, 16>& tables, B v) {
  const B lower = v & hn::Set(db, 0x8F);
  const B upper = lower ^ hn::Set(db, 0x80);
  const auto from = [&](int t) HWY_ATTR {
    return hn::TableLookupBytesOr0(tables[t], lower) | hn::TableLookupBytesOr0(tables[t + 8], upper);
  };
  const auto either = [&](std::uint8_t bit, B clear, B set)
                          HWY_ATTR { return hn::IfThenElse(hn::TestBit(v, hn::Set(db, bit)), set, clear); };
  const auto of_four = [&](int t) HWY_ATTR {
    return either(0x20, either(0x10, from(t), from(t + 1)), either(0x10, from(t + 2), from(t + 3)));
  };
  return either(0x40, of_four(0), of_four(4));
}

void look_up(const Curve& curve, const std::byte* from, std::byte* to, std::ptrdiff_t bytes) {
  const B low = hn::Set(db, curve.low);
  const B high = hn::Set(db, curve.high);
  if (curve.shape == Curve::Shape::step) {
    const B level = hn::Set(db, curve.level);
    apply(curve, from, to, bytes,
          [&](B v) HWY_ATTR { return hn::IfThenElse(hn::Min(v, level) == v, low, high); });
  } else if (curve.shape == Curve::Shape::ramp) {
    const B flip = hn::Set(db, curve.flip);
    const B up = hn::Set(db, std::max(curve.offset, 0));
    const B down = hn::Set(db, std::max(-curve.offset, 0));
    apply(curve, from, to, bytes, [&](B v) HWY_ATTR {
      return hn::Min(hn::Max(hn::SaturatedSub(hn::SaturatedAdd(v ^ flip, up), down), low), high);
    });
  } else {
    std::array<B, 16> tables;
    for (std::size_t t = 0; t < tables.size(); ++t) tables[t] = hn::LoadDup128(db, &curve.table[16 * t]);
    apply(curve, from, to, bytes, [&](B v) HWY_ATTR { return entry_of(tables, v); });
  }
}

/// Each round turns the eight bits of a byte's index by one.
void transpose(const std::byte* from, std::ptrdiff_t from_pitch, std::byte* to, std::ptrdiff_t to_pitch) {
  std::array<Window, 16> rows;
#pragma GCC unroll 16
  for (std::ptrdiff_t i = 0; i < 16; ++i) rows[i] = load(d128, from + i * from_pitch);
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    std::array<Window, 16> next;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      next[2 * i] = hn::InterleaveLower(d128, rows[i], rows[i + 8]);
      next[2 * i + 1] = hn::InterleaveUpper(d128, rows[i], rows[i + 8]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) rows[i] = next[i];
  }
#pragma GCC unroll 16
  for (std::ptrdiff_t i = 0; i < 16; ++i) store(rows[i], to + i * to_pitch);
}

#endif

template <bool is_min>
HWY_INLINE void pick(const std::byte* a, const std::byte* b, std::byte* to) {
#pragma GCC unroll 8
  for (std::ptrdiff_t i = 0; i < rank_turn; i += vector_bytes)
    store(is_min ? hn::Min(load(db, a + i), load(db, b + i)) : hn::Max(load(db, a + i), load(db, b + i)),
          to + i);
}

void rank(std::span<const RankStep> steps, const Place* places, std::ptrdiff_t bytes, std::byte* scratch) {
  using enum RankStep::Kind;
  for (std::ptrdiff_t at = 0; at < bytes; at += rank_turn) {
    const auto value = [&](std::ptrdiff_t s) {
      return steps[s].kind == load ? places[steps[s].place].data + steps[s].offset + at
                                   : scratch + s * rank_turn;
    };
    for (std::ptrdiff_t s = 0; s < std::ssize(steps); ++s) {
      const RankStep::Kind kind = steps[s].kind;
      if (kind == store) std::memcpy(places[steps[s].place].data + at, value(steps[s].a), rank_turn);
      if (kind == min) pick<true>(value(steps[s].a), value(steps[s].b), value(s));
      if (kind == max) pick<false>(value(steps[s].a), value(steps[s].b), value(s));
    }
  }
}

constexpr int sums_at_once = 8;
constexpr std::ptrdiff_t sum_turn = std::ptrdiff_t{sums_at_once} * lanes;
static_assert(sum_turn <= rank_turn);

/// `sample` is given a tap and a lane.
HWY_INLINE std::array<F, sums_at_once> weighed(const float* taps, std::ptrdiff_t count, const auto& sample) {
  std::array<F, sums_at_once> sums;
#pragma GCC unroll 8
  for (std::ptrdiff_t u = 0; u < sums_at_once; ++u) sums[u] = splat(taps[0]) * sample(0, u * lanes);
  for (std::ptrdiff_t k = 1; k < count; ++k) {
#pragma GCC unroll 8
    for (std::ptrdiff_t u = 0; u < sums_at_once; ++u)
      sums[u] = fma(splat(taps[k]), sample(k, u * lanes), sums[u]);
  }
  return sums;
}

void sum(const ByteSums& given) {
  const ByteSums row = given;
  const std::ptrdiff_t taps = std::ssize(row.taps_across);
  for (std::ptrdiff_t at = 0; at < row.bytes + (taps - 1) * row.pixel_bytes; at += sum_turn) {
    const auto sums =
        weighed(row.taps_down, std::ssize(row.rows), [&](std::ptrdiff_t k, std::ptrdiff_t i) HWY_ATTR {
          return hn::ConvertTo(
              df, hn::PromoteTo(di, load(hn::Rebind<std::uint8_t, IntTag>(), row.rows[k] + at + i)));
        });
#pragma GCC unroll 8
    for (std::ptrdiff_t u = 0; u < sums_at_once; ++u) hn::Store(sums[u], df, row.sums + at + u * lanes);
  }
  std::array<std::byte, sum_turn> last;
  for (std::ptrdiff_t at = 0; at < row.bytes; at += sum_turn) {
    const auto sums = weighed(row.taps_across.data(), taps, [&](std::ptrdiff_t k, std::ptrdiff_t i) HWY_ATTR {
      return hn::LoadU(df, row.sums + at + k * row.pixel_bytes + i);
    });
    const auto code = [&](std::ptrdiff_t u) HWY_ATTR { return nearest(clamp(sums[u], splat(255.0F))); };
    const bool is_whole = at + sum_turn <= row.bytes;
#pragma GCC unroll 2
    for (std::ptrdiff_t u = 0; u < sums_at_once; u += 4)
      store_bytes({code(u), code(u + 1), code(u + 2), code(u + 3)},
                  (is_whole ? row.to + at : last.data()) + u * lanes);
    if (!is_whole) std::memcpy(row.to + at, last.data(), row.bytes - at);
  }
}

ByteLoops byte_loops() { return {shuffle, look_up, transpose, rank, sum}; }

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(byte_loops);

ByteLoops byte_loops() { return HWY_DYNAMIC_DISPATCH(byte_loops)(); }

}  // namespace pf::cpu
#endif
