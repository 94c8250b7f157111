// A loop for each instruction of the IR. A new instruction is one more case of `instruction_loop`.
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/fail.hpp"
#include "cpu/loops.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/instruction_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int32_t magnitude_bits = 0x7FFFFFFF;
constexpr std::int32_t exponent_bits = 0x7F800000;

HWY_INLINE F abs(F a) { return as_float(as_int(a) & splat(magnitude_bits)); }
HWY_INLINE I sign_of(F a) { return as_int(a) & splat(~magnitude_bits); }

/// Half to even. On old targets, Highway's own roundings lose the sign of zero.
HWY_INLINE F nearest(F a) {
  const F whole = abs(a) + splat(rounder) - splat(rounder);
  return hn::IfThenElse(abs(a) < splat(rounder), as_float(as_int(whole) | sign_of(a)), a);
}

HWY_INLINE F floor(F a) { return nearest(a) - hn::IfThenElseZero(nearest(a) > a, splat(1.0F)); }

HWY_INLINE I truncate(F a) {
  const I in_range = hn::ConvertTo(di, min(max(a, splat(-0x1p31F)), splat(0x1.FFFFFEp30F)));
  return unless_nan(a, hn::IfThenElse(hn::RebindMask(di, a >= splat(0x1p31F)), splat(INT32_MAX), in_range),
                    0);
}

HWY_INLINE I distance(I bits) { return bits & splat(31); }

HWY_INLINE I shift_right_unsigned(I a, I bits) {
  constexpr hn::RebindToUnsigned<IntTag> du;
  return hn::BitCast(di, hn::BitCast(du, a) >> hn::BitCast(du, distance(bits)));
}

/// No target divides integers by the vector. Doubles hold them exactly, and never round up to a whole one.
template <class Integer>
HWY_INLINE I quotient(I a, I b) {
  std::array<std::array<std::int32_t, lanes>, 2> v;
  hn::StoreU(hn::IfThenZeroElse(b == splat(0), a), di, v[0].data());
  hn::StoreU(hn::IfThenElse(b == splat(0), splat(1), b), di, v[1].data());
  for (int i = 0; i < lanes; ++i) {
    const double exact = static_cast<double>(static_cast<Integer>(v[0][i])) / static_cast<Integer>(v[1][i]);
    v[0][i] = static_cast<std::int32_t>(static_cast<std::int64_t>(exact));
  }
  return hn::LoadU(di, v[0].data());
}

HWY_INLINE F from_half(I half) {
  const I magnitude = half & splat(0x7FFF);
  const I finite = as_int(as_float(hn::ShiftLeft<13>(magnitude)) * splat(0x1p112F));
  const I special = hn::IfThenElseZero(magnitude > splat(0x7BFF), splat(exponent_bits));
  return as_float(finite | special | sign_of(as_float(hn::ShiftLeft<16>(half))));
}

HWY_INLINE I to_half(F a) {
  const F magnitude = min(abs(a), splat(65536.0F));
  const I power = as_int(max(magnitude, splat(0x1p-14F))) & splat(exponent_bits);
  // The last place of this number is that of the half, so adding it rounds.
  const I anchor = power + splat(13 << 23);
  const I units = as_int(magnitude + as_float(anchor)) - anchor;
  const I half = hn::ShiftRight<13>(power - as_int(splat(0x1p-14F))) + units;
  return unless_nan(a, half | (hn::ShiftRight<16>(as_int(a)) & splat(0x8000)), 0x7FFF);
}

HWY_INLINE I to_bfloat(F a) {
  const I odd = hn::ShiftRight<16>(as_int(a)) & splat(1);
  return unless_nan(a, hn::ShiftRight<16>(as_int(a) + splat(0x7FFF) + odd) & splat(0xFFFF), 0x7FFF);
}

HWY_INLINE I code(F a, F top, F scale) { return nearest_code(a, top, scale) - as_int(splat(rounder)); }

