// Locates, collects and blends the pixels of a strip, touching no byte but those that the plan's program
// loads.
#include "cpu/warp_loops.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "cpu/pattern.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/warp_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/pairs-inl.hpp"
#include "cpu/word_pixels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

WarpLoop warp_loop(WarpFilter /*filter*/, int /*pixel_bytes*/) { return nullptr; }

#else

/// The padding keeps the same pixel of several lines off one set of the cache.
template <class T>
struct alignas(64) Line : std::array<T, max_warp_strip + 16> {};

/// Where all the pixels of a vector read.
enum class Region : std::uint8_t { inside, outside, edge };

/// Of the nearest pixels, or of the upper left of each four.
struct Locations {
  Line<std::int32_t> offsets;        ///< In bytes.
  Line<std::int32_t> columns, rows;  ///< Only for the vectors that are not inside.
  Line<float> across, down;          ///< The fractions.
  std::array<Region, max_warp_strip / lanes> regions;
};

template <bool is_nearest>
HWY_INLINE I index_of(const WarpStrip::Axis& axis, std::ptrdiff_t at, float* fractions) {
  const F position =
      min(max(hn::LoadU(df, axis.positions + at), splat(-farthest_position)), splat(farthest_position));
  const F before = hn::Floor(position);
  const F fraction = position - before;
  const I index = nearest(before) + splat(axis.origin);
  if (is_nearest) return index - as_int(hn::VecFromMask(df, fraction >= splat(0.5F)));
  hn::Store(fraction, df, fractions + at);
  return index;
}

HWY_INLINE bool none_is_negative(I v) { return hn::AllFalse(di, v < splat(0)); }

template <bool is_nearest>
HWY_NOINLINE void locate(const WarpStrip& given, int pixel_bytes, Locations& found) {
  const WarpStrip strip = given;  // No store can change a copy.
  const I reach = splat(is_nearest ? 0 : 1);
  const I last_x = splat(strip.x.last);
  const I last_y = splat(strip.y.last);
  for (std::ptrdiff_t at = 0; at < strip.pixels; at += lanes) {
    const I x = index_of<is_nearest>(strip.x, at, found.across.data());
    const I y = index_of<is_nearest>(strip.y, at, found.down.data());
    Region& region = found.regions[at / lanes];
    if (at + lanes <= strip.pixels && none_is_negative(x | y | (last_x - reach - x) | (last_y - reach - y))) {
      region = Region::inside;
      hn::Store(y * splat(static_cast<std::int32_t>(strip.pitch)) + x * splat(pixel_bytes), di,
                &found.offsets[at]);
    } else {
      const bool misses =
          hn::AllTrue(di, ((x + reach) | (y + reach) | (last_x - x) | (last_y - y)) < splat(0));
      region = strip.border == ir::Border::constant && misses ? Region::outside : Region::edge;
      hn::Store(x, di, &found.columns[at]);
      hn::Store(y, di, &found.rows[at]);
    }
  }
}

/// What ir/fold.cpp traces.
HWY_INLINE I fold(ir::Border border, const WarpStrip::Axis& axis, I index) {
  using enum ir::Border;
  const I last = splat(axis.last);
  if (border != constant && border != replicate) {
    const I period = splat(axis.period);
    index = index - nearest(hn::Floor(hn::ConvertTo(df, index) * splat(axis.reciprocal))) * period;
    index = hn::IfThenElse(index < splat(0), index + period, index);
    index = hn::IfThenElse(index < period, index, index - period);
    if (border != wrap)
      index = hn::IfThenElse(last < index, last + last + splat(border == reflect ? 1 : 0) - index, index);
  }
  return hn::Min(hn::Max(index, splat(0)), last);
}

/// The pixels that the border puts at some places, one for each lane.
class EdgePixels {
 public:
  HWY_INLINE void find(const WarpStrip& strip, int pixel_bytes, I x, I y, I column, I row) {
    I offsets = row * splat(static_cast<std::int32_t>(strip.pitch)) + column * splat(pixel_bytes);
    if (strip.border == ir::Border::constant)
      offsets = hn::IfThenElse(hn::And(column == x, row == y), offsets, splat(filled));
    hn::StoreU(offsets, di, offsets_.data());
  }

  [[nodiscard]] HWY_INLINE const std::byte* at(const WarpStrip& strip, std::ptrdiff_t lane) const {
    return offsets_[lane] == filled ? strip.fill.data() : strip.source + offsets_[lane];
  }

 private:
  static constexpr std::int32_t filled = INT32_MIN;

  std::array<std::int32_t, lanes> offsets_;
};

