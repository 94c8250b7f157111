// Does the plan's own f32 arithmetic. Its results lie between bytes, so it need not clamp them.
#include "cpu/bilinear_loops.hpp"

#include <array>
#include <cstring>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/bilinear_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/pairs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

BilinearLoop bilinear_loop() { return nullptr; }

#else

/// The last so many of the two lines.
template <int fresh, bool is_shallow>
HWY_NOINLINE void blend_along(const BilinearRow& given) {
  BilinearRow row = given;  // No store can change a copy.
  if (is_shallow) row.windows.depth = 1;
  const std::byte* const* const rows = row.rows.data() + 2 - fresh;
  for (std::ptrdiff_t at = 0; at < row.samples; at += 2 * lanes) {
    for (int r = 0; r < fresh; ++r) prefetch(rows[r] + row.windows.starts[0], row.ahead);
#pragma GCC unroll 2
    for (std::ptrdiff_t sample = at; sample < at + 2 * lanes; sample += lanes) {
      const F fraction = as_float(hn::Load(di, row.fractions + sample));
      const std::array<I, fresh> pairs = load_pairs<fresh>(rows, row.windows);
#pragma GCC unroll 2
      for (int r = 0; r < fresh; ++r) {
        const F before = hn::ConvertTo(df, pairs[r] & splat(0xFF));
        const F after = hn::ConvertTo(df, hn::ShiftRight<16>(pairs[r]));
        hn::Store(as_int(lerp(before, after, fraction)), di, row.lines[2 - fresh + r] + sample);
      }
    }
  }
}

void blend_row(const BilinearRow& given) {
  const BilinearRow row = given;
  const bool is_shallow = row.windows.depth == 1;
  if (row.rows[0] != nullptr) {
    is_shallow ? blend_along<2, true>(given) : blend_along<2, false>(given);
  } else if (row.rows[1] != nullptr) {
    is_shallow ? blend_along<1, true>(given) : blend_along<1, false>(given);
  }
  constexpr std::ptrdiff_t turn = sizeof(I);
  std::array<std::byte, turn> last;
  for (std::ptrdiff_t at = 0; at < row.samples; at += turn) {
    const auto code = [&](std::ptrdiff_t u) HWY_ATTR {
      const auto line = [&](int r) HWY_ATTR { return as_float(hn::Load(di, row.lines[r] + at + u * lanes)); };
      return as_int(lerp(line(0), line(1), splat(row.fraction)) + splat(rounder)) & splat(0xFF);
    };
    store_bytes({code(0), code(1), code(2), code(3)}, at + turn <= row.samples ? row.to + at : last.data());
  }
  if (const std::ptrdiff_t rest = row.samples % turn)
    std::memcpy(row.to + row.samples - rest, last.data(), rest);
}

BilinearLoop bilinear_loop() { return blend_row; }

#endif

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(bilinear_loop);

BilinearLoop bilinear_loop() { return HWY_DYNAMIC_DISPATCH(bilinear_loop)(); }

}  // namespace pf::cpu
#endif
