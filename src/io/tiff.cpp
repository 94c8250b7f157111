// TIFF, through libtiff: the codec, and how it writes.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "io/binary.hpp"
#include "io/files.hpp"
#include "io/palette.hpp"
#include "io/tiff_directories.hpp"
#include "io/tiff_metadata.hpp"
#include "io/tiff_read.hpp"
#include "io/tiff_session.hpp"

namespace pf::io {
namespace {

using namespace std::string_view_literals;
using tiff::Session;

constexpr int default_quality = 95;
constexpr std::size_t strip_bytes = 256 << 10;
/// A little under the 4 GiB that the offsets of a classic TIFF reach, to leave room for its tags.
constexpr std::size_t max_classic_bytes = 4'200'000'000;

struct Compression {
  std::string_view word;
  int scheme;
  bool predicts = false;
  std::uint32_t level_tag = 0;
  int level = 0;
};

/// The first is the default.
constexpr auto compressions = std::to_array<Compression>({
    {"deflate", COMPRESSION_ADOBE_DEFLATE, true, TIFFTAG_ZIPQUALITY, 1},
    {"best", COMPRESSION_ADOBE_DEFLATE, true, TIFFTAG_ZIPQUALITY, 9},
    {"none", COMPRESSION_NONE},
    {"lzw", COMPRESSION_LZW, true},
    {"zstd", COMPRESSION_ZSTD, true, TIFFTAG_ZSTD_LEVEL, 1},
    {"packbits", COMPRESSION_PACKBITS},
    {"jpeg", COMPRESSION_JPEG, false, TIFFTAG_JPEGQUALITY, default_quality},
});

Compression compression_for(const Format& format, const Encoding& encoding) {
  Compression compression = encoding.compression.empty()
                                ? compressions.front()
                                : *std::ranges::find(compressions, encoding.compression, &Compression::word);
  if (TIFFIsCODECConfigured(compression.scheme) == 0)
    fail(Error::Kind::file, "this libtiff was built without {}; use lzw", compression.word);
  if (compression.scheme == COMPRESSION_JPEG && format != Format::gray8 && format != Format::rgb24) {
    fail(Error::Kind::file, "the compression jpeg holds u8 grey or RGB, not {}; convert with to(u8, rgb)",
         format.name());
  }
  if (encoding.quality == 0) return compression;
  if (compression.scheme != COMPRESSION_JPEG)
    fail(Error::Kind::file, "a TIFF has a quality only with the compression jpeg");
  compression.level = encoding.quality;
  return compression;
}

Format stored_format(const Shape& shape, const NoteHandler& /*note*/) {
  if (shape.batch != 1)
    fail(Error::Kind::file, "TIFF is written with one image, not a batch of {}; write .npy", shape.batch);
  const Format& format = shape.format;
  const SampleType type = format.type == SampleType::bf16      ? SampleType::f32
                          : format.type == SampleType::boolean ? SampleType::u8
                                                               : format.type;
  Format stored = standard_format(format.channels(), type);
  if (has_channel_a(format)) stored.alpha = holds_labels(format) ? Alpha::none : assuming_alpha(format).alpha;
  return stored;
}

void describe_palette(Session& tiff, const std::string& palette, const ConstView& view) {
  std::array<std::array<std::uint16_t, 256>, 3> maps{};
  for (int index = 0; const PaletteColor& color : colors_for(palette, view)) {
    for (int c = 0; c < 3; ++c) maps.at(c).at(index) = 257 * color.at(c);
    ++index;
  }
  tiff.set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
  tiff.set(TIFFTAG_COLORMAP, maps[0].data(), maps[1].data(), maps[2].data());
}

void describe_samples(Session& tiff, const Format& format, const Compression& compression) {
  const int channels = format.channels();
  const int sample_format = holds_floats(format)              ? SAMPLEFORMAT_IEEEFP
                            : integer_range(format).first < 0 ? SAMPLEFORMAT_INT
                                                              : SAMPLEFORMAT_UINT;
  const int colors = channels == 3 || channels == 4 ? 3 : 1;
  tiff.set(TIFFTAG_SAMPLESPERPIXEL, channels);
  tiff.set(TIFFTAG_BITSPERSAMPLE, 8 * sample_bytes(format));
  tiff.set(TIFFTAG_SAMPLEFORMAT, sample_format);
  tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  tiff.set(TIFFTAG_PHOTOMETRIC, colors == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  if (channels > colors) {
    const std::vector<std::uint16_t> extras(channels - colors, !has_alpha(format) ? EXTRASAMPLE_UNSPECIFIED
                                                               : format.alpha == Alpha::straight
                                                                   ? EXTRASAMPLE_UNASSALPHA
                                                                   : EXTRASAMPLE_ASSOCALPHA);
    tiff.set(TIFFTAG_EXTRASAMPLES, channels - colors, extras.data());
  }

  tiff.set(TIFFTAG_COMPRESSION, compression.scheme);
  if (compression.level_tag != 0) tiff.set(compression.level_tag, compression.level);
  // Floats go without: their own predictor is one that common readers lack.
  if (compression.predicts && holds_codes(format)) tiff.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  if (compression.scheme == COMPRESSION_JPEG && channels == 3) {
    tiff.set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
    tiff.set(TIFFTAG_YCBCRSUBSAMPLING, 1, 1);
    tiff.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
}

void encode_seeking(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  const Compression compression = compression_for(view.format, encoding);
  const std::size_t growth = compression.scheme == COMPRESSION_NONE ? 1 : 2;  // At worst.
  const bool is_big = growth * dense_bytes(view.shape()) > max_classic_bytes;
  Session tiff(file, is_big ? "w8" : encoding.metadata.exif.starts_with("MM") ? "wb" : "wl");
  tiff::write_metadata(tiff, file, is_big, encoding);
  tiff.set(TIFFTAG_IMAGEWIDTH, view.width);
  tiff.set(TIFFTAG_IMAGELENGTH, view.height);
  describe_samples(tiff, view.format, compression);
  if (!encoding.metadata.palette.empty()) {
    if (compression.scheme == COMPRESSION_JPEG)
      fail(Error::Kind::file, "the compression jpeg would damage a palette's indices; convert with to(rgb)");
    describe_palette(tiff, encoding.metadata.palette, view);
  }

  const std::size_t row_bytes = row_of(view, 0).size();
  const std::size_t unit = compression.scheme == COMPRESSION_JPEG ? 8 : 1;
  const int rows = static_cast<int>(unit * std::clamp<std::size_t>(strip_bytes / row_bytes / unit, 1, 4096));
  tiff.set(TIFFTAG_ROWSPERSTRIP, rows);
  std::string strip;  // A copy, as libtiff may change what it is given.
  for (int y = 0; y < view.height; ++y) {
    strip += row_of(view, y);
    if ((y + 1) % rows != 0 && y + 1 != view.height) continue;
    tiff.check(TIFFWriteEncodedStrip(tiff, y / rows, strip.data(), std::ssize(strip)) >= 0);
    strip.clear();
  }
  tiff.check(TIFFWriteDirectory(tiff) != 0);
}

/// libtiff goes back to the header at the end, which only a plain file that starts empty allows.
bool can_seek(std::FILE* file) {
  struct stat status{};
  return fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0 &&
         (fcntl(fileno(file), F_GETFL) & O_APPEND) == 0;
}

void encode(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  if (can_seek(file)) return encode_seeking(view, encoding, file);
  const File in_memory(fdopen(memfd_create("pixfuse.tif", MFD_CLOEXEC), "w+b"));
  if (!in_memory) fail(Error::Kind::file, "cannot encode TIFF: {}", system_cause());
  encode_seeking(view, encoding, in_memory.get());
  if (std::fseek(in_memory.get(), 0, SEEK_SET) != 0) throw std::bad_alloc();  // It could not be flushed.
  for (std::string piece; std::feof(in_memory.get()) == 0; piece.clear()) {
    read_up_to(in_memory.get(), strip_bytes, piece);
    put_bytes(file, piece);
  }
}

std::size_t length(ByteSource& source) { return tiff::take_inventory(source).bytes; }

}  // namespace

Codec tiff_codec() {
  Codec codec{.name = "TIFF",
              .extensions = {".tif", ".tiff"},
              .magics = {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
              .decode = tiff::decode,
              .length = length,
              .stored_format = stored_format,
              .encode = encode,
              .has_quality = true,
              .holds_icc = true,
              .holds_resolution = true,
              .holds_palette = true,
              .holds_geo = true,
              .max_exif_bytes = INT32_MAX,
              .max_xmp_bytes = INT32_MAX,
              .max_iptc_bytes = INT32_MAX};
  for (const Compression& compression : compressions) codec.compressions.push_back(compression.word);
  return codec;
}

}  // namespace pf::io
