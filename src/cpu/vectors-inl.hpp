// Vector types, and the arithmetic whose bits Highway leaves to the target. Compiled once for each target.
#if defined(PIXFUSE_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PIXFUSE_CPU_VECTORS_INL
#undef PIXFUSE_CPU_VECTORS_INL
#else
#define PIXFUSE_CPU_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "cpu/loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::RebindToSigned<FloatTag>;
using F = hn::Vec<FloatTag>;
using I = hn::Vec<IntTag>;

inline constexpr FloatTag df;
inline constexpr IntTag di;
inline constexpr int lanes = hn::MaxLanes(df);
/// The vectors that a loop handles in one turn.
inline constexpr int unroll = 4;
static_assert(block % (unroll * lanes) == 0);

HWY_INLINE F splat(float value) { return hn::Set(df, value); }
HWY_INLINE I splat(std::int32_t value) { return hn::Set(di, value); }
HWY_INLINE F as_float(F v) { return v; }
HWY_INLINE F as_float(I v) { return hn::BitCast(df, v); }
HWY_INLINE I as_int(F v) { return hn::BitCast(di, v); }

HWY_INLINE float* values_at(const Place& place) { return reinterpret_cast<float*>(place.data); }

HWY_INLINE F scalar_at(const Place& place) {
  std::int32_t bits = 0;
  std::memcpy(&bits, place.data, sizeof bits);
  return as_float(splat(bits));
}

/// Reads an operand as vectors of type V.
template <class V, bool is_scalar>
struct Operand {
  explicit Operand(const Place& place)
      : values(values_at(place)), scalar(is_scalar ? scalar_at(place) : F{}) {}

  V operator[](std::ptrdiff_t i) const {
    return hn::BitCast(hn::DFromV<V>(), is_scalar ? scalar : hn::LoadU(df, values + i));
  }

  const float* values;
  F scalar;
};

/// Gives `visit` the first lane of each turn that covers an active chunk.
template <class Visit>
HWY_INLINE void for_each_turn(const Lanes& active, Visit visit) {
  constexpr int turn = unroll * lanes;
  static_assert(turn <= 2 * chunk);
  std::uint32_t rest = turn > chunk ? (active.chunks | active.chunks >> 1U) & 0x55555555U : active.chunks;
  for (; rest != 0; rest &= rest - 1) {
    const std::ptrdiff_t first = std::ptrdiff_t{std::countr_zero(rest)} * chunk;
    for (int i = 0; i < chunk; i += turn) visit(first + i);
  }
}

/// Likewise for each of their vectors.
template <class Visit>
HWY_INLINE void for_each_vector(const Lanes& active, Visit visit) {
  for_each_turn(active, [&](std::ptrdiff_t first) {
#pragma GCC unroll 4
    for (int u = 0; u < unroll * lanes; u += lanes) visit(first + u);
  });
}

HWY_INLINE auto less_equal(F a, F b) { return a <= b; }
HWY_INLINE auto less_equal(I a, I b) { return hn::Not(b < a); }

HWY_INLINE F fma(F a, F b, F c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  std::array<std::array<float, lanes>, 3> v;
  hn::StoreU(a, df, v[0].data());
  hn::StoreU(b, df, v[1].data());
  hn::StoreU(c, df, v[2].data());
  for (int i = 0; i < lanes; ++i) v[0][i] = std::fma(v[0][i], v[1][i], v[2][i]);
  return hn::LoadU(df, v[0].data());
#endif
}

HWY_INLINE F lerp(F a, F b, F fraction) { return fma(b - a, fraction, a); }

// Only x86 has instructions that treat NaN and -0 as the IR does.
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
HWY_INLINE F min(F a, F b) { return hn::Min(a, b); }
HWY_INLINE F max(F a, F b) { return hn::Max(a, b); }
#else
HWY_INLINE F min(F a, F b) { return hn::IfThenElse(a < b, a, b); }
HWY_INLINE F max(F a, F b) { return hn::IfThenElse(a > b, a, b); }
#endif

/// To [+0, top]. NaN becomes 0.
HWY_INLINE F clamp(F a, F top) { return min(max(a, splat(0.0F)), top); }

/// In its low 23 bits, the whole number nearest clamp(a, top) * scale.
HWY_INLINE I nearest_code(F a, F top, F scale) { return as_int(fma(clamp(a, top), scale, splat(rounder))); }

HWY_INLINE I unless_nan(F a, I result, std::int32_t for_nan) {
  return hn::IfThenElse(hn::RebindMask(di, hn::IsNaN(a)), splat(for_nan), result);
}

HWY_INLINE I float_bits(F a) { return unless_nan(a, as_int(a), ir::nan_bits); }

}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