template <std::ptrdiff_t size>
void take_nearest(const WarpStrip& given) {
  const WarpStrip strip = given;
  Locations found;
  locate<true>(given, size, found);
  std::array<std::byte, size * lanes> fills{};
  for (std::ptrdiff_t i = 0; i < lanes; ++i) std::memcpy(&fills[i * size], strip.fill.data(), size);
  for (std::ptrdiff_t at = 0; at < strip.pixels; at += lanes) {
    const Region region = found.regions[at / lanes];
    std::byte* const to = strip.to + at * size;
    prefetch(to, strip.to_ahead);
    if (region == Region::inside) {
      prefetch(strip.source + found.offsets[at], strip.source_ahead);
#pragma GCC unroll 16
      for (std::ptrdiff_t i = 0; i < lanes; ++i)
        std::memcpy(to + i * size, strip.source + found.offsets[at + i], size);
    } else if (region == Region::outside && at + lanes <= strip.pixels) {
      std::memcpy(to, fills.data(), fills.size());
    } else {
      const I x = hn::Load(di, &found.columns[at]);
      const I y = hn::Load(di, &found.rows[at]);
      EdgePixels pixels;
      pixels.find(strip, size, x, y, fold(strip.border, strip.x, x), fold(strip.border, strip.y, y));
      for (std::ptrdiff_t i = 0; i < std::min<std::ptrdiff_t>(lanes, strip.pixels - at); ++i)
        std::memcpy(to + i * size, pixels.at(strip, i), size);
    }
  }
}

/// For each output, two pixels side by side from each of two rows. Two pixels make one word or, if they are
/// longer, their first four bytes make one and their last four another.
template <std::ptrdiff_t size>
struct Patches {
  static constexpr int words = size > 2 ? 2 : 1;
  static constexpr int word_bytes = std::min<int>(2 * size, 4);

  std::array<std::array<Line<std::int32_t>, words>, 2> lines;

  static HWY_INLINE std::int32_t word_of(const std::byte* pixels, int word) {
    std::conditional_t<size == 1, std::uint16_t, std::int32_t> bits = 0;
    std::memcpy(&bits, pixels + word * (2 * size - word_bytes), word_bytes);
    return bits;
  }

  HWY_INLINE void set(std::ptrdiff_t at, int row, const std::byte* pixels) {
    for (int w = 0; w < words; ++w) lines[row][w][at] = word_of(pixels, w);
  }

  /// The same for two pixels that lie apart.
  HWY_INLINE void set(std::ptrdiff_t at, int row, const std::byte* left, const std::byte* right) {
    const auto bits_of = [](const std::byte* pixel) {
      std::uint32_t bits = 0;
      for (int byte = 0; byte < size; ++byte) bits |= static_cast<std::uint32_t>(pixel[byte]) << 8 * byte;
      return std::uint64_t{bits};
    };
    const std::uint64_t both = bits_of(left) | bits_of(right) << 8 * size;
    for (int w = 0; w < words; ++w)
      lines[row][w][at] = static_cast<std::int32_t>(both >> w * (2 * size - word_bytes) * 8);
  }

  /// The codes of one sample, for a vector of outputs.
  [[nodiscard]] HWY_INLINE F sample(std::ptrdiff_t at, int row, int column, int channel) const {
    const int word = column * (words - 1);
    const int byte = column * size + channel - word * (2 * size - word_bytes);
    return hn::ConvertTo(df, byte_of(hn::Load(di, &lines[row][word][at]), byte));
  }

  static HWY_INLINE I byte_of(I v, int byte) {
    if (byte == 0) return v & splat(0xFF);
    if (byte == word_bytes - 1)
      return hn::BitCast(di, hn::ShiftRight<8 * word_bytes - 8>(hn::BitCast(du, v)));
    const I order = ((hn::Iota(di, 0) & splat(3)) * splat(4) + splat(byte)) | splat(~0x7F7F7FFF);
    return hn::BitCast(di, hn::TableLookupBytesOr0(hn::BitCast(d8, v), hn::BitCast(d8, order)));
  }
};

template <std::ptrdiff_t size>
HWY_INLINE void collect_at_edge(const WarpStrip& strip, const Locations& found, std::ptrdiff_t at,
                                Patches<size>& patches) {
  const std::array x{hn::Load(di, &found.columns[at]), hn::Load(di, &found.columns[at]) + splat(1)};
  const std::array columns{fold(strip.border, strip.x, x[0]), fold(strip.border, strip.x, x[1])};
  for (int r = 0; r < 2; ++r) {
    const I y = hn::Load(di, &found.rows[at]) + splat(r);
    const I row = fold(strip.border, strip.y, y);
    std::array<EdgePixels, 2> pixels;
    for (int c = 0; c < 2; ++c) pixels[c].find(strip, size, x[c], y, columns[c], row);
    for (std::ptrdiff_t i = 0; i < std::min<std::ptrdiff_t>(lanes, strip.pixels - at); ++i)
      patches.set(at + i, r, pixels[0].at(strip, i), pixels[1].at(strip, i));
  }
}

