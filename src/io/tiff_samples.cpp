// Makes pixels of the many kinds of sample that a TIFF may hold.
#include "io/tiff_samples.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "base/fail.hpp"
#include "base/formats.hpp"
#include "io/binary.hpp"
#include "io/palette.hpp"

namespace pf::io::tiff {
namespace {

using Color = Samples::Color;
/// The kept codes of a pixel whose colour is not plain.
using Words = std::array<std::uint32_t, 5>;

[[noreturn]] void refuse(std::string_view what) {
  fail(Error::Kind::file, "a TIFF of {} is not supported; save it as grey, RGB or CMYK in 8 or 16 bits",
       what);
}

SampleType type_of(int sample_format, int bits) {
  switch (sample_format) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
      if (bits >= 1 && bits <= 16) return bits <= 8 ? SampleType::u8 : SampleType::u16;
      if (bits == 32) return SampleType::u32;
      refuse(fmt::format("{}-bit integers", bits));
    case SAMPLEFORMAT_INT:
      if (bits == 8 || bits == 16) return bits == 8 ? SampleType::i8 : SampleType::i16;
      if (bits == 32 || bits == 64) return bits == 32 ? SampleType::i32 : SampleType::i64;
      refuse(fmt::format("{}-bit signed integers", bits));
    case SAMPLEFORMAT_IEEEFP:
      if (bits == 16 || bits == 32) return bits == 16 ? SampleType::f16 : SampleType::f32;
      if (bits == 64) return SampleType::f64;
      refuse(fmt::format("{}-bit floats", bits));
    default: refuse("complex numbers");
  }
}

/// The kind of colour, and how many samples it takes.
std::pair<Color, int> color_of(const Session& tiff, int per_pixel) {
  const int photometric = tiff.find<std::uint16_t>(TIFFTAG_PHOTOMETRIC).value_or(PHOTOMETRIC_MINISBLACK);
  switch (photometric) {
    case PHOTOMETRIC_MINISWHITE: return {Color::white_is_zero, 1};
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MASK: return {Color::plain, 1};
    case PHOTOMETRIC_RGB: return {Color::plain, 3};
    case PHOTOMETRIC_YCBCR: return {Color::plain, per_pixel == 1 ? 1 : 3};
    case PHOTOMETRIC_PALETTE: return {Color::palette, 1};
    case PHOTOMETRIC_SEPARATED:
      if (tiff.get<std::uint16_t>(TIFFTAG_INKSET) != INKSET_CMYK) refuse("inks other than CMYK");
      return {Color::cmyk, 4};
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB: refuse("Lab colour");
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV: refuse("LogLuv colour");
    case PHOTOMETRIC_CFA: refuse("a camera's raw samples");
    default: refuse(fmt::format("photometric interpretation {}", photometric));
  }
}

/// Plain colour keeps every sample, and has an alpha only if that is the one further sample. Other colour
/// keeps the first alpha alone.
Alpha keep_extras(const Session& tiff, Samples& samples, const Decoding& decoding) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  const int colors = static_cast<int>(samples.kept.size());
  const bool has_bands = samples.color == Color::plain && samples.per_pixel > colors + 1;
  for (int sample = std::max(colors, samples.per_pixel - count); sample < samples.per_pixel; ++sample) {
    const int kind = kinds[sample - (samples.per_pixel - count)];
    if (kind == EXTRASAMPLE_UNSPECIFIED) continue;
    if (has_bands) {
      decoding.note(
          fmt::format("its alpha is taken as data, like the rest of its {} channels", samples.per_pixel));
      samples.loses_alpha = true;
      break;
    }
    samples.kept.push_back(sample);
    return kind == EXTRASAMPLE_ASSOCALPHA ? Alpha::premultiplied : Alpha::straight;
  }
  if (samples.color != Color::plain || samples.per_pixel == colors) return Alpha::straight;
  for (int sample = colors; sample < samples.per_pixel; ++sample) samples.kept.push_back(sample);
  if (samples.per_pixel != 2 && samples.per_pixel != 4) return Alpha::straight;
  if (!samples.loses_alpha) decoding.note("the last channel is not marked as alpha, so it is taken as data");
  return Alpha::none;
}

