// Works on the even and the odd pixels apart, in the plan's own f32, and lets saturating packs do the
// clamping.
#include "cpu/yuv_loops.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/yuv_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/pairs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

YuvLoop yuv_loop() { return nullptr; }

#else

constexpr std::ptrdiff_t turn = 2 * std::ptrdiff_t{lanes};

using Bytes = hn::Vec<decltype(d8)>;

/// The even and the odd bytes of a turn.
HWY_INLINE std::array<I, 2> load_alternate(const std::byte* from) {
  const auto bytes = hn::LoadU(hn::Half<decltype(d8)>(), reinterpret_cast<const std::uint8_t*>(from));
  const I pairs = hn::PromoteTo(di, hn::BitCast(hn::Rebind<std::uint16_t, IntTag>(), bytes));
  return {pairs & splat(0xFF), hn::ShiftRight<8>(pairs)};
}

HWY_INLINE I load_half(const std::byte* from) {
  return hn::PromoteTo(
      di, hn::LoadU(hn::Rebind<std::uint8_t, IntTag>(), reinterpret_cast<const std::uint8_t*>(from)));
}

/// Each 16 bytes of a vector hold eight pixels. Two such *halves* hold their red and green, and their blue
/// and 255.
template <std::ptrdiff_t size, bool is_semiplanar>
class Decoder {
 public:
  explicit Decoder(const YuvRows& how) : weights_(how.weights) {
    for (int part = 0; part < 2; ++part) {
      for (int half = 0; half < 2; ++half) {
        alignas(16) std::array<std::uint8_t, 16> order{};
        for (std::ptrdiff_t i = 0; i < 16; ++i) {
          const std::ptrdiff_t byte = part * (8 * size - 16) + i;
          const std::ptrdiff_t color = how.order[byte % size];
          order[i] = color / 2 == half ? color % 2 * 8 + byte / size : 0x80;
        }
        orders_[part][half] = hn::LoadDup128(d8, order.data());
      }
    }
  }

  /// If u and v lie side by side, `u` is the first of them.
  template <bool v_is_first>
  HWY_INLINE void run_turn(const std::byte* y, const std::byte* u, const std::byte* v, std::byte* to) const {
    const std::array<I, 2> chroma =
        is_semiplanar ? load_alternate(u) : std::array{load_half(u), load_half(v)};
    const F blueness = hn::ConvertTo(df, chroma[v_is_first ? 1 : 0]) - splat(weights_.neutral);
    const F redness = hn::ConvertTo(df, chroma[v_is_first ? 0 : 1]) - splat(weights_.neutral);
    const std::array<I, 2> codes = load_alternate(y);
    const auto luma_of = [&](I code) HWY_ATTR {
      return fma(hn::ConvertTo(df, code), splat(weights_.luma_scale), splat(weights_.luma_offset));
    };
    const F even = luma_of(codes[0]);
    const F odd = luma_of(codes[1]);
    // Added to this, a small number leaves the nearest whole one, with its sign, in the low 16 bits.
    const auto both = [&](const auto& color) HWY_ATTR {
      const auto code = [&](F luma) HWY_ATTR {
        return as_int(fma(color(luma), splat(255.0F), splat(1.5F * rounder)));
      };
      return hn::BitCast(
          di, hn::OddEven(hn::BitCast(d16, hn::ShiftLeft<16>(code(odd))), hn::BitCast(d16, code(even))));
    };
    const I red = both([&](F luma) HWY_ATTR { return fma(redness, splat(weights_.red_of_v), luma); });
    const I green = both([&](F luma) HWY_ATTR {
      return fma(redness, splat(weights_.green_of_v), fma(blueness, splat(weights_.green_of_u), luma));
    });
    const I blue = both([&](F luma) HWY_ATTR { return fma(blueness, splat(weights_.blue_of_u), luma); });
    const std::array halves{hn::BitCast(d8, to_bytes(red, green)),
                            hn::BitCast(d8, to_bytes(blue, splat(0x00FF00FF)))};
    const auto part = [&](int p) HWY_ATTR {
      return hn::TableLookupBytesOr0(halves[0], orders_[p][0]) |
             hn::TableLookupBytesOr0(halves[1], orders_[p][1]);
    };
    store_eights(d8, part(0), part(1), to);
  }

 private:
  /// The first 16 bytes of each eight pixels, and their last 16.
  template <class Tag>
  static HWY_INLINE void store_eights(Tag d, hn::Vec<Tag> first, hn::Vec<Tag> last, std::byte* to) {
    constexpr hn::Half<Tag> half;
    auto* const bytes = reinterpret_cast<std::uint8_t*>(to);
    if constexpr (hn::MaxLanes(Tag()) > 16) {
      store_eights(half, hn::LowerHalf(half, first), hn::LowerHalf(half, last), to);
      store_eights(half, hn::UpperHalf(half, first), hn::UpperHalf(half, last),
                   to + hn::MaxLanes(half) / 2 * size);
    } else {
      hn::StoreU(first, d, bytes);
      size == 4 ? hn::StoreU(last, d, bytes + 16) : hn::StoreU(hn::UpperHalf(half, last), half, bytes + 16);
    }
  }

  YuvWeights weights_;
  std::array<std::array<Bytes, 2>, 2> orders_;  // For each of those two parts, and each half.
};

/// The last pixels of a row pass through buffers.
template <std::ptrdiff_t size, bool is_semiplanar, bool v_is_first>
void decode(const YuvRows& how, std::span<const YuvRow> rows) {
  const Decoder<size, is_semiplanar> decoder(how);
  constexpr std::ptrdiff_t step = is_semiplanar ? 2 : 1;
  for (auto [y, u, v, to, pixels] : rows) {
    if (v_is_first) u = v;
    for (; pixels >= turn;
         pixels -= turn, y += turn, u += lanes * step, v += lanes * step, to += turn * size) {
      prefetch(to, 1024);
      decoder.template run_turn<v_is_first>(y, u, v, to);
    }
    if (pixels == 0) continue;
    std::array<std::array<std::byte, turn>, 3> in{};
    std::array<std::byte, turn * size> out;
    std::memcpy(in[0].data(), y, pixels);
    std::memcpy(in[1].data(), u, (pixels + 1) / 2 * step);
    if (!is_semiplanar) std::memcpy(in[2].data(), v, (pixels + 1) / 2);
    decoder.template run_turn<v_is_first>(in[0].data(), in[1].data(), in[2].data(), out.data());
    std::memcpy(to, out.data(), pixels * size);
  }
}

template <std::ptrdiff_t size>
void decode_to(const YuvRows& how, std::span<const YuvRow> rows) {
  if (how.chroma_step == 1) return decode<size, false, false>(how, rows);
  rows[0].v < rows[0].u ? decode<size, true, true>(how, rows) : decode<size, true, false>(how, rows);
}

void decode_rows(const YuvRows& how, std::span<const YuvRow> rows) {
  how.pixel_bytes == 3 ? decode_to<3>(how, rows) : decode_to<4>(how, rows);
}

YuvLoop yuv_loop() { return decode_rows; }

#endif

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(yuv_loop);

YuvLoop yuv_loop() { return HWY_DYNAMIC_DISPATCH(yuv_loop)(); }

}  // namespace pf::cpu
#endif
