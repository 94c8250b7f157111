// Pixels of up to four bytes, between memory and the lanes of a vector. Compiled once for each target.
#if defined(PIXFUSE_CPU_WORD_PIXELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXFUSE_CPU_WORD_PIXELS_INL
#undef PIXFUSE_CPU_WORD_PIXELS_INL
#else
#define PIXFUSE_CPU_WORD_PIXELS_INL
#endif

#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {

using WordTag = hn::RebindToUnsigned<FloatTag>;
using U = hn::Vec<WordTag>;
inline constexpr WordTag du;

#if HWY_TARGET != HWY_SCALAR

inline constexpr hn::Repartition<std::uint8_t, WordTag> all_bytes;
inline constexpr hn::Half<decltype(all_bytes)> half;
inline constexpr hn::Half<decltype(half)> quarter;

// Bytes move only within groups of 16, so pixels of three bytes become words in two moves: each group
// gets its three words, and then spreads them into four. Storing undoes both.
alignas(64) inline constexpr std::int32_t spread_words[16]{0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0};
alignas(16) inline constexpr std::uint8_t spread_bytes[16]{0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0};
alignas(16) inline constexpr std::uint8_t gather_bytes[16]{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
alignas(64) inline constexpr std::int32_t gather_words[16]{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};

HWY_INLINE U move_words(U v, const std::int32_t* order) {
  return hn::TableLookupLanes(v, hn::IndicesFromVec(du, hn::Load(di, order) & splat(lanes - 1)));
}

HWY_INLINE U move_bytes(U v, const std::uint8_t* order) {
  return hn::BitCast(du, hn::TableLookupBytes(hn::BitCast(all_bytes, v), hn::LoadDup128(all_bytes, order)));
}

/// A word for each pixel of `size` bytes, which are its low ones.
template <int size>
HWY_INLINE U read_words(const std::uint8_t* from) {
  if constexpr (size == 1) {
    return hn::PromoteTo(du, hn::LoadU(quarter, from));
  } else if constexpr (size == 2) {
    return hn::PromoteTo(du, hn::BitCast(hn::Rebind<std::uint16_t, WordTag>(), hn::LoadU(half, from)));
  } else if constexpr (size == 3) {
    const auto rest = hn::ZeroExtendVector(half, hn::LoadU(quarter, from + hn::Lanes(half)));
    const U packed = hn::BitCast(du, hn::Combine(all_bytes, rest, hn::LoadU(half, from)));
    return move_bytes(move_words(packed, spread_words), spread_bytes);
  } else {
    return hn::BitCast(du, hn::LoadU(all_bytes, from));
  }
}

template <int size>
HWY_INLINE void write_words(U words, std::uint8_t* to) {
  if constexpr (size == 1) {
    hn::StoreU(hn::TruncateTo(quarter, words), quarter, to);
  } else if constexpr (size == 2) {
    hn::StoreU(hn::BitCast(half, hn::TruncateTo(hn::Rebind<std::uint16_t, WordTag>(), words)), half, to);
  } else if constexpr (size == 3) {
    const auto packed = hn::BitCast(all_bytes, move_words(move_bytes(words, gather_bytes), gather_words));
    hn::StoreU(hn::LowerHalf(half, packed), half, to);
    hn::StoreU(hn::LowerHalf(quarter, hn::UpperHalf(half, packed)), quarter, to + hn::Lanes(half));
  } else {
    hn::StoreU(hn::BitCast(all_bytes, words), all_bytes, to);
  }
}

#endif

}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