/// A map has 16 bits an entry. Most hold only 8, in the high byte, the low byte or both.
void read_palette(const Session& tiff, Samples& samples) {
  const std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
    fail(Error::Kind::file, "bad TIFF: its palette is missing");
  for (int i = 0; i < 1 << samples.bits; ++i) samples.palette.push_back({red[i], green[i], blue[i]});

  for (const std::uint32_t step : {257, 256, 1}) {
    const auto is_byte = [&](std::uint32_t value) { return value % step == 0 && value / step < 256; };
    const auto are_bytes = [&](const auto& entry) { return std::ranges::all_of(entry, is_byte); };
    if (samples.bits > 8 || !std::ranges::all_of(samples.palette, are_bytes)) continue;
    for (auto& entry : samples.palette) {
      for (std::uint32_t& value : entry) value /= step;
    }
    return;
  }
  samples.format.type = SampleType::u16;
}

/// Sample number `index` of a row in which they follow each other from the high bits down.
std::uint32_t bit_field(const std::byte* row, std::size_t index, int bits) {
  const std::size_t begin = index * bits, end = begin + bits;
  std::uint32_t window = 0;
  for (std::size_t byte = begin / 8; 8 * byte < end; ++byte)
    window = window << 8U | std::to_integer<std::uint32_t>(row[byte]);
  return window >> (-end % 8) & ((1U << bits) - 1);
}

template <class T>
T load(const std::byte* row, std::size_t index) {
  T value;
  std::memcpy(&value, row + index * sizeof value, sizeof value);
  return value;
}

template <class T>
void store(std::span<const Words> pixels, int channels, std::byte* row) {
  T* const out = reinterpret_cast<T*>(row);
  for (int c = 0; c < channels; ++c) {
    for (std::size_t x = 0; x < pixels.size(); ++x) out[x * channels + c] = static_cast<T>(pixels[x][c]);
  }
}

/// Turns any kind of colour into grey or RGB, in the codes of the format.
void resolve_color(const Samples& samples, std::span<Words> pixels) {
  const std::size_t words = samples.kept.size();
  for (std::size_t word = samples.color == Color::palette ? 1 : 0; !samples.levels.empty() && word < words;
       ++word) {
    for (Words& pixel : pixels) pixel[word] = samples.levels[pixel[word]];
  }

  // Inks that were multiplied by alpha reach only as far as it does.
  const bool premultiplied = samples.format.alpha == Alpha::premultiplied;
  const std::uint32_t full = full_scale(samples.format, 0);
  const auto white = [&](const Words& pixel) { return premultiplied ? pixel[words - 1] : full; };
  const auto light = [&](const Words& pixel, int ink) {
    return white(pixel) - std::min(pixel[ink], white(pixel));
  };
  switch (samples.color) {
    case Color::plain: break;
    case Color::white_is_zero:
      for (Words& pixel : pixels) pixel[0] = light(pixel, 0);
      break;
    case Color::palette:
      for (Words& pixel : pixels) {
        const auto [red, green, blue] = samples.palette[pixel[0]];
        pixel = {red, green, blue, pixel[1]};
      }
      break;
    case Color::cmyk:
      for (Words& pixel : pixels) {
        for (int c = 0; c < 3; ++c)
          pixel[c] = rescaled(light(pixel, c), std::max(white(pixel), 1U), light(pixel, 3));
        pixel[3] = pixel[4];
      }
  }
}

/// Calls `visit` with a function that gives a row's code by its index.
void with_codes(int bits, const auto& visit) {
  switch (bits) {
    case 1:
      return visit(
          [](auto row, auto index) { return load<std::uint8_t>(row, index / 8) >> (7 - index % 8) & 1U; });
    case 8: return visit(load<std::uint8_t>);
    case 16: return visit(load<std::uint16_t>);
    default: return visit([&](auto row, auto index) { return bit_field(row, index, bits); });
  }
}

/// One channel of plain pixels, from the samples `first`, `first + step` and so on of a row.
template <class T>
void copy_channel(const Samples& samples, const std::byte* row, std::size_t first, std::size_t step,
                  std::size_t width, std::byte* to) {
  T* const out = reinterpret_cast<T*>(to);
  const std::size_t channels = samples.kept.size();
  if (samples.bits == 8 * sizeof(T)) {
    for (std::size_t x = 0; x < width; ++x) out[x * channels] = load<T>(row, first + x * step);
    return;
  }
  with_codes(samples.bits, [&](const auto& code_at) {
    for (std::size_t x = 0; x < width; ++x) {
      const std::uint32_t code = code_at(row, first + x * step);
      out[x * channels] = static_cast<T>(samples.levels.empty() ? code : samples.levels[code]);
    }
  });
}

