// Sums bytes down into a line, and sums along that into bytes, several vectors at a time.
#include "cpu/short_sum_loops.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/short_sum_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/pairs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

/// An fma takes four cycles, and two start in each.
template <class Sum>
constexpr int vectors_at_once = std::is_same_v<Sum, float> ? 8 : 4;

template <class Tag>
HWY_INLINE hn::Vec<Tag> widened(Tag d, const std::byte* from) {
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), reinterpret_cast<const std::uint8_t*>(from));
  if constexpr (std::is_same_v<hn::TFromD<Tag>, float>) {
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<Tag>(), bytes));
  } else {
    return hn::PromoteTo(d, bytes);
  }
}

/// So many vectors of sums. `load` is given the offset of one.
template <int size, class Sum>
HWY_INLINE auto weighed(std::span<const ShortTap<Sum>> taps, const auto& load) {
  constexpr hn::ScalableTag<Sum> d;
  constexpr std::ptrdiff_t step = hn::MaxLanes(d);
  std::array<hn::Vec<decltype(d)>, size> sums;
#pragma GCC unroll 8
  for (int u = 0; u < size; ++u) sums[u] = hn::Set(d, taps[0].weight) * load(taps[0].offset + u * step);
  for (const auto [offset, weight] : taps.subspan(1)) {
#pragma GCC unroll 8
    for (int u = 0; u < size; ++u) {
      if constexpr (std::is_same_v<Sum, float>) {
        sums[u] = fma(splat(weight), load(offset + u * step), sums[u]);
      } else {
        sums[u] = sums[u] + hn::Set(d, weight) * load(offset + u * step);
      }
    }
  }
  return sums;
}

/// For at least one turn of so many vectors. The last overlaps the one before it.
template <int size, class Sum>
HWY_INLINE void sum_turns_down(std::span<const ShortTap<Sum>> taps, const std::byte* from,
                               std::ptrdiff_t ahead, Sum* to, std::ptrdiff_t samples) {
  constexpr hn::ScalableTag<Sum> d;
  constexpr std::ptrdiff_t step = hn::MaxLanes(d);
  for (std::ptrdiff_t next = 0; next < samples; next += size * step) {
    const std::ptrdiff_t at = std::min(next, samples - size * step);
    prefetch(from + at + taps.back().offset, ahead);
    const auto sums =
        weighed<size>(taps, [&](std::ptrdiff_t i) HWY_ATTR { return widened(d, from + at + i); });
#pragma GCC unroll 8
    for (int u = 0; u < size; ++u) hn::StoreU(sums[u], d, to + at + u * step);
  }
}

template <class Sum>
void sum_down(std::span<const ShortTap<Sum>> taps, const std::byte* from, std::ptrdiff_t ahead, Sum* to,
              std::ptrdiff_t samples) {
  constexpr hn::ScalableTag<Sum> d;
  constexpr std::ptrdiff_t step = hn::MaxLanes(d);
  if (samples >= vectors_at_once<Sum> * step)
    return sum_turns_down<vectors_at_once<Sum>>(taps, from, ahead, to, samples);
  if (samples >= step) return sum_turns_down<1>(taps, from, ahead, to, samples);
  for (std::ptrdiff_t at = 0; at < samples; ++at) {
    const auto sample = [&](std::ptrdiff_t i) HWY_ATTR { return hn::Set(d, static_cast<Sum>(from[at + i])); };
    to[at] = hn::GetLane(weighed<1>(taps, sample)[0]);
  }
}

/// `store` makes bytes of a turn's sums.
template <class Sum>
HWY_INLINE void sum_across(std::span<const ShortTap<Sum>> taps, const Sum* from, std::byte* to,
                           std::ptrdiff_t samples, const auto& store) {
  constexpr hn::ScalableTag<Sum> d;
  constexpr std::ptrdiff_t turn = vectors_at_once<Sum> * hn::MaxLanes(d);
  static_assert(turn <= spare_sums);
  std::array<std::byte, turn> last;
  for (std::ptrdiff_t at = 0; at < samples; at += turn) {
    const auto load = [&](std::ptrdiff_t i) HWY_ATTR { return hn::LoadU(d, from + at + i); };
    store(weighed<vectors_at_once<Sum>>(taps, load), at + turn <= samples ? to + at : last.data());
  }
  if (const std::ptrdiff_t rest = samples % turn) std::memcpy(to + samples - rest, last.data(), rest);
}