template <std::ptrdiff_t size>
HWY_NOINLINE void collect(const WarpStrip& given, const Locations& found, Patches<size>& patches) {
  const WarpStrip strip = given;
  const std::byte* const below = strip.source + strip.pitch;
  std::array<std::byte, 2 * size> fills{};
  for (std::ptrdiff_t i = 0; i < 2; ++i) std::memcpy(&fills[i * size], strip.fill.data(), size);
  for (std::ptrdiff_t at = 0; at < strip.pixels; at += lanes) {
    const Region region = found.regions[at / lanes];
    prefetch(strip.to + at * size, strip.to_ahead);
    if (region == Region::inside) {
      prefetch(strip.source + found.offsets[at], strip.source_ahead);
#pragma GCC unroll 16
      for (std::ptrdiff_t i = at; i < at + lanes; ++i) {
        const std::ptrdiff_t offset = found.offsets[i];
        patches.set(i, 0, strip.source + offset);
        patches.set(i, 1, below + offset);
      }
    } else {
      for (auto& row : patches.lines) {
        for (int w = 0; w < patches.words; ++w)
          hn::Store(splat(patches.word_of(fills.data(), w)), di, &row[w][at]);
      }
      if (region == Region::edge) collect_at_edge(strip, found, at, patches);
    }
  }
}

/// `corner` is given a row and a column.
HWY_INLINE F interpolate(const Locations& found, std::ptrdiff_t at, const auto& corner) {
  const F across = hn::Load(df, &found.across[at]);
  return lerp(lerp(corner(0, 0), corner(0, 1), across), lerp(corner(1, 0), corner(1, 1), across),
              hn::Load(df, &found.down[at]));
}

HWY_INLINE F unorm(F code) { return fma(code, splat(unorm_high), code * splat(unorm_low)); }

/// `word` gives a vector of pixels.
template <std::ptrdiff_t size>
HWY_INLINE void write_strip(const WarpStrip& strip, const auto& word) {
  auto* const to = reinterpret_cast<std::uint8_t*>(strip.to);
  const std::ptrdiff_t pixels = strip.pixels;
  std::array<std::uint8_t, size * lanes> last;
  for (std::ptrdiff_t at = 0; at < pixels; at += lanes)
    write_words<size>(hn::BitCast(du, word(at)), at + lanes <= pixels ? to + at * size : last.data());
  if (const std::ptrdiff_t rest = pixels % lanes)
    std::memcpy(to + (pixels - rest) * size, last.data(), rest * size);
}

/// A blend of codes is no further outside them than rounds back, so nothing needs clamping.
template <std::ptrdiff_t size>
void blend_linearly(const WarpStrip& strip) {
  Locations found;
  Patches<size> patches;
  locate<false>(strip, size, found);
  collect(strip, found, patches);
  write_strip<size>(strip, [&](std::ptrdiff_t at) HWY_ATTR {
    I pixels = splat(0);
#pragma GCC unroll 4
    for (int c = size - 1; c >= 0; --c) {
      const auto corner = [&](int row, int column) HWY_ATTR { return patches.sample(at, row, column, c); };
      pixels = hn::ShiftLeft<8>(pixels) | nearest(interpolate(found, at, corner));
    }
    return pixels;
  });
}

void blend_by_alpha(const WarpStrip& strip) {
  Locations found;
  Patches<4> patches;
  locate<false>(strip, 4, found);
  collect(strip, found, patches);
  std::array<Line<float>, 4> blends;
  for (std::ptrdiff_t at = 0; at < strip.pixels; at += lanes) {
    std::array<F, 4> alphas;
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) alphas[i] = patches.sample(at, i / 2, i % 2, 3);
#pragma GCC unroll 4
    for (int c = 0; c < 4; ++c) {
      const auto corner = [&](int row, int column) HWY_ATTR {
        const F alpha = alphas[2 * row + column];
        return c == 3 ? alpha : patches.sample(at, row, column, c) * alpha;
      };
      hn::Store(interpolate(found, at, corner), df, &blends[c][at]);
    }
  }
  write_strip<4>(strip, [&](std::ptrdiff_t at) HWY_ATTR {
    const F alpha = hn::Load(df, &blends[3][at]);
    const auto is_none = unorm(hn::Abs(alpha)) < splat(std::numeric_limits<float>::min());
    const F reciprocal = hn::IfThenZeroElse(is_none, splat(1.0F) / alpha);
    I pixels = nearest(alpha);
#pragma GCC unroll 4
    for (int c = 2; c >= 0; --c) {
      const I code = nearest_code(hn::Load(df, &blends[c][at]) * reciprocal, splat(255.0F), splat(1.0F));
      pixels = hn::ShiftLeft<8>(pixels) | (code & splat(0xFF));
    }
    return pixels;
  });
}

WarpLoop warp_loop(WarpFilter filter, int pixel_bytes) {
  constexpr std::array takes{take_nearest<1>, take_nearest<2>, take_nearest<3>, take_nearest<4>};
  constexpr std::array blends{blend_linearly<1>, blend_linearly<2>, blend_linearly<3>, blend_linearly<4>};
  if (filter == WarpFilter::linear_by_alpha) return blend_by_alpha;
  return (filter == WarpFilter::nearest ? takes : blends).at(pixel_bytes - 1);
}

#endif

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(warp_loop);

WarpLoop warp_loop(WarpFilter filter, int pixel_bytes) {
  return HWY_DYNAMIC_DISPATCH(warp_loop)(filter, pixel_bytes);
}

}  // namespace pf::cpu
#endif
