// The steps of control flow, which move lanes between the active set and those that wait, and lookups.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

#include "cpu/loops.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/flow_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Lanes& lanes_at(const Place& place) { return *reinterpret_cast<Lanes*>(place.data); }

HWY_INLINE void move_all(Lanes& from, Lanes& to) {
  for (int c = 0; c < max_strip / chunk; c += lanes) {
    const auto words = [&](Lanes& set) { return reinterpret_cast<std::int32_t*>(&set.words[c]); };
    hn::StoreU(hn::LoadU(di, words(to)) | hn::LoadU(di, words(from)), di, words(to));
    hn::StoreU(splat(0), di, words(from));
  }
  to.chunks |= from.chunks;
  from.chunks = 0;
}

/// A bit for each lane where the comparison holds.
template <ir::Op op, class V>
HWY_INLINE std::uint32_t compare(V a, V b) {
  std::array<std::uint8_t, 8> bytes{};
  const auto store = [&](auto mask) { hn::StoreMaskBits(hn::DFromV<V>(), mask, bytes.data()); };
  if constexpr (op == ir::Op::less) store(a < b);
  if constexpr (op == ir::Op::less_equal) store(less_equal(a, b));
  if constexpr (op == ir::Op::equal) store(a == b);
  return bytes[0] | (lanes > 8 ? bytes[1] << 8U : 0);
}

template <ir::Op op, class V, unsigned scalars>
void leave(const Step& step, Place* places, Lanes& active) {
  const Operand<V, (scalars & 1U) != 0> a(places[step.operands[0]]);
  const Operand<V, (scalars & 2U) != 0> b(places[step.operands[1]]);
  Lanes& waiting = lanes_at(places[step.operands[2]]);
  const std::uint32_t negation = step.negated ? ~0U : 0U;
  if constexpr (scalars == 3) {
    if (((compare<op>(a[0], b[0]) ^ negation) & 1U) != 0) move_all(active, waiting);
    return;
  }
  std::uint32_t staying = 0;
  std::uint32_t leaving = 0;
  for (std::uint32_t rest = active.chunks; rest != 0; rest &= rest - 1) {
    const int c = std::countr_zero(rest);
    std::uint32_t holds = 0;
#pragma GCC unroll 4
    for (int u = 0; u < chunk; u += lanes) holds |= compare<op>(a[c * chunk + u], b[c * chunk + u]) << u;
    const std::uint32_t gone = active.words[c] & (holds ^ negation);
    const std::uint32_t kept = active.words[c] ^ gone;
    active.words[c] = kept;
    waiting.words[c] |= gone;
    staying |= static_cast<std::uint32_t>(kept != 0) << c;
    leaving |= static_cast<std::uint32_t>(gone != 0) << c;
  }
  active.chunks = staying;
  waiting.chunks |= leaving;
}

void rejoin(const Step& step, Place* places, Lanes& active) {
  move_all(lanes_at(places[step.operands[0]]), active);
}

template <bool scalar>
void assign(const Step& step, Place* places, Lanes& active) {
  const Operand<I, scalar> value(places[step.operands[0]]);
  auto* variable = reinterpret_cast<std::int32_t*>(places[step.results[0]].data);
  static constexpr auto lane_bits = [] {
    std::array<std::int32_t, chunk> bits{};
    for (int i = 0; i < chunk; ++i) bits[i] = static_cast<std::int32_t>(1U << i);
    return bits;
  }();
  for (std::uint32_t rest = active.chunks; rest != 0; rest &= rest - 1) {
    const int c = std::countr_zero(rest);
    const I word = splat(static_cast<std::int32_t>(active.words[c]));
#pragma GCC unroll 4
    for (int u = 0; u < chunk; u += lanes) {
      const std::ptrdiff_t i = c * chunk + u;
      const auto is_active = hn::TestBit(word, hn::LoadU(di, &lane_bits[u]));
      hn::StoreU(hn::IfThenElse(is_active, value[i], hn::LoadU(di, variable + i)), di, variable + i);
    }
  }
}

template <bool scalar>
void lookup(const Step& step, Place* places, Lanes& active) {
  const Place& table = places[step.operands[1]];
  const auto* entries = reinterpret_cast<const std::int32_t*>(table.data);
  const auto last = static_cast<std::int32_t>(table.ahead);
  const Operand<I, scalar> index(places[step.operands[0]]);
  float* result = values_at(places[step.results[0]]);
  if constexpr (scalar) {
    std::memcpy(result, entries + std::clamp(hn::GetLane(index[0]), 0, last), sizeof *result);
  } else {
    for_each_vector(active, [&](std::ptrdiff_t i) {
      const I inside = hn::Min(hn::Max(index[i], splat(0)), splat(last));
      hn::StoreU(as_float(hn::GatherIndex(di, entries, inside)), df, result + i);
    });
  }
}

void report(const Step& step, Place* places, Lanes& /*active*/) {
  auto* word = reinterpret_cast<std::uint32_t*>(places[step.operands[0]].data);
  if (word != nullptr) std::atomic_ref(*word).store(1, std::memory_order_relaxed);
}

template <ir::Op op, class V>
constexpr std::array<Loop, 4> leaves{leave<op, V, 0>, leave<op, V, 1>, leave<op, V, 2>, leave<op, V, 3>};

template <class V>
Loop leave_on(ir::Op op, unsigned scalars) {
  if (op == ir::Op::less) return leaves<ir::Op::less, V>.at(scalars);
  return (op == ir::Op::equal ? leaves<ir::Op::equal, V> : leaves<ir::Op::less_equal, V>).at(scalars);
}

Loop leave_loop(ir::Op comparison, ir::Kind kind, unsigned scalars) {
  return kind == ir::Kind::f32 ? leave_on<F>(comparison, scalars) : leave_on<I>(comparison, scalars);
}

FlowLoops flow_loops() {
  return {rejoin, report, {assign<false>, assign<true>}, {lookup<false>, lookup<true>}};
}

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(leave_loop);
HWY_EXPORT(flow_loops);

Loop leave_loop(ir::Op comparison, ir::Kind kind, unsigned scalars) {
  return HWY_DYNAMIC_DISPATCH(leave_loop)(comparison, kind, scalars);
}

FlowLoops flow_loops() { return HWY_DYNAMIC_DISPATCH(flow_loops)(); }

}  // namespace pf::cpu
#endif
