// Arithmetic on vectors of pairs of 16-bit numbers, and their transposition. Compiled once for each target.
#if defined(PIXFUSE_CPU_PAIRS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXFUSE_CPU_PAIRS_INL
#undef PIXFUSE_CPU_PAIRS_INL
#else
#define PIXFUSE_CPU_PAIRS_INL
#endif

#include <algorithm>

#include "cpu/byte_windows.hpp"
#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

template <bool has_vnni>
struct DotProducts {
  I start;

  HWY_INLINE void start_from(I sum) { start = sum; }
  HWY_INLINE void add(I values, I weights) {
    const auto low = [](I pair) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pair)); };
    start = start + low(values) * low(weights) + hn::ShiftRight<16>(values) * hn::ShiftRight<16>(weights);
  }
  [[nodiscard]] HWY_INLINE I total() const { return start; }
};

HWY_INLINE I clamp_to_byte(I v) { return hn::Min(hn::Max(v, splat(0)), splat(255)); }

HWY_INLINE I to_pairs(I a, I b, bool clamps) {
  return clamps ? clamp_to_byte(a) | hn::ShiftLeft<16>(clamp_to_byte(b))
                : (a & splat(0xFFFF)) | hn::ShiftLeft<16>(b);
}

HWY_INLINE I nearest(F v) { return hn::NearestInt(v); }

HWY_INLINE void store_bytes(const std::array<I, 4>& v, std::byte* to) {
  for (int i = 0; i < 4; ++i) to[i] = static_cast<std::byte>(hn::GetLane(clamp_to_byte(v[i])));
}

#else

inline constexpr hn::Repartition<std::int16_t, IntTag> d16;
inline constexpr hn::Repartition<std::uint8_t, IntTag> d8;

/// In each lane, `start` and the products of pairs.
template <bool has_vnni>
struct DotProducts {
  I start;
  I some, others;  ///< In lanes that Highway chooses. x86 needs neither.

  HWY_INLINE void start_from(I sum) {
    start = sum;
    some = others = hn::Zero(di);
  }
  HWY_INLINE void add(I values, I weights) {
    if constexpr (has_vnni) {
      // No target of Highway 1.0 has just this extension, and an intrinsic needs one.
      asm("vpdpwssd %2, %1, %0" : "+v"(start.raw) : "v"(weights.raw), "vm"(values.raw));
    } else {
      I& sum = is_x86 ? start : some;
      sum =
          hn::ReorderWidenMulAccumulate(di, hn::BitCast(d16, values), hn::BitCast(d16, weights), sum, others);
    }
  }
  [[nodiscard]] HWY_INLINE I total() const {
    return is_x86 ? start : start + hn::RearrangeToOddPlusEven(some, others);
  }

  static constexpr bool is_x86 = HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128;
};

/// Each 16 bytes get the four lanes that `a` has there, and then those of `b`.
HWY_INLINE I to_pairs(I a, I b, bool clamps) {
  const auto both = hn::ReorderDemote2To(d16, a, b);
  return hn::BitCast(di, clamps ? hn::Min(hn::Max(both, hn::Zero(d16)), hn::Set(d16, 255)) : both);
}

// `nearest` is for what fits an i32, and `to_bytes` is to pairs what `to_pairs` is to words, and clamps.
#if !HWY_ARCH_X86 || HWY_TARGET == HWY_EMU128
HWY_INLINE I nearest(F v) { return hn::NearestInt(v); }
HWY_INLINE I to_bytes(I a, I b) {
  constexpr hn::Half<decltype(d8)> half;
  return hn::BitCast(
      di, hn::Combine(d8, hn::DemoteTo(half, hn::BitCast(d16, b)), hn::DemoteTo(half, hn::BitCast(d16, a))));
}
#elif HWY_TARGET <= HWY_AVX3
HWY_INLINE I nearest(F v) { return {_mm512_cvtps_epi32(v.raw)}; }
HWY_INLINE I to_bytes(I a, I b) { return {_mm512_packus_epi16(a.raw, b.raw)}; }
#elif HWY_TARGET == HWY_AVX2
HWY_INLINE I nearest(F v) { return {_mm256_cvtps_epi32(v.raw)}; }
HWY_INLINE I to_bytes(I a, I b) { return {_mm256_packus_epi16(a.raw, b.raw)}; }
#else
HWY_INLINE I nearest(F v) { return {_mm_cvtps_epi32(v.raw)}; }
HWY_INLINE I to_bytes(I a, I b) { return {_mm_packus_epi16(a.raw, b.raw)}; }
#endif

/// In order, and clamped.
HWY_INLINE void store_bytes(const std::array<I, 4>& v, std::byte* to) {
  alignas(64) static constexpr auto order = [] {
    std::array<std::int32_t, lanes> words{};
    for (int i = 0; i < lanes; ++i) words[i] = i % (lanes / 4) * 4 + i / (lanes / 4);
    return words;
  }();
  I bytes = to_bytes(to_pairs(v[0], v[1], false), to_pairs(v[2], v[3], false));
  if constexpr (lanes > 4) bytes = hn::TableLookupLanes(bytes, hn::SetTableIndices(di, order.data()));
  hn::StoreU(hn::BitCast(d8, bytes), d8, reinterpret_cast<std::uint8_t*>(to));
}

/// A vector whose bytes from 16 * i on come from `address(i)`.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_sixteens(Tag d, const auto& address, int first = 0) {
  if constexpr (hn::MaxLanes(Tag()) == 16) {
    return hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(address(first)));
  } else {
    constexpr hn::Half<Tag> half;
    return hn::Combine(d, load_sixteens(half, address, first + hn::MaxLanes(half) / 16),
                       load_sixteens(half, address, first));
  }
}

/// One vector of pairs from each of some rows. It moves the cursor on to the next.
template <int size>
HWY_INLINE std::array<I, size> load_pairs(const std::byte* const* rows, WindowCursor& windows) {
  std::array<I, size> pairs;
  pairs.fill(splat(0));
  for (int w = 0; w < windows.depth; ++w, windows.starts += lanes / 4, windows.orders += lanes) {
    const auto order = hn::BitCast(d8, hn::Load(di, windows.orders));
#pragma GCC unroll 4
    for (int r = 0; r < size; ++r) {
      const auto bytes = load_sixteens(d8, [&](int part) HWY_ATTR { return rows[r] + windows.starts[part]; });
      pairs[r] = pairs[r] | hn::BitCast(di, hn::TableLookupBytesOr0(bytes, order));
    }
  }
  return pairs;
}

/// Within each 16 bytes, word j of vector i becomes word i of vector j.
HWY_INLINE std::array<I, 4> transposed(const std::array<I, 4>& v) {
  const I left_even = hn::InterleaveLower(di, v[0], v[2]);
  const I left_odd = hn::InterleaveLower(di, v[1], v[3]);
  const I right_even = hn::InterleaveUpper(di, v[0], v[2]);
  const I right_odd = hn::InterleaveUpper(di, v[1], v[3]);
  return {hn::InterleaveLower(di, left_even, left_odd), hn::InterleaveUpper(di, left_even, left_odd),
          hn::InterleaveLower(di, right_even, right_odd), hn::InterleaveUpper(di, right_even, right_odd)};
}

#endif

}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
