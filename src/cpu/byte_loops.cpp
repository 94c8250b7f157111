// Shuffles, looks up, transposes and ranks bytes, touching none but those that it is given.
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
#include "cpu/word_pixels-inl.hpp"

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

void shuffle(const WindowShuffle& how, const WindowShuffle::Rows& rows) {
  for (std::ptrdiff_t y = 0; y < rows.height; ++y) {
    std::byte* to = rows.to + y * rows.to_pitch;
    for (std::ptrdiff_t n = 0; n < rows.groups; ++n) {
      for (int i = 0; i < 16 * how.parts; ++i, ++to) {
        *to = std::byte{how.constants[i / 16][i % 16]};
        for (int w = 0; w < how.windows; ++w) {
          const std::uint8_t place = how.orders[i / 16][w][i % 16];
          if (place != WindowShuffle::nothing)
            *to = rows.windows[i / 16][w][y * rows.pitches[i / 16][w] + n * rows.step + place];
        }
      }
    }
  }
}

void look_up(const Curve& curve, const std::byte* from, std::byte* to, std::ptrdiff_t bytes) {
  look_up_singly(curve, from, to, bytes);
}

template <std::ptrdiff_t size>
void transpose(const std::byte* from, std::ptrdiff_t from_pitch, std::byte* to, std::ptrdiff_t to_pitch) {
  for (std::ptrdiff_t y = 0; y < square_side; ++y) {
    for (std::ptrdiff_t x = 0; x < square_side; ++x)
      std::memcpy(to + y * to_pitch + x * size, from + x * from_pitch + y * size, size);
  }
}

#else

constexpr hn::Full128<std::uint8_t> d128;
using Window = hn::Vec<hn::Full128<std::uint8_t> >;

template <int parts, int windows>
void shuffle_from(const WindowShuffle& how, const WindowShuffle::Rows& rows) {
  // No store can change these copies.
  std::array<std::array<Window, windows>, parts> orders;
  std::array<std::array<const std::byte*, windows>, parts> from;
  std::array<Window, parts> constants;
  for (int p = 0; p < parts; ++p) {
    constants[p] = hn::LoadU(d128, how.constants[p].data());
    for (int w = 0; w < windows; ++w) orders[p][w] = hn::LoadU(d128, how.orders[p][w].data());
  }
  const std::ptrdiff_t step = rows.step;
  const std::ptrdiff_t ahead = rows.ahead;
  for (std::ptrdiff_t y = 0; y < rows.height; ++y) {
#pragma GCC unroll 4
    for (int p = 0; p < parts; ++p) {
#pragma GCC unroll 4
      for (int w = 0; w < windows; ++w) from[p][w] = rows.windows[p][w] + y * rows.pitches[p][w];
    }
    std::byte* to = rows.to + y * rows.to_pitch;
    std::ptrdiff_t at = 0;
    const auto make_group = [&]() HWY_ATTR {
#pragma GCC unroll 4
      for (int p = 0; p < parts; ++p, to += 16) {
        Window bytes = constants[p];
#pragma GCC unroll 4
        for (int w = 0; w < windows; ++w)
          bytes = bytes | hn::TableLookupBytesOr0(load(d128, from[p][w] + at), orders[p][w]);
        store(bytes, to);
      }
      at += step;
    };
    // About a line of the cache is prefetched at a time.
    constexpr int at_once = windows == 1 ? 4 / parts : 1;
    int groups = rows.groups;
    for (; groups >= at_once; groups -= at_once) {
      if constexpr (windows > 0) prefetch(from[0][0] + at, ahead);
#pragma GCC unroll 4
      for (int g = 0; g < at_once; ++g) make_group();
    }
    for (; at_once > 1 && groups > 0; --groups) make_group();
  }
}

template <int parts>
constexpr std::array shuffles_of{shuffle_from<parts, 0>, shuffle_from<parts, 1>, shuffle_from<parts, 2>,
                                 shuffle_from<parts, 3>, shuffle_from<parts, 4>};

void shuffle(const WindowShuffle& how, const WindowShuffle::Rows& rows) {
  static constexpr std::array loops{shuffles_of<1>, shuffles_of<2>, shuffles_of<3>, shuffles_of<4>};
  loops.at(how.parts - 1).at(how.windows)(how, rows);
}

