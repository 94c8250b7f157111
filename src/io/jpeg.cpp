// JPEG, through libjpeg-turbo.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "base/formats.hpp"
#include "base/strings.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"
#include "io/jpeg_metadata.hpp"
#include "io/jpeg_scans.hpp"
#include "io/jpeg_session.hpp"
#include "io/xmp.hpp"

namespace pf::io {
namespace {

constexpr int default_quality = 95;
/// Below this quality, chroma is stored at half the width and height.
constexpr int full_chroma_quality = 90;
/// Each costs a pass over the picture, for as few as a dozen bytes. Encoders write about ten.
constexpr std::uint64_t max_scans = 100;
/// The tallest row of blocks that is usual, so that libjpeg needs no buffer of its own.
constexpr int rows_at_once = 16;
/// Upsampling treats the sides of a cropped picture as its edges, which changes the pixels near them.
constexpr int crop_margin = 16;

/// Adobe's programs, and all that copy their marker, store 255 for no ink.
void cmyk_to_rgb(const JSAMPLE* inks, std::size_t pixels, bool is_adobe, JSAMPLE* rgb) {
  const int invert = is_adobe ? 0 : 255;
  for (std::size_t x = 0; x < pixels; ++x) {
    for (std::size_t c = 0; c < 3; ++c) {
      rgb[3 * x + c] = ((inks[4 * x + c] ^ invert) * (inks[4 * x + 3] ^ invert) + 127) / 255;
    }
  }
}

/// Makes the image of the inks, which are then counted from 0.
void use_inks(Decoded& decoded, bool is_adobe) {
  const std::span inks(static_cast<JSAMPLE*>(decoded.inks.data()), decoded.inks.bytes());
  cmyk_to_rgb(inks.data(), inks.size() / 4, is_adobe, static_cast<JSAMPLE*>(decoded.image.data()));
  for (JSAMPLE& ink : inks) ink ^= is_adobe ? 255 : 0;
}

int shrink_factor(const Shape& stored, int shrink_to) {
  int factor = 1;
  while (shrink_to > 0 && factor < 8 && std::max(stored.width, stored.height) / (2 * factor) >= shrink_to) {
    factor *= 2;
  }
  return factor;
}

exif::Resolution resolution_of(const jpeg_decompress_struct& jpeg, Decoded& decoded) {
  if (jpeg.density_unit == 1 || jpeg.density_unit == 2) {
    const double per_inch = jpeg.density_unit == 1 ? 1 : 2.54;
    return {per_inch * jpeg.X_density, per_inch * jpeg.Y_density};
  }
  check_square(jpeg.X_density, jpeg.Y_density, decoded.unread);
  try {
    return decoded.metadata.exif.empty() ? exif::Resolution{} : exif::resolution(decoded.metadata.exif);
  } catch (const Error&) {
    return {};  // `load` notes the damage.
  }
}

/// Reads on to that row. `inks` has room for `rows_at_once` rows of a CMYK file, or else is empty.
void read_rows(jpeg_decompress_struct& jpeg, JDIMENSION end, const View& view, std::vector<JSAMPLE>& inks) {
  while (jpeg.output_scanline < end) {
    JSAMPLE* first = static_cast<JSAMPLE*>(view.data) + jpeg.output_scanline * view.pitch;
    const int wanted = std::min<int>(rows_at_once, end - jpeg.output_scanline);
    std::array<JSAMPROW, rows_at_once> rows{};
    for (int i = 0; i < wanted; ++i) {
      rows[i] = inks.empty() ? first + i * view.pitch : &inks[std::size_t{4} * view.width * i];
    }
    const std::size_t got = jpeg_read_scanlines(&jpeg, rows.data(), wanted);
    if (!inks.empty()) cmyk_to_rgb(inks.data(), got * view.width, jpeg.saw_Adobe_marker != 0, first);
  }
}

/// To be called within a trap. The blocks outside the box are still read, so no damage is hidden.
void read_box(jpeg_decompress_struct& jpeg, const Box& box, View view, std::vector<JSAMPLE>& inks) {
  JDIMENSION left = std::max(box.x - crop_margin, 0);
  JDIMENSION width = std::min(box.x + box.width + crop_margin, view.width) - left;
  jpeg_crop_scanline(&jpeg, &left, &width);
  view.data = static_cast<JSAMPLE*>(view.data) + std::size_t{left} * view.format.pixel_bytes();
  view.width = static_cast<int>(width);
  const auto skip_to = [&](JDIMENSION row) {
    if (row > jpeg.output_scanline) jpeg_skip_scanlines(&jpeg, row - jpeg.output_scanline);
  };
  skip_to(std::min(box.y, view.height - 1));
  read_rows(jpeg, box.y + box.height, view, inks);
  skip_to(view.height - 1);  // Skipping the last row too would pass over the rest of the file.
  read_rows(jpeg, view.height, view, inks);
}

/// Whether the scans have given every bit of every coefficient.
bool is_fully_refined(const jpeg_decompress_struct& jpeg) {
  if (jpeg.coef_bits == nullptr) return true;  // It is not progressive.
  return std::ranges::all_of(std::span(jpeg.coef_bits, jpeg.num_components), [](const auto& bits_left) {
    return std::ranges::count(bits_left, 0) == DCTSIZE2;
  });
}

/// Of a picture that has been decoded. An arithmetic decoder may read past its data, so only a marker shows
/// that such a scan is whole.
void check_scans(const jpeg::Reading& session, std::string_view picture) {
  const jpeg_decompress_struct& jpeg = session.jpeg;
  const auto are_whole = [&] { return jpeg.arith_code == 0 && jpeg::are_scans_whole(picture, jpeg); };
  const bool has_all_components =
      std::ranges::none_of(std::span(jpeg.comp_info, jpeg.num_components),
                           [](const auto& each) { return each.quant_table == nullptr; });
  if (session.has_met_end) {
    if (!has_all_components || !is_fully_refined(jpeg) || !are_whole()) throw CutShort();
  } else if (!has_all_components) {
    fail(Error::Kind::file, "bad JPEG: a component is in no scan");
  } else if (session.has_strays && !are_whole()) {
    fail(Error::Kind::file, "bad JPEG: a scan is damaged, and ends before its data do");
  }
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  jpeg::Reading session(bytes, decoding);
  jpeg_decompress_struct& jpeg = session.jpeg;
  const Shape stored = session.shape;
  ByteSource source(bytes);
  const jpeg::Layout layout = jpeg::read_layout(source);
  if (layout.scans > max_scans) {
    fail(Error::Kind::file, "{} scans are over the limit of {} for a JPEG; jpegtran merges them without loss",
         with_commas(layout.scans), max_scans);
  }
  // Without an end marker, libjpeg would run on into the next picture.
  jpeg.src->bytes_in_buffer -= std::min(bytes.size() - layout.picture_bytes, jpeg.src->bytes_in_buffer);
  // It keeps every coefficient until the last scan, however much the picture shrinks.
  if (session.has_several_scans && decoding.reserve) decoding.reserve(session.blocks() * sizeof(JBLOCK));

  const int factor = shrink_factor(stored, decoding.options.shrink_to);
  jpeg.scale_num = 1;
  jpeg.scale_denom = factor;
  session.trap.run([&] { jpeg_calc_output_dimensions(&jpeg); });
  Image image = decoding.allocate(
      {static_cast<int>(jpeg.output_width), static_cast<int>(jpeg.output_height), stored.format});
  const bool is_cmyk = jpeg.out_color_space == JCS_CMYK, keeps_inks = is_cmyk && decoding.takes_inks;
  std::vector<JSAMPLE> inks(is_cmyk && !keeps_inks ? 4 * rows_at_once * image.width() : 0);
  // Metadata behind the scan could turn the picture in another way than the header says.
  const bool is_plain = !session.has_several_scans && layout.ends_with_scan && factor == 1;
  Decoded decoded{.image = image, .is_deferred = decoding.defers && is_plain && !keeps_inks};
  if (keeps_inks)
    decoded.inks = decoding.allocate({image.width(), image.height(), Format::of_channels(4, SampleType::u8)});
  if (!decoded.is_deferred) {
    // libjpeg-turbo loses its place when it skips rows of taller blocks whose chroma it interpolates.
    const bool crops = decoding.needed && is_plain && jpeg.max_v_samp_factor <= 2;
    const Box box = crops ? *decoding.needed : Box{0, 0, image.width(), image.height()};
    const View view = (keeps_inks ? decoded.inks : image).view().resolved();
    session.trap.run([&] {
      jpeg_start_decompress(&jpeg);
      read_box(jpeg, box, view, inks);
      while (jpeg_input_complete(&jpeg) == 0) jpeg_consume_input(&jpeg);
    });
    check_scans(session, bytes.substr(0, layout.picture_bytes));
  }

  if (keeps_inks) use_inks(decoded, jpeg.saw_Adobe_marker != 0);
  if (is_cmyk) decoded.unread.add("CMYK inks");
  jpeg::read_metadata(bytes, layout, decoded, decoding);
  const auto [dpi_x, dpi_y] = resolution_of(jpeg, decoded);
  decoded.metadata.dpi_x = dpi_x / factor;
  decoded.metadata.dpi_y = dpi_y / factor;
  return decoded;
}

std::size_t length(ByteSource& source) { return jpeg::read_layout(source).bytes; }

Format stored_format(const Shape& shape, const NoteHandler& note) {
  if (shape.width > JPEG_MAX_DIMENSION || shape.height > JPEG_MAX_DIMENSION) {
    fail(Error::Kind::file, "a side of a JPEG has at most {} pixels, and this is {}x{}; write .png",
         with_commas(JPEG_MAX_DIMENSION), shape.width, shape.height);
  }
  return without_alpha(in_eight_bits(picture_format(shape, "JPEG", note), "JPEG", note), shape, "JPEG", note);
}

/// To be called within a trap.
void configure(jpeg_compress_struct& jpeg, const ConstView& view, const Encoding& encoding) {
  jpeg.image_width = view.width;
  jpeg.image_height = view.height;
  jpeg.input_components = view.format.channels();
  jpeg.in_color_space = jpeg.input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);