template <class Formula, bool all_scalars, class... Operands>
HWY_INLINE void sweep(float* result, const Lanes& active, const Operands... operands) {
  if constexpr (all_scalars) {
    const std::int32_t bits = hn::GetLane(as_int(as_float(Formula{}(operands[0]...))));
    std::memcpy(result, &bits, sizeof bits);
  } else {
    for_each_vector(
        active, [&](std::ptrdiff_t i) { hn::StoreU(as_float(Formula{}(operands[i]...)), df, result + i); });
  }
}

/// The loops of a formula over vectors V: one for each choice of the operands that are scalars.
template <class Formula, class... V>
struct Variants {
  template <unsigned scalars, std::size_t n>
  static constexpr bool is_scalar = (scalars >> n & 1U) != 0;

  template <unsigned scalars, std::size_t... n>
  static void loop(const Step& step, Place* places, Lanes& active) {
    sweep<Formula, (is_scalar<scalars, n> && ...)>(
        values_at(places[step.results[0]]), active,
        Operand<V, is_scalar<scalars, n>>(places[step.operands[n]])...);
  }

  template <std::size_t... n, unsigned... scalars>
  static Loop pick(unsigned wanted, std::index_sequence<n...> /*operands*/,
                   std::integer_sequence<unsigned, scalars...> /*variants*/) {
    return std::array<Loop, sizeof...(scalars)>{&loop<scalars, n...>...}.at(wanted);
  }
};

template <class Formula, class Result, class... V>
Loop variant(unsigned scalars, Result (Formula::* /*call*/)(V...) const) {
  return Variants<Formula, V...>::pick(scalars, std::index_sequence_for<V...>(),
                                       std::make_integer_sequence<unsigned, 1U << sizeof...(V)>());
}

/// Makes the loop for a formula, which is a lambda that takes an F or an I for each operand.
struct LoopMaker {
  unsigned scalars;

  template <class Formula>
  Loop operator()(Formula /*formula*/) const {
    return variant(scalars, &Formula::operator());
  }
};

void repeat(const Step& step, Place* places, Lanes& active) {
  const F value = scalar_at(places[step.operands[0]]);
  float* result = values_at(places[step.results[0]]);
  for_each_vector(active, [&](std::ptrdiff_t i) { hn::StoreU(value, df, result + i); });
}

void count_up(const Step& step, Place* places, Lanes& active) {
  const I first = as_int(scalar_at(places[step.operands[0]])) + hn::Iota(di, 0);
  float* result = values_at(places[step.results[0]]);
  for_each_vector(active, [&](std::ptrdiff_t i) {
    hn::StoreU(as_float(first + splat(static_cast<std::int32_t>(i))), df, result + i);
  });
}

