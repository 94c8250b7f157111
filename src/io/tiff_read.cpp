// Finds the first page of a TIFF file, and puts its strips or tiles together.
#include "io/tiff_read.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <span>
#include <utility>

#include "base/fail.hpp"
#include "base/fork_guard.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "io/files.hpp"
#include "io/tiff_directories.hpp"
#include "io/tiff_metadata.hpp"
#include "io/tiff_samples.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::io::tiff {
namespace {

/// What reading directories may cost, in bytes, is this much and a multiple of the file's size.
constexpr std::uint64_t allowance = 64 << 20;

/// Strips and tiles are both blocks here.
std::uint32_t count_blocks(const Session& tiff) {
  return TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
}

struct Contents {
  std::uint64_t pages = 0;
  toff_t first_page = 0;  ///< Where its directory lies or, without a page, that of the largest preview.
  toff_t mask = 0;        ///< Where the directory of that page's transparency mask lies, if it has one.
};

/// Visits every directory, and throws if the file ends before anything that one points to.
Contents survey(Session& tiff, std::uint64_t file_bytes) {
  Contents contents{.first_page = TIFFCurrentDirOffset(tiff)};
  std::uint64_t blocks = 0, largest_preview = 0;
  do {  // libtiff ends a chain of directories that loops.
    const auto kind = tiff.get<std::uint32_t>(TIFFTAG_SUBFILETYPE);
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == FILETYPE_MASK && contents.pages <= 1)
      contents.mask = TIFFCurrentDirOffset(tiff);
    const std::uint64_t pixels = std::uint64_t{tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH)} *
                                 tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      if (contents.pages == 0) contents.first_page = TIFFCurrentDirOffset(tiff);
      contents.pages += std::max(tiff.get<std::uint32_t>(TIFFTAG_IMAGEDEPTH), 1U);
    } else if (contents.pages == 0 && (kind & FILETYPE_MASK) == 0 && pixels > largest_preview) {
      contents.first_page = TIFFCurrentDirOffset(tiff);
      largest_preview = pixels;
    }
    const std::uint32_t count = count_blocks(tiff);
    blocks += count;
    if (blocks > file_bytes) fail_cut_short();
    if (tiff.bytes_read() > allowance + 64 * file_bytes)
      fail(Error::Kind::file, "bad TIFF: its directories overlap");
    for (std::uint32_t block = 0; block < count; ++block) {
      const std::uint64_t offset = TIFFGetStrileOffset(tiff, block);
      if (offset > file_bytes || TIFFGetStrileByteCount(tiff, block) > file_bytes - offset) fail_cut_short();
    }
    tiff.forgive();
  } while (TIFFReadDirectory(tiff) != 0);
  if (tiff.had_error()) ++contents.pages;  // One that libtiff cannot read.
  tiff.forgive();
  return contents;
}

/// How a page is cut up.
struct Grid {
  bool tiled, planar;
  std::uint32_t width, height;  ///< Of a block. Only a strip is lower at the bottom of the page.
  std::uint64_t pitch;          ///< Within a decoded block.
};

Grid grid_of(const Session& tiff, const Shape& shape) {
  const bool planar = tiff.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE &&
                      tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) > 1;
  if (TIFFIsTiled(tiff) != 0) {
    return {true, planar, tiff.get<std::uint32_t>(TIFFTAG_TILEWIDTH),
            tiff.get<std::uint32_t>(TIFFTAG_TILELENGTH), TIFFTileRowSize64(tiff)};
  }
  return {false, planar, static_cast<std::uint32_t>(shape.width),
          std::min<std::uint32_t>(tiff.get<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), shape.height),
          TIFFScanlineSize64(tiff)};
}

/// The fewest bytes into which the page's compression could pack it.
std::uint64_t least_bytes(const Session& tiff, const Grid& grid, const Shape& shape) {
  const double planes = grid.planar ? tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) : 1;
  const double rows = grid.tiled ? 1.0 * count_blocks(tiff) * grid.height : planes * shape.height;
  const double bytes = rows * static_cast<double>(grid.pitch);
  const auto whole = [](double least) { return static_cast<std::uint64_t>(std::min(least, 1e18)); };
  switch (tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION)) {
    case COMPRESSION_NONE: return whole(bytes);
    case COMPRESSION_PACKBITS: return whole(bytes / 64);
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return whole(bytes / 1032);
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG: return whole(bytes / 4096);
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4: return whole(rows / 8);
    default: return whole(bytes / 32768);  // As far as zstd goes.
  }
}

