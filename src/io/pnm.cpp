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
void check_holds(const PnmHeader& header, std::string_view rest, std::string_view file) {
  validate(header.shape);
  const std::size_t samples = count_samples(header.shape);
  const std::size_t least = !header.is_plain()   ? row_bytes(header) * header.shape.height
                            : header.is_bitmap() ? samples
                                                 : 2 * samples - 1;
  check_file_holds(file.size(), file.size() - rest.size() + least, header.shape);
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

/// Where the samples of a plain form end that start at `at`, with the blanks and comments behind them.
std::size_t end_of_plain(const PnmHeader& header, ByteSource& source, std::size_t at) {
  bool is_in_comment = false, is_in_number = false;
  for (std::size_t left = count_samples(header.shape); source.has(at + 1); ++at) {
    const char c = source.bytes()[at];
    is_in_comment = c == '#' || (is_in_comment && c != '\n' && c != '\r');
    const bool is_figure = !is_in_comment && static_cast<std::uint8_t>(c) > ' ';
    // Bits need no space between them.
    if (is_figure && (header.is_bitmap() || !is_in_number) && left-- == 0) break;
    is_in_number = is_figure;
  }
  return at;
}

std::size_t length(ByteSource& source) {
  std::size_t at = 0;
  const PnmHeader header = source.parse([&](std::string_view file) {
    std::string_view rest = file;
    PnmHeader taken = take_pnm_header(rest);
    if (rest.empty()) throw CutShort();  // Or the header's last line may not have ended.
    at = file.size() - rest.size();
    return taken;
  });
  validate(header.shape);
  const std::size_t end =
      header.is_plain() ? end_of_plain(header, source, at) : at + row_bytes(header) * header.shape.height;
  source.has(end);
  check_holds(header, source.bytes().substr(at), source.bytes());
  return end;
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  std::string_view rest = bytes;
  const PnmHeader header = take_pnm_header(rest);
  decoding.check_size(header.shape.width, header.shape.height);
  check_holds(header, rest, bytes);
  Image image = decoding.allocate(header.shape);
  ByteSource source(bytes);
  const std::size_t header_bytes = bytes.size() - rest.size();
  const std::size_t text_bytes =
      header.is_plain() ? end_of_plain(header, source, header_bytes) : header_bytes;
  header.is_plain() ? read_plain(header, rest, image)
                    : read_binary(header, reinterpret_cast<const std::uint8_t*>(rest.data()), image);

  Decoded decoded{.image = image,
                  .extras = {.comments = pnm_comments(bytes.substr(0, text_bytes))},
                  .extension = header.is_bitmap()                    ? ".pbm"
                               : header.shape.format.channels() == 1 ? ".pgm"
                                                                     : ".ppm"};
  if (std::abs(header.scale) != 1) {
    decoding.note(fmt::format("its scale of {} is not applied to the samples", std::abs(header.scale)));
    decoded.unread.add(fmt::format("its scale of {}", std::abs(header.scale)));
  }
  if (!header.tuple_type.empty()) decoded.unread.add(fmt::format("its TUPLTYPE {}", header.tuple_type));
  return decoded;
}

Format pam_format(const Shape& shape, const NoteHandler& note) { return picture_format(shape, "PAM", note); }

Format pnm_format(const Shape& shape, const NoteHandler& note) {
  return without_alpha(picture_format(shape, "PNM", note), shape, "PNM", note);
}

Format ppm_format(const Shape& shape, const NoteHandler& note) {
  return {.type = without_alpha(picture_format(shape, "PPM", note), shape, "PPM", note).type};
}

Format grey_format(const Shape& shape, std::string_view codec, const NoteHandler& note) {
  if (shape.format.channels() > 2) {
    fail(Error::Kind::file, "{} has no colour; add gray to the pipeline, or write .ppm", codec);
  }
  return without_alpha(picture_format(shape, codec, note), shape, codec, note);
}

Format pgm_format(const Shape& shape, const NoteHandler& note) { return grey_format(shape, "PGM", note); }

Format pbm_format(const Shape& shape, const NoteHandler& note) {
  grey_format(shape, "PBM", note);
  note("PBM has 1 bit a pixel, so grey becomes the nearer of black and white; .pgm keeps it");
  return Format::gray8;
}

Format pfm_format(const Shape& shape, const NoteHandler& note) {
  const Format format = picture_format(shape, "PFM", [](const std::string&) {});  // Floats lose nothing here.
  return {.type = SampleType::f32, .order = without_alpha(format, shape, "PFM", note).order};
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

/// The magic and the comments.
std::string first_lines(char form, const Encoding& encoding) {
  std::string lines = fmt::format("P{}\n", form);
  for (const std::string& comment : encoding.extras.comments) lines += fmt::format("#{}\n", comment);
  return lines;
}

void encode_pnm(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  put_bytes(file, fmt::format("{}{} {}\n{}\n", first_lines(view.format.channels() == 1 ? '5' : '6', encoding),
                              view.width, view.height, full_scale(view.format, 0)));
  put_codes(view, file);
}

void encode_pam(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  constexpr std::array types{"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
  const int channels = view.format.channels();
  put_bytes(file, fmt::format("{}WIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE {}\nENDHDR\n",
                              first_lines('7', encoding), view.width, view.height, channels,
                              full_scale(view.format, 0), types.at(channels - 1)));
  put_codes(view, file);
}

void encode_pbm(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  put_bytes(file, fmt::format("{}{} {}\n", first_lines('4', encoding), view.width, view.height));
  for (int y = 0; y < view.height; ++y) {
    const std::string_view greys = row_of(view, y);
    std::string bits(ceil_div(view.width, 8), '\0');
    for (int x = 0; x < view.width; ++x) {
      if (static_cast<std::uint8_t>(greys[x]) < 128) bits[x / 8] |= 0x80 >> x % 8;
    }
    put_bytes(file, bits);
  }
}

void encode_pfm(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  put_bytes(file,
            fmt::format("{}{} {}\n-1.0\n", first_lines(view.format.channels() == 1 ? 'f' : 'F', encoding),
                        view.width, view.height));
  for (int y = view.height - 1; y >= 0; --y) put_bytes(file, row_of(view, y));
}

Codec codec_of(std::string_view name, std::string_view extension, std::vector<std::string_view> magics,
               decltype(Codec::stored_format) stored_format, decltype(Codec::encode) encode) {
  return {.name = name,
          .extensions = {extension},
          .magics = std::move(magics),
          .decode = decode,
          .length = length,
          .stored_format = stored_format,
          .encode = encode,
          .holds_sequence = true,
          .notes_trailer = true,
          .takes_text = starts_like_pnm};
}

}  // namespace

Codec pnm_codec() {
  return codec_of("PNM", ".pnm", {"P1", "P2", "P3", "P4", "P5", "P6"}, pnm_format, encode_pnm);
}
Codec pbm_codec() { return codec_of("PBM", ".pbm", {}, pbm_format, encode_pbm); }
Codec pgm_codec() { return codec_of("PGM", ".pgm", {}, pgm_format, encode_pnm); }
Codec ppm_codec() { return codec_of("PPM", ".ppm", {}, ppm_format, encode_pnm); }
Codec pam_codec() { return codec_of("PAM", ".pam", {"P7"}, pam_format, encode_pam); }
Codec pfm_codec() { return codec_of("PFM", ".pfm", {"Pf", "PF"}, pfm_format, encode_pfm); }

}  // namespace pf::io
