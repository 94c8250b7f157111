// What each instruction is in AVX2 and AVX-512.
#include "cpu/x86/arithmetic.hpp"

#include "base/fail.hpp"

namespace pf::cpu::x86 {
namespace {

using ir::Op;
using Xbyak::util::k1;
using Xbyak::util::ptr;
using S = const Site&;

Xbyak::Xmm lower_half(const Register& vector) {
  return vector.isZMM() ? Xbyak::Xmm(low_32_bytes(vector)) : low_16_bytes(vector);
}

}  // namespace

// clang-format off
Vector Arithmetic::instruction(const Meaning& meaning, Vector a, Vector b, Vector c) {
  const bool real = meaning.operand_kind == ir::Kind::f32;
  const auto imm = static_cast<std::uint8_t>(meaning.imm);
  switch (meaning.op) {
    case Op::x: return count_up(a);
    case Op::as_float: return a;
    case Op::add: return real ? of(a, b, [](S s) { s.x.vaddps(s.d, s.a, s.b); }) : add(a, b);
    case Op::sub: return real ? of(a, b, [](S s) { s.x.vsubps(s.d, s.a, s.b); })
                              : of(a, b, [](S s) { s.x.vpsubd(s.d, s.a, s.b); });
    case Op::mul: return real ? of(a, b, [](S s) { s.x.vmulps(s.d, s.a, s.b); })
                              : of(a, b, [](S s) { s.x.vpmulld(s.d, s.a, s.b); });
    case Op::min: return real ? min(a, b) : of(a, b, [](S s) { s.x.vpminsd(s.d, s.a, s.b); });
    case Op::max: return real ? max(a, b) : of(a, b, [](S s) { s.x.vpmaxsd(s.d, s.a, s.b); });
    case Op::less: return real ? compare(less, a, b) : is_greater(b, a);
    case Op::less_equal: return real ? compare(less_equal, a, b) : bit_xor(is_greater(a, b), splat(-1));
    case Op::equal: return real ? compare(equal, a, b) : is_same(a, b);
    case Op::select: return select(a, b, c);
    case Op::div: return of(a, b, [](S s) { s.x.vdivps(s.d, s.a, s.b); });
    case Op::fma: return fma(a, b, c);
    case Op::abs: return bit_and(a, splat(INT32_MAX));
    case Op::sqrt: return of(a, [](S s) { s.x.vsqrtps(s.d, s.a); });
    case Op::floor: return floor(a);
    case Op::saturate: return clamp(a, splat(1.0F));
    case Op::bit_and: return bit_and(a, b);
    case Op::bit_or: return bit_or(a, b);
    case Op::bit_xor: return bit_xor(a, b);
    case Op::shift_left: return shift_left(a, imm);
    case Op::shift_right: return of(a, [=](S s) { s.x.vpsrad(s.d, s.a, imm); });
    case Op::shift_left_by: return of(a, distance(b), [](S s) { s.x.vpsllvd(s.d, s.a, s.b); });
    case Op::shift_right_by: return of(a, distance(b), [](S s) { s.x.vpsravd(s.d, s.a, s.b); });
    case Op::unsigned_shift_right_by: return of(a, distance(b), [](S s) { s.x.vpsrlvd(s.d, s.a, s.b); });
    case Op::to_float: return to_float(a);
    case Op::round_to_int: return saturated(a, of(a, [](S s) { s.x.vcvtps2dq(s.d, s.a); }));
    case Op::truncate: return saturated(a, of(a, [](S s) { s.x.vcvttps2dq(s.d, s.a); }));
    case Op::float_bits: return float_bits(a);
    case Op::from_half: return from_half(a);
    case Op::to_half: return unless_nan(a, to_half(a), 0x7FFF);
    case Op::from_bfloat: return shift_left(a, 16);
    case Op::to_bfloat: return unless_nan(a, to_bfloat(a), 0x7FFF);
    case Op::quantize: return code(a, splat(1.0F), splat(static_cast<float>(meaning.imm)));
    case Op::round_code: return code(a, splat(static_cast<float>(meaning.imm)), splat(1.0F));
    default: internal_error("an instruction has no machine code");
  }
}

Vector Arithmetic::add(Vector a, Vector b) { return of(a, b, [](S s) { s.x.vpaddd(s.d, s.a, s.b); }); }
Vector Arithmetic::min(Vector a, Vector b) { return of(a, b, [](S s) { s.x.vminps(s.d, s.a, s.b); }); }
Vector Arithmetic::max(Vector a, Vector b) { return of(a, b, [](S s) { s.x.vmaxps(s.d, s.a, s.b); }); }
Vector Arithmetic::bit_and(Vector a, Vector b) { return of(a, b, [](S s) { s.x.vandps(s.d, s.a, s.b); }); }
Vector Arithmetic::bit_or(Vector a, Vector b) { return of(a, b, [](S s) { s.x.vorps(s.d, s.a, s.b); }); }
Vector Arithmetic::bit_xor(Vector a, Vector b) { return of(a, b, [](S s) { s.x.vxorps(s.d, s.a, s.b); }); }
Vector Arithmetic::to_float(Vector a) { return of(a, [](S s) { s.x.vcvtdq2ps(s.d, s.a); }); }
// clang-format on

Vector Arithmetic::shift_left(Vector a, std::uint8_t bits) {
  return of(a, [=](S s) { s.x.vpslld(s.d, s.a, bits); });
}

Vector Arithmetic::shift_right(Vector a, std::uint8_t bits) {
  return of(a, [=](S s) { s.x.vpsrld(s.d, s.a, bits); });
}

Vector Arithmetic::distance(Vector bits) { return bit_and(bits, splat(31)); }
Vector Arithmetic::float_bits(Vector a) { return unless_nan(a, a, ir::nan_bits); }

/// Floats from +0 up are in the order of their bits, and an integer minimum does not compete with fmas for a
/// unit.
Vector Arithmetic::clamp(Vector a, Vector top) {
  return of(max(a, splat(0.0F)), top, [](S s) { s.x.vpminsd(s.d, s.a, s.b); });
}

Vector Arithmetic::nearest_code(Vector a, Vector top, Vector scale) {
  return fma(clamp(a, top), scale, splat(rounder));
}

Vector Arithmetic::code(Vector a, Vector top, Vector scale) {
  return bit_xor(nearest_code(a, top, scale), splat(rounder));
}

Vector Arithmetic::fma(Vector a, Vector b, Vector c) {
  return tape_.record({a, b, c}, [](S s) {
    if (s.d == s.c) return s.x.vfmadd231ps(s.d, s.a, s.b);
    if (s.d == s.b) return s.x.vfmadd213ps(s.d, s.a, s.c);
    if (s.d != s.a) s.x.vmovaps(s.d, s.a);
    s.x.vfmadd213ps(s.d, s.b, s.c);
  });
}

Vector Arithmetic::select(Vector condition, Vector then, Vector otherwise) {
  return tape_.record({condition, then, otherwise}, [](S s) {
    if (!s.d.isZMM()) return s.x.vblendvps(s.d, s.c, s.b, s.a);
    // The truth tables of one choice, with its inputs in three orders.
    if (s.d == s.c) return s.x.vpternlogd(s.d, s.a, s.b, 0xB8);
    if (s.d == s.b) return s.x.vpternlogd(s.d, s.a, s.c, 0xE2);
    if (s.d != s.a) s.x.vmovaps(s.d, s.a);
    s.x.vpternlogd(s.d, s.b, s.c, 0xCA);
  });
}

/// AVX-512 compares into a mask register.
Vector Arithmetic::test(Vector a, Vector b, auto into) {
  return of(a, b, [=](S s) {
    if (!s.d.isZMM()) return into(s, s.d);
    into(s, k1);
    s.x.vpmovm2d(s.d, k1);
  });
}

Vector Arithmetic::compare(Predicate predicate, Vector a, Vector b) {
  return test(a, b, [=](S s, const auto& to) { s.x.vcmpps(to, s.a, s.b, predicate); });
}

Vector Arithmetic::is_greater(Vector a, Vector b) {
  return test(a, b, [](S s, const auto& to) { s.x.vpcmpgtd(to, s.a, s.b); });
}

Vector Arithmetic::is_same(Vector a, Vector b) {
  return test(a, b, [](S s, const auto& to) { s.x.vpcmpeqd(to, s.a, s.b); });
}

Vector Arithmetic::unless_nan(Vector a, Vector result, std::uint32_t for_nan) {
  return select(compare(unordered, a, a), splat(for_nan), result);
}

/// The hardware gives the least integer for NaN, and for all that is out of range.
Vector Arithmetic::saturated(Vector a, Vector converted) {
  const Vector in_range = bit_xor(converted, compare(less_equal, splat(0x1p31F), a));
  return bit_and(in_range, compare(ordered, a, a));
}

Vector Arithmetic::floor(Vector a) {
  constexpr std::uint8_t down_quietly = 0x09;
  return of(a, [](S s) {
    s.d.isZMM() ? s.x.vrndscaleps(s.d, s.a, down_quietly) : s.x.vroundps(s.d, s.a, down_quietly);
  });
}

Vector Arithmetic::from_half(Vector a) {
  return of(bit_and(a, splat(0xFFFF)), [](S s) {
    if (s.d.isZMM()) {
      s.x.vpmovdw(lower_half(s.d), s.a);
    } else {
      s.x.vpackusdw(s.d, s.a, s.a);
      s.x.vpermq(s.d, s.d, 0b10'00);
    }
    s.x.vcvtph2ps(s.d, lower_half(s.d));
  });
}

Vector Arithmetic::to_half(Vector a) {
  return of(a, [](S s) {
    s.x.vcvtps2ph(lower_half(s.d), s.a, 0);
    s.x.vpmovzxwd(s.d, lower_half(s.d));
  });
}

Vector Arithmetic::to_bfloat(Vector a) {
  const Vector odd = bit_and(shift_right(a, 16), splat(1));
  return shift_right(add(add(a, splat(0x7FFF)), odd), 16);
}

Vector Arithmetic::count_up(Vector first) {
  const Vector start = tape_.record({}, [](S s) {
    s.x.lea(s.x.eax, ptr[Site::turn_start() + s.pixel]);
    s.x.vmovd(low_16_bytes(s.d), s.x.eax);
    s.x.vpbroadcastd(s.d, low_16_bytes(s.d));
  });
  return add(add(start, tape_.constant([](int lane) { return lane; })), first);
}

}  // namespace pf::cpu::x86