void read_block(Session& tiff, const Grid& grid, int x, int y, int plane, int rows, std::byte* to) {
  const std::uint32_t block =
      grid.tiled ? TIFFComputeTile(tiff, x, y, 0, plane) : TIFFComputeStrip(tiff, y, plane);
  const auto size = static_cast<tmsize_t>(grid.pitch * (grid.tiled ? grid.height : rows));
  // libtiff takes a block without compression from its offset, whatever its stated size.
  const bool is_raw = tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE;
  if (TIFFGetStrileOffset(tiff, block) == 0 ||
      std::cmp_less(TIFFGetStrileByteCount(tiff, block), is_raw ? size : 1)) {
    fail(Error::Kind::file, "bad TIFF: {} {} is missing or too short", grid.tiled ? "tile" : "strip", block);
  }
  tiff.check((grid.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, block, to, size) == size);
}

/// A block may be the whole page, so its memory counts.
template <class T>
std::unique_ptr<T[]> scratch(std::size_t count, const Decoding& decoding) {
  if (decoding.reserve) decoding.reserve(count * sizeof(T));
  return std::make_unique_for_overwrite<T[]>(count);
}

std::byte* pixel_at(const View& view, std::ptrdiff_t x, std::ptrdiff_t y) {
  return static_cast<std::byte*>(view.data) + y * view.pitch + x * view.format.pixel_bytes();
}

/// Visits the part of the page that each block covers.
void for_each_box(const Grid& grid, const View& view, const auto& visit) {
  for (std::int64_t y = 0; y < view.height; y += grid.height) {
    for (std::int64_t x = 0; x < view.width; x += grid.width) {
      visit(static_cast<int>(x), static_cast<int>(y),
            static_cast<int>(std::min<std::int64_t>(grid.width, view.width - x)),
            static_cast<int>(std::min<std::int64_t>(grid.height, view.height - y)));
    }
  }
}

void read_pixels(Session& tiff, const Grid& grid, const Samples& samples, const View& view,
                 const Decoding& decoding) {
  const bool as_stored = samples.are_pixels() && !grid.planar;
  if (as_stored && !grid.tiled && std::cmp_equal(grid.pitch, std::ptrdiff_t{view.pitch})) {
    return for_each_box(grid, view, [&](int x, int y, int /*width*/, int height) {
      read_block(tiff, grid, x, y, 0, height, pixel_at(view, x, y));
    });
  }

  const int planes = grid.planar ? static_cast<int>(samples.kept.size()) : 1;
  const std::size_t block_bytes = grid.pitch * grid.height;
  const auto blocks = scratch<std::byte>(planes * block_bytes, decoding);
  for_each_box(grid, view, [&](int x, int y, int width, int height) {
    for (int plane = 0; plane < planes; ++plane)
      read_block(tiff, grid, x, y, samples.kept[plane], height, &blocks[plane * block_bytes]);
    for (int row = 0; row < height; ++row) {
      const std::byte* from = &blocks[row * grid.pitch];
      std::byte* to = pixel_at(view, x, y + row);
      as_stored ? void(std::memcpy(to, from, std::size_t{1} * width * view.format.pixel_bytes()))
                : samples.convert(from, grid.planar ? block_bytes : 0, width, to);
    }
  });
}

/// Leaves the chroma's subsampling, coefficients and range to libtiff, which then gives 8-bit RGBA.
void read_ycbcr(Session& tiff, const Grid& grid, const Samples& samples, const View& view,
                const Decoding& decoding) {
  TIFFRGBAImage reader{};
  std::array<char, 1024> cause{};
  if (samples.bits != 8 || view.format != Format::rgb24 ||
      TIFFRGBAImageBegin(&reader, tiff, 1, cause.data()) == 0) {
    fail(Error::Kind::file, "this form of YCbCr TIFF is not supported; save it as RGB");
  }
  const Owned<TIFFRGBAImage, TIFFRGBAImageEnd> end(&reader);
  reader.req_orientation = reader.orientation;  // So that it flips nothing.

  Grid bands = grid;
  bands.width = view.width;
  const auto band = scratch<std::uint32_t>(
      std::size_t{bands.width} * std::min<std::size_t>(bands.height, view.height), decoding);
  for_each_box(bands, view, [&](int x, int y, int width, int height) {
    reader.row_offset = y;
    tiff.check(TIFFRGBAImageGet(&reader, band.get(), width, height) != 0);
    std::byte* to = pixel_at(view, x, y);
    for (const std::uint32_t pixel : std::span(band.get(), std::size_t{1} * width * height)) {
      for (const auto code : {TIFFGetR(pixel), TIFFGetG(pixel), TIFFGetB(pixel)}) *to++ = std::byte(code);
    }
  });
}

