// JPEG, through libjpeg-turbo.
#include <array>
#include <cstdio>  // Before jpeglib.h, which needs FILE and does not include it.
#include <vector>

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "base/formats.hpp"
#include "base/strings.hpp"
#include "io/codec.hpp"
#include "io/trap.hpp"

namespace pf::io {
namespace {

constexpr int quality = 95;

[[noreturn]] void on_error(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> cause{};
  jpeg->err->format_message(jpeg, cause.data());
  static_cast<Trap*>(jpeg->client_data)
      ->spring(jpeg->err->msg_code == JWRN_JPEG_EOF ? "the file is cut short" : cause.data());
}

/// libjpeg only warns of damage, and makes up the missing pixels. Quirks of headers cost none.
void on_message(j_common_ptr jpeg, int level) {
  if (level >= 0) return;  // A trace.
  const int code = jpeg->err->msg_code;
  const bool in_header =
      jpeg->is_decompressor != 0 && reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number == 0;
  const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
                        (code == JWRN_EXTRANEOUS_DATA && in_header);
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

/// Files store inks as Adobe's programs do, with 255 for none.
void cmyk_to_rgb(const std::vector<JSAMPLE>& inks, JSAMPLE* rgb) {
  for (std::size_t x = 0; x < inks.size() / 4; ++x) {
    for (std::size_t c = 0; c < 3; ++c) rgb[3 * x + c] = (inks[4 * x + c] * inks[4 * x + 3] + 127) / 255;
  }
}

/// Huffman coding spends at least a bit on each block; arithmetic coding has no such floor.
std::uint64_t least_bytes(const jpeg_decompress_struct& jpeg) {
  const jpeg_component_info& first = jpeg.comp_info[0];
  return jpeg.arith_code != 0 ? 0 : std::uint64_t{first.width_in_blocks} * first.height_in_blocks / 8;
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  Session<jpeg_decompress_struct> session("bad JPEG");
  jpeg_decompress_struct& jpeg = session.jpeg;
  session.trap.run([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
  });
  if (jpeg.out_color_space == JCS_UNKNOWN) {
    fail(Error::Kind::file, "a JPEG of {} components is not grey, colour or CMYK", jpeg.num_components);
  }

  const Shape shape{static_cast<int>(jpeg.image_width), static_cast<int>(jpeg.image_height),
                    jpeg.out_color_space == JCS_GRAYSCALE ? Format::gray8 : Format::rgb24};
  decoding.check_size(shape.width, shape.height);
  check_file_holds(bytes.size(), least_bytes(jpeg), shape);
  Image image = decoding.allocate(shape);
  const View view = image.view();
  std::vector<JSAMPLE> inks(jpeg.out_color_space == JCS_CMYK ? 4 * shape.width : 0);
  session.trap.run([&] {
    jpeg_start_decompress(&jpeg);
    for (int y = 0; y < view.height; ++y) {
      JSAMPLE* row = static_cast<JSAMPLE*>(view.data) + y * view.pitch;
      JSAMPLE* target = inks.empty() ? row : inks.data();
      jpeg_read_scanlines(&jpeg, &target, 1);
      cmyk_to_rgb(inks, row);
    }
    jpeg_finish_decompress(&jpeg);
  });
  return {image};
}

Format stored_format(const Shape& shape, const NoteHandler& note) {
  if (shape.width > JPEG_MAX_DIMENSION || shape.height > JPEG_MAX_DIMENSION) {
    fail(Error::Kind::file, "a side of a JPEG has at most {} pixels, and this is {}x{}; write .png",
         with_commas(JPEG_MAX_DIMENSION), shape.width, shape.height);
  }
  const Format format = picture_format(shape, "JPEG", note);
  if (format.type == SampleType::u16) note("JPEG has 8 bits a sample, so depth is lost; .png keeps it");
  if (format.channels() % 2 == 0) note("JPEG has no alpha, so that channel is dropped; .png keeps it");
  return format.channels() < 3 ? Format::gray8 : Format::rgb24;
}

void encode(const ConstView& view, const Encoding& /*encoding*/, std::FILE* file) {
  Session<jpeg_compress_struct> session("cannot encode JPEG");
  jpeg_compress_struct& jpeg = session.jpeg;
  session.trap.run([&] {
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = view.width;
    jpeg.image_height = view.height;
    jpeg.input_components = view.format.channels();
    jpeg.in_color_space = jpeg.input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;  // Chroma at full size.
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < view.height; ++y) {
      auto* row = const_cast<JSAMPLE*>(static_cast<const JSAMPLE*>(view.data)) + y * view.pitch;
      jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
  });
}

}  // namespace

Codec jpeg_codec() { return {"JPEG", {".jpg", ".jpeg"}, {"\xFF\xD8\xFF"}, decode, stored_format, encode}; }

}  // namespace pf::io
