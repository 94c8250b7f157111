// The samples of PBM, PGM, PPM, PAM and PFM files.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "io/binary.hpp"
#include "io/codec.hpp"
#include "io/pnm_header.hpp"

namespace pf::io {
namespace {

static_assert(std::endian::native == std::endian::little);

std::size_t count_samples(const Shape& shape) { return dense_bytes(shape) / sample_bytes(shape.format); }

/// In a binary form.
std::size_t row_bytes(const PnmHeader& header) {
  const std::size_t width = header.shape.width;
  return header.is_bitmap() ? ceil_div(width, 8) : width * header.shape.format.pixel_bytes();
}

/// Throws unless the samples can be in `rest`, which is the end of `file`. Exact for a binary form.
std::size_t least_bytes(const PnmHeader& header, std::string_view rest, std::string_view file) {
  validate(header.shape);
  const std::size_t samples = count_samples(header.shape);
  const std::size_t least = !header.is_plain()   ? row_bytes(header) * header.shape.height
                            : header.is_bitmap() ? samples
                                                 : 2 * samples - 1;
  check_file_holds(file.size(), file.size() - rest.size() + least, header.shape);
  return least;
}

/// Fills the image with `next()`, scaled from the maxval to full range.
template <class Sample>
void fill_scaled(const PnmHeader& header, Image& image, auto next) {
  std::vector<Sample> scaled(header.maxval + 1);
  for (std::uint32_t code = 0; code <= header.maxval; ++code) {
    scaled[code] = rescaled(code, header.maxval, std::numeric_limits<Sample>::max());
  }
  if (header.is_bitmap()) std::swap(scaled.front(), scaled.back());
  std::generate_n(static_cast<Sample*>(image.data()), count_samples(header.shape), [&] {
    const std::uint32_t code = next();
    if (code > header.maxval)
      fail(Error::Kind::file, "a sample is {}, over the maxval of {}", code, header.maxval);
    return scaled[code];
  });
}

void read_plain(const PnmHeader& header, std::string_view& rest, Image& image) {
  const auto next = [&] { return take_plain_sample(rest, header); };
  header.maxval > 255 ? fill_scaled<std::uint16_t>(header, image, next)
                      : fill_scaled<std::uint8_t>(header, image, next);
}

void read_bits(const PnmHeader& header, const std::uint8_t* bytes, Image& image) {
  auto* out = static_cast<std::uint8_t*>(image.data());
  for (int y = 0; y < header.shape.height; ++y, bytes += row_bytes(header)) {
    for (int x = 0; x < header.shape.width; ++x) *out++ = (bytes[x / 8] << x % 8 & 0x80) != 0 ? 0 : 255;
  }
}

/// Rows run upwards.
void read_floats(const PnmHeader& header, const std::uint8_t* bytes, Image& image) {
  const std::size_t row = row_bytes(header);
  auto* out = static_cast<std::uint8_t*>(image.data());
  for (int y = header.shape.height - 1; y >= 0; --y, bytes += row) std::memcpy(out + y * row, bytes, row);
  if (header.scale < 0) return;
  for (std::size_t at = 0, end = image.bytes(); at < end; at += 4) std::reverse(out + at, out + at + 4);
}

void read_binary(const PnmHeader& header, const std::uint8_t* bytes, Image& image) {
  if (header.is_bitmap()) return read_bits(header, bytes, image);
  if (header.is_float()) return read_floats(header, bytes, image);
  if (header.maxval == 255) return void(std::memcpy(image.data(), bytes, image.bytes()));
  if (header.maxval < 255) return fill_scaled<std::uint8_t>(header, image, [&] { return *bytes++; });
  fill_scaled<std::uint16_t>(header, image, [&] {
    bytes += 2;
    return bytes[-2] << 8U | bytes[-1];
  });
}

/// Passes over the images that follow the first, each of which has to be whole, and counts them.
std::uint64_t skip_images(std::string_view& rest, std::string_view file) {
  for (std::uint64_t images = 0;; ++images) {
    skip_pnm_blanks(rest);
    if (rest != "P" && !starts_like_pnm(rest)) return images;
    const PnmHeader header = take_pnm_header(rest);
    const std::size_t least = least_bytes(header, rest, file);
    if (header.is_plain()) {
      for (std::size_t left = count_samples(header.shape); left > 0; --left) take_plain_sample(rest, header);
    } else {
      rest.remove_prefix(least);
    }
  }
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  std::string_view rest = bytes;
  const PnmHeader header = take_pnm_header(rest);
  decoding.check_size(header.shape.width, header.shape.height);
  const std::size_t least = least_bytes(header, rest, bytes);
  Image image = decoding.allocate(header.shape);
  if (header.is_plain()) {
    read_plain(header, rest, image);
  } else {
    read_binary(header, reinterpret_cast<const std::uint8_t*>(rest.data()), image);
    rest.remove_prefix(least);
  }

  const std::uint64_t further = skip_images(rest, bytes);
  if (std::abs(header.scale) != 1) {
    decoding.note(fmt::format("its scale of {} is not applied to the samples", std::abs(header.scale)));
  }
  if (!rest.empty())
    decoding.note(fmt::format("{} bytes after the image are ignored", with_commas(rest.size())));
  return {.image = image, .pages = 1 + further};
}

Format pam_format(const Shape& shape, const NoteHandler& note) { return picture_format(shape, "PAM", note); }

Format pnm_format(const Shape& shape, const NoteHandler& note) {
  return without_alpha(picture_format(shape, "PNM", note), "PNM", note);
}

Format ppm_format(const Shape& shape, const NoteHandler& note) {
  return {.type = without_alpha(picture_format(shape, "PPM", note), "PPM", note).type};
}

Format grey_format(const Shape& shape, std::string_view codec, const NoteHandler& note) {
  if (shape.format.channels() > 2) {
    fail(Error::Kind::file, "{} has no colour; add gray to the pipeline, or write .ppm", codec);
  }
  return without_alpha(picture_format(shape, codec, note), codec, note);
}

Format pgm_format(const Shape& shape, const NoteHandler& note) { return grey_format(shape, "PGM", note); }

Format pbm_format(const Shape& shape, const NoteHandler& note) {
  grey_format(shape, "PBM", note);
  note("PBM has 1 bit a pixel, so grey becomes the nearer of black and white; .pgm keeps it");
  return Format::gray8;
}

Format pfm_format(const Shape& shape, const NoteHandler& note) {
  const Format format = picture_format(shape, "PFM", [](const std::string&) {});  // Floats lose nothing here.
  return {.type = SampleType::f32, .order = without_alpha(format, "PFM", note).order};
}

void put_codes(const ConstView& view, std::FILE* file) {
  std::string row;
  for (int y = 0; y < view.height; ++y) {
    row = row_of(view, y);
    if (view.format.type == SampleType::u16) {
      for (std::size_t at = 0; at < row.size(); at += 2) std::swap(row[at], row[at + 1]);
    }
    put_bytes(file, row);
  }
}

void encode_pnm(const ConstView& view, const Encoding& /*encoding*/, std::FILE* file) {
  put_bytes(file, fmt::format("P{}\n{} {}\n{}\n", view.format.channels() == 1 ? 5 : 6, view.width,
                              view.height, full_scale(view.format, 0)));
  put_codes(view, file);
}

void encode_pam(const ConstView& view, const Encoding& /*encoding*/, std::FILE* file) {
  constexpr std::array types{"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
  const int channels = view.format.channels();
  put_bytes(file,
            fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE {}\nENDHDR\n", view.width,
                        view.height, channels, full_scale(view.format, 0), types.at(channels - 1)));
  put_codes(view, file);
}

void encode_pbm(const ConstView& view, const Encoding& /*encoding*/, std::FILE* file) {
  put_bytes(file, fmt::format("P4\n{} {}\n", view.width, view.height));
  for (int y = 0; y < view.height; ++y) {
    const std::string_view greys = row_of(view, y);
    std::string bits(ceil_div(view.width, 8), '\0');
    for (int x = 0; x < view.width; ++x) {
      if (static_cast<std::uint8_t>(greys[x]) < 128) bits[x / 8] |= 0x80 >> x % 8;
    }
    put_bytes(file, bits);
  }
}

void encode_pfm(const ConstView& view, const Encoding& /*encoding*/, std::FILE* file) {
  put_bytes(file, fmt::format("P{}\n{} {}\n-1.0\n", view.format.channels() == 1 ? 'f' : 'F', view.width,
                              view.height));
  for (int y = view.height - 1; y >= 0; --y) put_bytes(file, row_of(view, y));
}

Codec told_from_text(Codec codec) {
  codec.takes_text = starts_like_pnm;
  return codec;
}

}  // namespace

Codec pnm_codec() {
  return told_from_text(
      {"PNM", {".pnm"}, {"P1", "P2", "P3", "P4", "P5", "P6"}, decode, pnm_format, encode_pnm});
}
Codec pbm_codec() { return {"PBM", {".pbm"}, {}, decode, pbm_format, encode_pbm}; }
Codec pgm_codec() { return {"PGM", {".pgm"}, {}, decode, pgm_format, encode_pnm}; }
Codec ppm_codec() { return {"PPM", {".ppm"}, {}, decode, ppm_format, encode_pnm}; }
Codec pam_codec() { return told_from_text({"PAM", {".pam"}, {"P7"}, decode, pam_format, encode_pam}); }
Codec pfm_codec() { return told_from_text({"PFM", {".pfm"}, {"Pf", "PF"}, decode, pfm_format, encode_pfm}); }

}  // namespace pf::io
