// PNG, through libpng.
#include <png.h>
#include <zlib.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <new>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "io/binary.hpp"
#include "io/codec.hpp"
#include "io/palette.hpp"
#include "io/png_chunks.hpp"
#include "io/trap.hpp"

namespace pf::io {
namespace {

static_assert(std::endian::native == std::endian::little, "png_set_swap is called without a test");

/// No deflate stream expands by more.
constexpr std::uint64_t max_deflate_ratio = 1032;

/// libpng's state for one file.
struct Session {
  enum class Mode : bool { read, write };

  explicit Session(Mode mode) : mode(mode), trap(mode == Mode::read ? "bad PNG" : "cannot encode PNG") {
    const auto create = mode == Mode::read ? png_create_read_struct : png_create_write_struct;
    png = create(PNG_LIBPNG_VER_STRING, this, on_error, on_warning);
    info = png_create_info_struct(png);
    if (info == nullptr) {
      destroy();
      throw std::bad_alloc();
    }
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { destroy(); }

  void destroy() {
    mode == Mode::read ? png_destroy_read_struct(&png, &info, nullptr)
                       : png_destroy_write_struct(&png, &info);
  }

  static Session& of(png_structp png) { return *static_cast<Session*>(png_get_error_ptr(png)); }
  static void on_error(png_structp png, const char* cause) {
    if (std::strstr(cause, " memory") != nullptr)
      of(png).trap.spring("out of host memory", Error::Kind::memory);
    of(png).trap.spring(cause);
  }
  static void on_warning(png_structp png, const char* text) noexcept { of(png).warning = text; }

  Mode mode;
  Trap trap;
  std::string warning;  ///< The last one.
  png_structp png = nullptr;
  png_infop info = nullptr;
};

png_const_bytep octets(const char* bytes) { return reinterpret_cast<png_const_bytep>(bytes); }

void take_bytes(png_structp png, png_bytep to, std::size_t size) {
  std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < size) png_error(png, "the file is cut short");
  std::memcpy(to, rest.data(), size);
  rest.remove_prefix(size);
}

/// The shape once palettes, tRNS and depths below 8 are expanded.
Shape expanded_shape(png_structp png, png_infop info) {
  const int color_type = png_get_color_type(png, info);
  const bool alpha = (color_type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
  const int channels = ((color_type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1) + (alpha ? 1 : 0);
  return {.width = static_cast<int>(png_get_image_width(png, info)),
          .height = static_cast<int>(png_get_image_height(png, info)),
          .format = {.type = png_get_bit_depth(png, info) == 16 ? SampleType::u16 : SampleType::u8,
                     .order = standard_order(channels)}};
}

Metadata profile_and_resolution(png_structp png, png_infop info) {
  Metadata metadata{.dpi_x = png_get_x_pixels_per_meter(png, info) * metres_per_inch,
                    .dpi_y = png_get_y_pixels_per_meter(png, info) * metres_per_inch};
  png_charp name = nullptr;
  int compression = 0;
  png_bytep profile = nullptr;
  png_uint_32 size = 0;
  if (png_get_iCCP(png, info, &name, &compression, &profile, &size) != 0) {
    metadata.icc.assign(reinterpret_cast<const char*>(profile), size);
  }
  return metadata;
}

std::string palette_of(png_structp png, png_infop info) {
  png_colorp colors = nullptr;
  png_bytep alphas = nullptr;
  int size = 0, with_alpha = 0;
  png_get_PLTE(png, info, &colors, &size);
  png_get_tRNS(png, info, &alphas, &with_alpha, nullptr);
  std::string palette;
  for (int i = 0; i < size; ++i) {
    const PaletteColor color{colors[i].red, colors[i].green, colors[i].blue,
                             i < with_alpha ? alphas[i] : png_byte{UINT8_MAX}};
    palette.append(color.begin(), color.end());
  }
  return palette;
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  Session session(Session::Mode::read);
  png_structp png = session.png;
  png_infop info = session.info;
  std::string_view rest = bytes;
  session.trap.run([&] {
    png_set_read_fn(png, &rest, take_bytes);
    // By default a damaged tRNS would be skipped, and the alpha lost with it.
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // All but those of the pixels.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, octets("iCCP\0pHYs"), 2);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);  // It warns of a widespread profile.
    png_read_info(png, info);
  });

  Shape shape = expanded_shape(png, info);
  decoding.check_size(shape.width, shape.height);
  const bool keeps_indices =
      png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE &&
      decoding.takes_indices(shape.width, shape.height, has_alpha(palette_of(png, info)));
  if (keeps_indices) shape.format = index_format;
  check_file_holds(bytes.size(), png_get_rowbytes(png, info) * shape.height / max_deflate_ratio, shape);
  Image image = decoding.allocate(shape);
  const View view = image.view();
  session.trap.run([&] {
    keeps_indices ? png_set_packing(png) : png_set_expand(png);
    if (keeps_indices) png_set_check_for_invalid_index(png, 0);  // Masks use 255 for what has no class.
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != static_cast<std::size_t>(view.pitch)) png_error(png, "odd row size");
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < view.height; ++y) {
        png_read_row(png, static_cast<png_bytep>(view.data) + y * view.pitch, nullptr);
      }
    }
    png_read_end(png, info);
  });
  if (!session.warning.empty()) decoding.note(session.warning);
  Decoded decoded{.image = image, .metadata = profile_and_resolution(png, info)};
  if (keeps_indices) decoded.metadata.palette = palette_of(png, info);
  read_png_chunks(bytes, decoded);
  return decoded;
}

Format stored_format(const Shape& shape, const NoteHandler& note) {
  return picture_format(shape, "PNG", note);
}

/// To be called within a trap.
void set_compression(png_structp png, std::string_view word, bool has_palette) {
  if (word == "none") {
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_compression_level(png, Z_NO_COMPRESSION);
  } else if (word == "best") {
    png_set_compression_level(png, Z_BEST_COMPRESSION);
  } else {
    // Once a photograph is filtered, a search for repeats finds little beyond runs.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, has_palette ? PNG_FILTER_UP : PNG_FILTER_PAETH);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);
  }
}

void encode(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  constexpr std::array color_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                   PNG_COLOR_TYPE_RGBA};
  const Metadata& metadata = encoding.metadata;
  const bool has_palette = !metadata.palette.empty();
  const int color_type = has_palette ? PNG_COLOR_TYPE_PALETTE : color_types.at(view.format.channels() - 1);
  std::vector<png_color> colors;
  std::vector<png_byte> alphas;
  for (const auto [red, green, blue, alpha] :
       has_palette ? colors_for(metadata.palette, view) : std::vector<PaletteColor>()) {
    colors.push_back({red, green, blue});
    alphas.push_back(alpha);
  }
  while (!alphas.empty() && alphas.back() == UINT8_MAX) alphas.pop_back();
  const std::vector<PngChunk> chunks = png_chunks_for(encoding, view.format);
  Session session(Session::Mode::write);
  png_structp png = session.png;
  session.trap.run([&] {
    png_init_io(png, file);
    set_compression(png, encoding.compression, has_palette);
    png_set_IHDR(png, session.info, view.width, view.height, 8 * sample_bytes(view.format), color_type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (metadata.dpi_x > 0) {
      png_set_pHYs(png, session.info, std::lround(metadata.dpi_x / metres_per_inch),
                   std::lround(metadata.dpi_y / metres_per_inch), PNG_RESOLUTION_METER);
    }
    if (has_palette) png_set_PLTE(png, session.info, colors.data(), count(colors));
    if (!alphas.empty()) png_set_tRNS(png, session.info, alphas.data(), count(alphas), nullptr);
    const auto put_chunks = [&](bool of_background) {
      for (const auto& [name, body] : chunks) {
        if ((name == "bKGD") == of_background)
          png_write_chunk(png, octets(name.data()), octets(body.data()), body.size());
      }
    };
    png_write_info_before_PLTE(png, session.info);
    put_chunks(false);
    png_write_info(png, session.info);
    put_chunks(true);
    png_set_swap(png);
    for (int y = 0; y < view.height; ++y) {
      png_write_row(png, static_cast<png_const_bytep>(view.data) + y * view.pitch);
    }
    png_write_end(png, nullptr);
  });
}

}  // namespace

Codec png_codec() {
  return {.name = "PNG",
          .extensions = {".png"},
          .magics = {png_signature},
          .decode = decode,
          .length = png_length,
          .stored_format = stored_format,
          .encode = encode,
          .compressions = {"none", "fast", "best"},
          .holds_icc = true,
          .holds_color_chunks = true,
          .holds_resolution = true,
          .holds_palette = true,
          .holds_palette_alpha = true,
          .max_exif_bytes = PNG_UINT_31_MAX,
          .max_xmp_bytes = max_png_text_bytes,
          .max_iptc_bytes = max_png_text_bytes / 4};  // As hex digits.
}

}  // namespace pf::io
