// JPEG, through libjpeg-turbo.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>  // Before jpeglib.h, which needs FILE and does not include it.
#include <span>
#include <vector>

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "base/formats.hpp"
#include "base/strings.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"
#include "io/jpeg_segments.hpp"
#include "io/trap.hpp"

namespace pf::io {
namespace {

constexpr int default_quality = 95;
/// Below this quality, chroma is stored at half the width and height.
constexpr int full_chroma_quality = 90;
/// Each costs a pass over the picture, for as few as a dozen bytes. Encoders write about ten.
constexpr std::uint64_t max_scans = 100;
/// The tallest row of blocks that is usual, so that libjpeg needs no buffer of its own.
constexpr int rows_at_once = 16;
constexpr std::size_t max_segment_bytes = 65533, max_padding_bytes = 64;

[[noreturn]] void on_error(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> cause{};
  jpeg->err->format_message(jpeg, cause.data());
  Trap& trap = *static_cast<Trap*>(jpeg->client_data);
  if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) trap.spring("out of host memory", Error::Kind::memory);
  trap.spring(jpeg->err->msg_code == JWRN_JPEG_EOF ? "the file is cut short" : cause.data());
}

/// Whether the stray bytes that libjpeg has just passed are a few zeros before the last marker, as cameras
/// leave. Others are what remains of a scan that damage has ended early.
bool is_padding(const jpeg_decompress_struct& jpeg) {
  const unsigned stray = jpeg.err->msg_parm.i[0];
  const JOCTET* marker = jpeg.src->next_input_byte;
  return jpeg.err->msg_parm.i[1] == JPEG_EOI && stray <= max_padding_bytes &&
         std::all_of(marker - stray, marker, [](JOCTET byte) { return byte == 0; });
}

/// libjpeg only warns of damage, and makes up the missing pixels. Quirks of headers cost none.
void on_message(j_common_ptr jpeg, int level) {
  if (level >= 0) return;  // A trace.
  const int code = jpeg->err->msg_code;
  const auto* reading = jpeg->is_decompressor != 0 ? reinterpret_cast<j_decompress_ptr>(jpeg) : nullptr;
  const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
                        (code == JWRN_EXTRANEOUS_DATA && reading != nullptr &&
                         (reading->input_scan_number == 0 || is_padding(*reading)));
  if (!harmless) on_error(jpeg);
}

/// libjpeg's state for one file.
template <class State>
struct Session {
  explicit Session(std::string_view context) : trap(context) {
    jpeg.err = jpeg_std_error(&errors);
    jpeg.client_data = &trap;
    errors.error_exit = on_error;
    errors.emit_message = on_message;
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&jpeg)); }

  Trap trap;
  jpeg_error_mgr errors{};
  State jpeg{};
};

/// Adobe's programs, and all that copy their marker, store 255 for no ink.
void cmyk_to_rgb(const JSAMPLE* inks, std::size_t pixels, bool is_adobe, JSAMPLE* rgb) {
  const int invert = is_adobe ? 0 : 255;
  for (std::size_t x = 0; x < pixels; ++x) {
    for (std::size_t c = 0; c < 3; ++c) {
      rgb[3 * x + c] = ((inks[4 * x + c] ^ invert) * (inks[4 * x + 3] ^ invert) + 127) / 255;
    }
  }
}

void refuse_rare_forms(const JpegHeader& header) {
  const auto refuse = [](std::string_view form) {
    fail(Error::Kind::file, "{} is not read; convert it to PNG or TIFF", form);
  };
  if (header.process == 0) return;
  if (header.process == 0xF7) refuse("JPEG-LS");
  if (header.process % 4 == 3) refuse("lossless JPEG");
  if (header.process % 8 > 4) refuse("hierarchical JPEG");
  if (header.precision != 8) refuse(fmt::format("{}-bit JPEG", header.precision));
}

std::uint64_t count_blocks(const jpeg_decompress_struct& jpeg) {
  std::uint64_t blocks = 0;
  for (const jpeg_component_info& component : std::span(jpeg.comp_info, jpeg.num_components)) {
    blocks += std::uint64_t{component.width_in_blocks} * component.height_in_blocks;
  }
  return blocks;
}

/// Huffman coding spends at least a bit on each block. Arithmetic coding has no floor, so it is given one
/// that only a vast, blank picture is under.
std::uint64_t least_bytes(const jpeg_decompress_struct& jpeg) {
  return count_blocks(jpeg) / (jpeg.arith_code != 0 ? 4096 : 8);
}

int shrink_factor(const Shape& stored, int shrink_to) {
  int factor = 1;
  while (shrink_to > 0 && factor < 8 && std::max(stored.width, stored.height) / (2 * factor) >= shrink_to) {
    factor *= 2;
  }
  return factor;
}

exif::Resolution resolution_of(const jpeg_decompress_struct& jpeg, const JpegHeader& header) {
  if (jpeg.density_unit == 1 || jpeg.density_unit == 2) {
    const double per_inch = jpeg.density_unit == 1 ? 1 : 2.54;
    return {per_inch * jpeg.X_density, per_inch * jpeg.Y_density};
  }
  try {
    return header.exif.empty() ? exif::Resolution{} : exif::resolution(header.exif);
  } catch (const Error&) {
    return {};  // `load` notes the damage.
  }
}