void sum_floats_across(std::span<const ShortTap<float>> taps, const float* from, Division /*division*/,
                       std::byte* to, std::ptrdiff_t samples) {
  sum_across(taps, from, to, samples, [](const auto& sums, std::byte* bytes) HWY_ATTR {
    const auto code = [&](std::ptrdiff_t u) HWY_ATTR { return nearest(clamp(sums[u], splat(255.0F))); };
#pragma GCC unroll 2
    for (std::ptrdiff_t u = 0; u < vectors_at_once<float>; u += 4)
      store_bytes({code(u), code(u + 1), code(u + 2), code(u + 3)}, bytes + u * lanes);
  });
}

ShortSumLoops<float> float_sum_loops() { return {sum_down<float>, sum_floats_across}; }

#if HWY_TARGET == HWY_SCALAR

ShortSumLoops<std::int16_t> whole_sum_loops() { return {}; }

#else

/// In order, and clamped.
HWY_INLINE void store_halves(I a, I b, std::byte* to) {
  alignas(64) static constexpr auto order = [] {
    std::array<std::int32_t, lanes> words{};
    for (int i = 0; i < lanes; ++i) words[i] = i % (lanes / 2) / 2 * 4 + i / (lanes / 2) * 2 + i % 2;
    return words;
  }();
  I bytes = to_bytes(a, b);
  if constexpr (lanes > 4) bytes = hn::TableLookupLanes(bytes, hn::SetTableIndices(di, order.data()));
  hn::StoreU(hn::BitCast(d8, bytes), d8, reinterpret_cast<std::uint8_t*>(to));
}

void sum_wholes_across(std::span<const ShortTap<std::int16_t>> taps, const std::int16_t* from,
                       Division division, std::byte* to, std::ptrdiff_t samples) {
  constexpr hn::RebindToUnsigned<decltype(d16)> halves;
  const auto run = [&](const auto& divide) HWY_ATTR {
    sum_across(taps, from, to, samples, [&](const auto& sums, std::byte* bytes) HWY_ATTR {
#pragma GCC unroll 2
      for (std::ptrdiff_t u = 0; u < vectors_at_once<std::int16_t>; u += 2)
        store_halves(hn::BitCast(di, divide(sums[u])), hn::BitCast(di, divide(sums[u + 1])),
                     bytes + 2 * u * lanes);
    });
  };
  const auto bias = hn::Set(halves, division.bias);
  const auto factor = hn::Set(halves, division.factor);
  const auto floor = hn::Set(d16, division.is_signed ? 0 : INT16_MIN);
  const int shift = division.shift;
  if (division.factor != 0) {
    run([=](auto sum) HWY_ATTR {
      return hn::ShiftRightSame(hn::MulHigh(hn::BitCast(halves, sum) + bias, factor), shift);
    });
  } else if (shift > 0) {
    run([=](auto sum) HWY_ATTR {
      const auto positive = hn::BitCast(halves, hn::Max(sum, floor));
      return hn::ShiftRightSame(positive + bias + (hn::ShiftRightSame(positive, shift) & hn::Set(halves, 1)),
                                shift);
    });
  } else {
    run([](auto sum) HWY_ATTR { return sum; });
  }
}

ShortSumLoops<std::int16_t> whole_sum_loops() { return {sum_down<std::int16_t>, sum_wholes_across}; }

#endif

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(float_sum_loops);
HWY_EXPORT(whole_sum_loops);

ShortSumLoops<float> float_sum_loops() { return HWY_DYNAMIC_DISPATCH(float_sum_loops)(); }
ShortSumLoops<std::int16_t> whole_sum_loops() { return HWY_DYNAMIC_DISPATCH(whole_sum_loops)(); }

}  // namespace pf::cpu
#endif