  const int quality = encoding.quality == 0 ? default_quality : encoding.quality;
  jpeg_set_quality(&jpeg, quality, TRUE);
  if (quality >= full_chroma_quality) jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  if (encoding.compression == "optimized") jpeg.optimize_coding = TRUE;
  if (encoding.compression == "progressive") jpeg_simple_progression(&jpeg);

  const long dpi_x = std::lround(encoding.metadata.dpi_x);
  const long dpi_y = std::lround(encoding.metadata.dpi_y);
  if (std::min(dpi_x, dpi_y) > 0 && std::max(dpi_x, dpi_y) <= UINT16_MAX) {
    jpeg.density_unit = 1;
    jpeg.X_density = dpi_x;
    jpeg.Y_density = dpi_y;
  }
}

void encode(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  const auto octets = [](const std::string& bytes) { return reinterpret_cast<const JOCTET*>(bytes.data()); };
  const Metadata& metadata = encoding.metadata;
  const std::vector<jpeg::NewSegment> segments = jpeg::segments_for(encoding);
  jpeg::Session<jpeg_compress_struct> session("cannot encode JPEG");
  jpeg_compress_struct& jpeg = session.jpeg;
  session.trap.run([&] {
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    configure(jpeg, view, encoding);
    jpeg_start_compress(&jpeg, TRUE);
    for (const auto& [marker, body] : segments) jpeg_write_marker(&jpeg, marker, octets(body), body.size());
    if (!metadata.icc.empty()) jpeg_write_icc_profile(&jpeg, octets(metadata.icc), metadata.icc.size());
    for (int y = 0; y < view.height; ++y) {
      auto* row = const_cast<JSAMPLE*>(static_cast<const JSAMPLE*>(view.data)) + y * view.pitch;
      jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
  });
}

}  // namespace

Codec jpeg_codec() {
  return {.name = "JPEG",
          .extensions = {".jpg", ".jpeg"},
          .magics = {jpeg::magic},
          .decode = decode,
          .length = length,
          .stored_format = stored_format,
          .encode = encode,
          .compressions = {"baseline", "optimized", "progressive"},
          .has_quality = true,
          .holds_icc = true,
          .holds_resolution = true,
          .max_exif_bytes = jpeg::max_segment_bytes - exif::prefix.size(),
          .max_xmp_bytes = jpeg::max_segment_bytes - xmp::prefix.size(),
          .max_iptc_bytes = UINT32_MAX};
}

}  // namespace pf::io