/// To be called within a trap. `inks` has room for `rows_at_once` rows of a CMYK file, or else is empty.
void read_rows(jpeg_decompress_struct& jpeg, const View& view, std::vector<JSAMPLE>& inks) {
  while (jpeg.output_scanline < jpeg.output_height) {
    JSAMPLE* first = static_cast<JSAMPLE*>(view.data) + jpeg.output_scanline * view.pitch;
    const int wanted = std::min<int>(rows_at_once, jpeg.output_height - jpeg.output_scanline);
    std::array<JSAMPROW, rows_at_once> rows{};
    for (int i = 0; i < wanted; ++i) {
      rows[i] = inks.empty() ? first + i * view.pitch : &inks[std::size_t{4} * view.width * i];
    }
    const std::size_t got = jpeg_read_scanlines(&jpeg, rows.data(), wanted);
    if (!inks.empty()) cmyk_to_rgb(inks.data(), got * view.width, jpeg.saw_Adobe_marker != 0, first);
  }
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  const JpegHeader header = read_jpeg_header(bytes);
  refuse_rare_forms(header);
  Session<jpeg_decompress_struct> session("bad JPEG");
  jpeg_decompress_struct& jpeg = session.jpeg;
  bool has_several_scans = false;
  session.trap.run([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
    has_several_scans = jpeg_has_multiple_scans(&jpeg) != 0;
  });
  if (jpeg.out_color_space == JCS_UNKNOWN) {
    fail(Error::Kind::file, "a JPEG of {} components is not grey, colour or CMYK", jpeg.num_components);
  }

  const Shape stored{static_cast<int>(jpeg.image_width), static_cast<int>(jpeg.image_height),
                     jpeg.out_color_space == JCS_GRAYSCALE ? Format::gray8 : Format::rgb24};
  decoding.check_size(stored.width, stored.height);
  check_file_holds(bytes.size(), least_bytes(jpeg), stored);
  if (has_several_scans) {
    if (const std::uint64_t scans = count_scans(header); scans > max_scans) {
      fail(Error::Kind::file,
           "{} scans are over the limit of {} for a JPEG; jpegtran merges them without loss",
           with_commas(scans), max_scans);
    }
    // libjpeg keeps every coefficient until the last scan, however much the picture shrinks.
    if (decoding.reserve) decoding.reserve(count_blocks(jpeg) * sizeof(JBLOCK));
  }

  const int factor = shrink_factor(stored, decoding.options.shrink_to);
  jpeg.scale_num = 1;
  jpeg.scale_denom = factor;
  session.trap.run([&] { jpeg_calc_output_dimensions(&jpeg); });
  Image image = decoding.allocate(
      {static_cast<int>(jpeg.output_width), static_cast<int>(jpeg.output_height), stored.format});
  std::vector<JSAMPLE> inks(jpeg.out_color_space == JCS_CMYK ? 4 * rows_at_once * image.width() : 0);
  session.trap.run([&] {
    jpeg_start_decompress(&jpeg);
    for (int c = 0; c < jpeg.num_components; ++c) {
      if (jpeg.comp_info[c].quant_table == nullptr) session.trap.spring("a component is in no scan");
    }
    read_rows(jpeg, image.view(), inks);
    jpeg_finish_decompress(&jpeg);
  });

  if (!header.is_icc_whole) decoding.note("the colour profile is dropped: a piece of it is missing");
  const auto [dpi_x, dpi_y] = resolution_of(jpeg, header);
  return {.image = image,
          .metadata = {header.icc, std::string(header.exif), dpi_x / factor, dpi_y / factor},
          .pages = count_frames(header, bytes)};
}

Format stored_format(const Shape& shape, const NoteHandler& note) {
  if (shape.width > JPEG_MAX_DIMENSION || shape.height > JPEG_MAX_DIMENSION) {
    fail(Error::Kind::file, "a side of a JPEG has at most {} pixels, and this is {}x{}; write .png",
         with_commas(JPEG_MAX_DIMENSION), shape.width, shape.height);
  }
  return without_alpha(in_eight_bits(picture_format(shape, "JPEG", note), "JPEG", note), "JPEG", note);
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
  const std::string exif = std::string(exif::prefix) + metadata.exif;
  Session<jpeg_compress_struct> session("cannot encode JPEG");
  jpeg_compress_struct& jpeg = session.jpeg;
  session.trap.run([&] {
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    configure(jpeg, view, encoding);
    jpeg_start_compress(&jpeg, TRUE);
    if (!metadata.exif.empty()) jpeg_write_marker(&jpeg, JPEG_APP0 + 1, octets(exif), exif.size());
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
          .magics = {"\xFF\xD8\xFF"},
          .decode = decode,
          .stored_format = stored_format,
          .encode = encode,
          .compressions = {"baseline", "optimized", "progressive"},
          .has_quality = true,
          .holds_icc = true,
          .holds_exif = true,
          .holds_resolution = true,
          .max_exif_bytes = max_segment_bytes - exif::prefix.size()};
}

}  // namespace pf::io