Image read_page(Session& tiff, std::uint64_t file_bytes, const Decoding& decoding, Decoded& decoded) {
  const Samples samples = samples_of(tiff, decoding, decoded.unread);
  decoded.metadata.palette += samples.index_palette;
  const auto compression = tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) {
    const TIFFCodec* codec = TIFFFindCODEC(compression);
    fail(Error::Kind::file, "TIFF compression {} is not supported; save it with LZW or deflate",
         codec != nullptr ? codec->name : std::to_string(compression));
  }
  bool is_ycbcr = tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR && samples.per_pixel > 1;
  if (is_ycbcr && compression == COMPRESSION_JPEG &&
      tiff.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
    tiff.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    is_ycbcr = false;
  }

  const auto width = tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
             height = tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  decoding.check_size(width, height);
  if (std::min(width, height) == 0 || std::max(width, height) > max_side)
    fail(Error::Kind::file, "bad TIFF: no image is {}x{}", width, height);
  const Shape shape{static_cast<int>(width), static_cast<int>(height), samples.format};
  const Grid grid = grid_of(tiff, shape);
  tiff.check(grid.width != 0 && grid.height != 0 && grid.pitch != 0);
  decoding.check_size(grid.width, grid.height);
  // Subsampled chroma takes less than libtiff reckons for a tile's row, but luma is a third of that.
  check_file_holds(file_bytes, least_bytes(tiff, grid, shape) / (is_ycbcr ? 3 : 1), shape);

  Image image = decoding.allocate(shape);
  (is_ycbcr ? read_ycbcr : read_pixels)(tiff, grid, samples, image.view(), decoding);
  if (samples.color == Samples::Color::cmyk && decoding.takes_inks &&
      shape.format.alpha != Alpha::premultiplied) {
    Samples inks = samples;
    inks.color = Samples::Color::plain;
    inks.kept.resize(4);
    inks.format = Format::of_channels(4, shape.format.type);
    decoded.inks = decoding.allocate({shape.width, shape.height, inks.format});
    read_pixels(tiff, grid, inks, decoded.inks.view(), decoding);
  }
  return image;
}

void go_to(Session& tiff, toff_t directory) {
  if (TIFFSetSubDirectory(tiff, directory) == 0) tiff.check(false);
  tiff.forgive();
}

const Pipeline& appending_mask(int channels) {
  const ForkGuard fork_guard;
  static const Pipeline to_grey = Pipeline::parse("input mask; map(vec2(p, mask))");
  static const Pipeline to_color = Pipeline::parse("input mask; map(vec4(p, mask))");
  return channels == 1 ? to_grey : to_color;
}

/// Makes it the picture's alpha, where that can be.
void add_mask(const Image& mask, Decoded& decoded, const Decoding& decoding) {
  Shape shape = decoded.image.shape();
  const int channels = shape.format.channels();
  if ((channels != 1 && channels != 3) || !has_full_scale(shape.format) ||
      mask.shape() != Shape{shape.width, shape.height, Format::gray8}) {
    decoding.note("its transparency mask cannot be its alpha, and is ignored");
    decoded.unread.add("a transparency mask");
    return;
  }
  shape.format.order = standard_order(channels + 1);
  Image masked = decoding.allocate(shape);
  appending_mask(channels).run(decoded.image, masked,
                               {.threads = decoding.threads, .inputs = {{"mask", mask}}});
  decoded.image = masked;
}

/// The first directory of a camera's raw file is often a small preview, which must not pass for the
/// photograph.
void refuse_raw(const Inventory& inventory) {
  if (inventory.is_raw) {
    fail(Error::Kind::file, "this is {}, whose raw samples are not read; develop it first", camera_raw);
  }
}

void refuse_preview(const Session& tiff, const Inventory& inventory) {
  const std::uint64_t width = tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                      height = tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  if (inventory.largest_sub_picture > width * height) {
    fail(Error::Kind::file,
         "its first picture, of {}x{}, is only a preview; the larger one lies in a SubIFD, which is not read",
         width, height);
  }
}

}  // namespace

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  ByteSource source(bytes);
  const Inventory inventory = take_inventory(source);
  refuse_raw(inventory);

  const File file(fmemopen(const_cast<char*>(bytes.data()), bytes.size(), "r"));
  if (!file) throw std::bad_alloc();
  // Unmapped, so that every read past the end is seen, and with strips as the file has them.
  Session tiff(file.get(), "rmc", allowance + 1024 * bytes.size());
  const Contents contents = survey(tiff, bytes.size());
  go_to(tiff, contents.first_page);
  refuse_preview(tiff, inventory);

  Decoded decoded{.orientation = tiff.find<std::uint16_t>(TIFFTAG_ORIENTATION).value_or(0),
                  .pages = std::max<std::uint64_t>(contents.pages, 1),
                  .further_pictures = inventory.stacked_pictures};
  const bool has_mask = contents.mask != 0 && contents.pages > 0;
  Decoding of_page = decoding;
  if (has_mask) of_page.prefers_indices = nullptr;
  decoded.image = read_page(tiff, bytes.size(), of_page, decoded);
  read_metadata(tiff, bytes, decoded, decoding);
  if (inventory.sub_pictures > 0)
    decoded.unread.add(counted(inventory.sub_pictures, "further picture") + " in a SubIFD");
  if (has_mask) {
    of_page.options.indices = false;
    go_to(tiff, contents.mask);
    add_mask(read_page(tiff, bytes.size(), of_page, decoded), decoded, decoding);
  }
  return decoded;
}

}  // namespace pf::io::tiff