/// A line of the cache at a time.
HWY_INLINE void apply(const Curve& curve, const std::byte* from, std::byte* to, std::ptrdiff_t bytes,
                      const auto& function) {
  std::ptrdiff_t at = 0;
  for (; at + line_bytes <= bytes; at += line_bytes) {
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < line_bytes; i += vector_bytes)
      store(function(load(db, from + at + i)), to + at + i);
  }
  for (; at + vector_bytes <= bytes; at += vector_bytes) store(function(load(db, from + at)), to + at);
  look_up_singly(curve, from + at, to + at, bytes - at);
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
  const auto is_kept = hn::MaskFromVec(hn::LoadDup128(db, curve.kept.data()));
  const auto unless_kept = [&](int number, int if_kept) HWY_ATTR {
    return hn::IfThenElse(is_kept, hn::Set(db, if_kept), hn::Set(db, number));
  };
  const B low = unless_kept(curve.low, 0);
  const B high = unless_kept(curve.high, UINT8_MAX);
  const B flip = unless_kept(curve.flip, 0);
  if (curve.shape == Curve::Shape::step) {
    const B level = hn::Set(db, curve.level);
    const B kept = unless_kept(0, UINT8_MAX);
    const B rise = hn::AndNot(kept, low ^ high);
    apply(curve, from, to, bytes, [=](B v) HWY_ATTR {
      return (hn::IfThenZeroElse(hn::Min(v, level) == v, rise) ^ low) | (v & kept);
    });
  } else if (curve.shape == Curve::Shape::ramp && curve.high - curve.low == UINT8_MAX) {
    apply(curve, from, to, bytes, [=](B v) HWY_ATTR { return v ^ flip; });
  } else if (curve.shape == Curve::Shape::ramp) {
    const B up = unless_kept(std::max(curve.offset, 0), 0);
    const B down = unless_kept(std::max(-curve.offset, 0), 0);
    apply(curve, from, to, bytes, [=](B v) HWY_ATTR {
      return hn::Min(hn::Max(hn::SaturatedSub(hn::SaturatedAdd(v ^ flip, up), down), low), high);
    });
  } else {
    std::array<B, 16> tables;
    for (std::size_t t = 0; t < tables.size(); ++t) tables[t] = hn::LoadDup128(db, &curve.table[16 * t]);
    apply(curve, from, to, bytes,
          [&](B v) HWY_ATTR { return hn::IfThenElse(is_kept, v, entry_of(tables, v)); });
  }
}

/// Of as many rows as a window has pixels. Each round turns the bits of a pixel's index by one.
template <std::size_t side>
HWY_INLINE void transpose_windows(std::array<Window, side>& rows) {
  constexpr hn::Full128<hwy::UnsignedFromSize<16 / side> > d;
  constexpr int rounds = std::countr_zero(side);
#pragma GCC unroll 4
  for (int round = 0; round < rounds; ++round) {
    std::array<Window, side> next;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < side / 2; ++i) {
      const auto upper = hn::BitCast(d, rows[i]);
      const auto lower = hn::BitCast(d, rows[i + side / 2]);
      next[2 * i] = hn::BitCast(d128, hn::InterleaveLower(d, upper, lower));
      next[2 * i + 1] = hn::BitCast(d128, hn::InterleaveUpper(d, upper, lower));
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < side; ++i) rows[i] = next[i];
  }
}

template <std::ptrdiff_t size>
void transpose(const std::byte* from, std::ptrdiff_t from_pitch, std::byte* to, std::ptrdiff_t to_pitch) {
  constexpr std::ptrdiff_t side = 16 / size;
  for (std::ptrdiff_t y = 0; y < square_side; y += side) {
    for (std::ptrdiff_t x = 0; x < square_side; x += side) {
      std::array<Window, side> rows;
#pragma GCC unroll 16
      for (std::ptrdiff_t i = 0; i < side; ++i) rows[i] = load(d128, from + (x + i) * from_pitch + y * size);
      transpose_windows(rows);
#pragma GCC unroll 16
      for (std::ptrdiff_t i = 0; i < side; ++i) store(rows[i], to + (y + i) * to_pitch + x * size);
    }
  }
}

/// Pixels of three bytes are spread into words, which are transposed and packed again. Their rows meet in a
/// buffer, where each window can run over into the next.
template <>
void transpose<3>(const std::byte* from, std::ptrdiff_t from_pitch, std::byte* to, std::ptrdiff_t to_pitch) {
  constexpr std::ptrdiff_t row_bytes = 3 * square_side;
  std::array<std::array<std::byte, row_bytes + 16>, square_side> buffer;
  for (std::ptrdiff_t x = 0; x < square_side; x += 4) {
#pragma GCC unroll 4
    for (std::ptrdiff_t y = 0; y < square_side; y += 4) {
      const std::ptrdiff_t start = std::min(3 * y, row_bytes - 16);
      const Window order = hn::LoadU(d128, spread_bytes) + hn::Set(d128, 3 * y - start);
      std::array<Window, 4> rows;
#pragma GCC unroll 4
      for (std::ptrdiff_t i = 0; i < 4; ++i)
        rows[i] = hn::TableLookupBytes(load(d128, from + (x + i) * from_pitch + start), order);
      transpose_windows(rows);
#pragma GCC unroll 4
      for (std::ptrdiff_t i = 0; i < 4; ++i)
        store(hn::TableLookupBytes(rows[i], hn::LoadU(d128, gather_bytes)), &buffer[y + i][3 * x]);
    }
  }
  for (std::ptrdiff_t y = 0; y < square_side; ++y)
    std::memcpy(to + y * to_pitch, buffer[y].data(), row_bytes);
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

ByteLoops byte_loops() {
  return {shuffle, look_up, {transpose<1>, transpose<2>, transpose<3>, transpose<4>}, rank};
}

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(byte_loops);

ByteLoops byte_loops() { return HWY_DYNAMIC_DISPATCH(byte_loops)(); }

}  // namespace pf::cpu
#endif