Loop instruction_loop(ir::Op op, ir::Kind operand_kind, unsigned scalars) {
  using ir::Op;
  const LoopMaker of{scalars};
  const bool real = operand_kind == ir::Kind::f32;
  // clang-format off
  switch (op) {
    case Op::x: return count_up;
    case Op::add: return real ? of([](F a, F b) { return a + b; }) : of([](I a, I b) { return a + b; });
    case Op::sub: return real ? of([](F a, F b) { return a - b; }) : of([](I a, I b) { return a - b; });
    case Op::mul: return real ? of([](F a, F b) { return a * b; }) : of([](I a, I b) { return a * b; });
    case Op::min: return real ? of([](F a, F b) { return min(a, b); })
                              : of([](I a, I b) { return hn::Min(a, b); });
    case Op::max: return real ? of([](F a, F b) { return max(a, b); })
                              : of([](I a, I b) { return hn::Max(a, b); });
    case Op::less: return real ? of([](F a, F b) { return hn::VecFromMask(df, a < b); })
                               : of([](I a, I b) { return hn::VecFromMask(di, a < b); });
    case Op::less_equal: return real ? of([](F a, F b) { return hn::VecFromMask(df, less_equal(a, b)); })
                                     : of([](I a, I b) { return hn::VecFromMask(di, less_equal(a, b)); });
    case Op::equal: return real ? of([](F a, F b) { return hn::VecFromMask(df, a == b); })
                                : of([](I a, I b) { return hn::VecFromMask(di, a == b); });
    case Op::select: return of([](I a, I b, I c) { return hn::IfThenElse(a == splat(0), c, b); });
    case Op::div: return of([](F a, F b) { return a / b; });
    case Op::fma: return of([](F a, F b, F c) { return fma(a, b, c); });
    case Op::abs: return of([](F a) { return abs(a); });
    case Op::sqrt: return of([](F a) { return hn::Sqrt(a); });
    case Op::floor: return of([](F a) { return floor(a); });
    case Op::saturate: return of([](F a) { return clamp(a, splat(1.0F)); });
    case Op::bit_and: return of([](I a, I b) { return a & b; });
    case Op::bit_or: return of([](I a, I b) { return a | b; });
    case Op::bit_xor: return of([](I a, I b) { return a ^ b; });
    case Op::shift_left: return of([](I a, I imm) { return hn::ShiftLeftSame(a, hn::GetLane(imm)); });
    case Op::shift_right: return of([](I a, I imm) { return hn::ShiftRightSame(a, hn::GetLane(imm)); });
    case Op::shift_left_by: return of([](I a, I b) { return a << distance(b); });
    case Op::shift_right_by: return of([](I a, I b) { return a >> distance(b); });
    case Op::unsigned_shift_right_by: return of([](I a, I b) { return shift_right_unsigned(a, b); });
    case Op::quotient: return of([](I a, I b) { return quotient<std::int32_t>(a, b); });
    case Op::unsigned_quotient: return of([](I a, I b) { return quotient<std::uint32_t>(a, b); });
    case Op::to_float: return of([](I a) { return hn::ConvertTo(df, a); });
    case Op::round_to_int: return of([](F a) { return truncate(nearest(a)); });
    case Op::truncate: return of([](F a) { return truncate(a); });
    case Op::float_bits: return of([](F a) { return float_bits(a); });
    case Op::from_half: return of([](I a) { return from_half(a); });
    case Op::to_half: return of([](F a) { return to_half(a); });
    case Op::from_bfloat: return of([](I a) { return hn::ShiftLeft<16>(a); });
    case Op::to_bfloat: return of([](F a) { return to_bfloat(a); });
    case Op::quantize: return of([](F a, I imm) { return code(a, splat(1.0F), hn::ConvertTo(df, imm)); });
    case Op::round_code: return of([](F a, I imm) { return code(a, hn::ConvertTo(df, imm), splat(1.0F)); });
    default: internal_error("the cpu back end has no loop for an instruction");
  }
  // clang-format on
}

Loop copy_loop(bool from_scalar, bool to_scalar) {
  return from_scalar && !to_scalar ? repeat : LoopMaker{from_scalar ? 1U : 0U}([](I a) { return a; });
}

std::string_view target_name() { return hwy::TargetName(HWY_TARGET); }
int vector_lanes() { return lanes; }

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(instruction_loop);
HWY_EXPORT(copy_loop);
HWY_EXPORT(target_name);
HWY_EXPORT(vector_lanes);

Loop instruction_loop(ir::Op op, ir::Kind operand_kind, unsigned scalars) {
  return HWY_DYNAMIC_DISPATCH(instruction_loop)(op, operand_kind, scalars);
}

Loop copy_loop(bool from_scalar, bool to_scalar) {
  return HWY_DYNAMIC_DISPATCH(copy_loop)(from_scalar, to_scalar);
}

std::string_view target_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }
int vector_lanes() { return HWY_DYNAMIC_DISPATCH(vector_lanes)(); }

}  // namespace pf::cpu
#endif