/// Makes the samples indices, if the caller wants those and they are all that a pixel has.
void offer_indices(const Session& tiff, Samples& samples, const Decoding& decoding) {
  const auto side = [&](std::uint32_t tag) {
    return static_cast<int>(std::min<std::uint32_t>(tiff.get<std::uint32_t>(tag), max_side));
  };
  if (samples.bits > 8 || samples.per_pixel > 1) return;
  // A deeper palette is rounded to bytes, which is only done on request.
  const bool is_deep = samples.format.type == SampleType::u16;
  if (is_deep ? !decoding.options.indices
              : !decoding.takes_indices(side(TIFFTAG_IMAGEWIDTH), side(TIFFTAG_IMAGELENGTH), false))
    return;
  for (const auto& color : samples.palette) {
    for (const std::uint32_t value : color)
      samples.index_palette += static_cast<char>(is_deep ? rescaled(value, UINT16_MAX, UINT8_MAX) : value);
    samples.index_palette += '\xFF';
  }
  samples.color = Color::plain;
  samples.format = index_format;
}

}  // namespace

Samples samples_of(const Session& tiff, const Decoding& decoding, Losses& unread) {
  const int sample_format = tiff.get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  Samples samples{.bits = tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                  .per_pixel = tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)};
  const auto [color, colors] = color_of(tiff, samples.per_pixel);
  samples.color = color;
  samples.format.type = type_of(sample_format, samples.bits);
  if (samples.per_pixel < colors) {
    fail(Error::Kind::file, "bad TIFF: its colour takes {} samples a pixel, and it has {}", colors,
         samples.per_pixel);
  }
  if (samples.per_pixel > max_channels)
    fail(Error::Kind::file, "it has {} samples a pixel, and {} is the most", samples.per_pixel, max_channels);
  if (color != Color::plain && !holds_codes(samples.format))
    refuse("float, signed or 32-bit samples for CMYK, a palette or white-is-zero");

  samples.kept.resize(colors);
  std::iota(samples.kept.begin(), samples.kept.end(), 0);
  const Alpha alpha = keep_extras(tiff, samples, decoding);
  const int words = static_cast<int>(samples.kept.size());
  const bool becomes_rgb = color == Color::palette || color == Color::cmyk;
  samples.format = standard_format(becomes_rgb ? words - colors + 3 : words, samples.format.type);
  samples.format.alpha = alpha;
  if (color == Color::palette) {
    read_palette(tiff, samples);
    offer_indices(tiff, samples, decoding);
  }
  if (holds_codes(samples.format) && samples.bits != 8 * sample_bytes(samples.format)) {
    const std::uint32_t top = (1U << samples.bits) - 1, full = full_scale(samples.format, 0);
    for (std::uint32_t code = 0; code <= top; ++code) samples.levels.push_back(rescaled(code, top, full));
  }

  if (words < samples.per_pixel) {
    decoding.note(
        fmt::format("of {} samples a pixel, only {} are read: colour and alpha", samples.per_pixel, words));
    unread.add(counted(samples.per_pixel - words, "further band"));
  }
  if (samples.loses_alpha) unread.add("the mark on its alpha");
  if (color == Color::cmyk) unread.add("CMYK inks");
  return samples;
}

bool Samples::are_pixels() const {
  return color == Color::plain && bits == 8 * sample_bytes(format) && std::ssize(kept) == per_pixel;
}

void Samples::convert(const std::byte* from, std::size_t plane_stride, std::size_t width,
                      std::byte* to) const {
  const std::size_t step = plane_stride != 0 ? 1 : per_pixel;
  const auto first_of = [&](int channel) { return plane_stride != 0 ? 0 : kept[channel]; };
  const std::ptrdiff_t size = sample_bytes(format);
  if (color == Color::plain) {
    constexpr std::array loops{copy_channel<std::uint8_t>, copy_channel<std::uint16_t>,
                               copy_channel<std::uint32_t>, copy_channel<std::uint64_t>};
    const auto copy = loops.at(std::countr_zero(static_cast<unsigned>(size)));
    for (int c = 0; c < std::ssize(kept); ++c)
      copy(*this, from + c * plane_stride, first_of(c), step, width, to + c * size);
    return;
  }
  std::array<Words, 128> piece{};
  for (std::size_t x = 0; x < width; x += piece.size()) {
    const std::span pixels(piece.data(), std::min(piece.size(), width - x));
    with_codes(bits, [&](const auto& code_at) {
      for (int word = 0; word < std::ssize(kept); ++word) {
        for (std::size_t i = 0; i < pixels.size(); ++i)
          pixels[i][word] = code_at(from + word * plane_stride, first_of(word) + (x + i) * step);
      }
    });
    resolve_color(*this, pixels);
    (size == 1 ? store<std::uint8_t> : store<std::uint16_t>)(pixels, format.channels(),
                                                             to + x * format.pixel_bytes());
  }
}

}  // namespace pf::io::tiff
