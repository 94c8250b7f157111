// The pixels of BMP files: indexed, in runs, or in bit fields.
#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "io/binary.hpp"
#include "io/bmp_header.hpp"
#include "io/codec.hpp"
#include "io/palette.hpp"

namespace pf::io {
namespace {

/// A run has at most 255 pixels for 2 bytes. Jumps have no such bound, so they are allowed this one.
constexpr std::uint64_t max_pixels_per_byte = 8192;

/// Pixel `x` of a row whose pixels have `depth` bits, up to 8.
unsigned index_at(const char* row, std::size_t x, int depth) {
  const std::size_t bit = x * depth;
  return static_cast<std::uint8_t>(row[bit / 8]) >> (8 - depth - bit % 8) & ((1U << depth) - 1);
}

/// The image, with its rows in the order of the file.
class Canvas {
 public:
  Canvas(const BmpHeader& header, Image& image) : header_(header), view_(image.view()) {}

  template <class Sample>
  [[nodiscard]] Sample* row(std::int64_t y) const {
    const std::int64_t from_top = header_.is_top_down ? y : header_.height - 1 - y;
    return reinterpret_cast<Sample*>(static_cast<char*>(view_.data) + from_top * view_.pitch);
  }

  /// Sets `pixels` from (x, y) on to the colours that `index_of(i)` names. Those past the row are padding.
  void paint(std::int64_t x, std::int64_t y, std::int64_t pixels, const auto& index_of) const {
    const int channels = view_.format.channels();
    auto* samples = row<std::uint8_t>(y);
    for (std::int64_t i = 0; i < std::min(pixels, header_.width - x); ++i) {
      const std::size_t index = index_of(i);
      if (index >= header_.palette.size()) {
        fail(Error::Kind::file, "bad BMP: a pixel has colour {} of a palette of {}", index,
             header_.palette.size());
      }
      for (int c = 0; c < channels; ++c) samples[(x + i) * channels + c] = header_.palette[index][c];
    }
  }

 private:
  const BmpHeader& header_;
  View view_;
};

/// Calls `paint` as `Canvas::paint` is called, for each run. Throws unless the runs end, and fit.
/// Gives the bytes that they take.
std::size_t for_each_run(const BmpHeader& header, std::string_view runs, const auto& paint) {
  enum Escape { end_of_row, end_of_picture, jump };
  std::string_view rest = runs;
  const auto take = [&](std::size_t size) {
    if (rest.size() < size) throw CutShort();
    return std::exchange(rest, rest.substr(size)).data();
  };
  const int depth = header.depth;
  const std::int64_t padded_width = header.row_bytes() * 8 / depth;  // Some writers code the padding too.
  std::int64_t x = 0;
  std::int64_t y = 0;
  const auto advance = [&](int pixels, const auto& index_of) {
    if (y >= header.height || x + pixels > padded_width) {
      fail(Error::Kind::file, "bad BMP: a run of pixels leaves the picture");
    }
    paint(std::exchange(x, x + pixels), y, pixels, index_of);
  };

  while (true) {
    const char* pair = take(2);
    const int repeats = index_at(pair, 0, 8);
    const int code = index_at(pair, 1, 8);
    if (repeats != 0) {
      advance(repeats, [&](std::size_t i) { return index_at(pair + 1, depth == 8 ? 0 : i % 2, depth); });
    } else if (code == end_of_row) {
      x = 0;
      ++y;
    } else if (code == end_of_picture) {
      return runs.size() - rest.size();
    } else if (code == jump) {
      x += index_at(take(1), 0, 8);
      y += index_at(take(1), 0, 8);
    } else {
      const char* literal = take(std::size_t{2} * ceil_div(code * depth, 16));
      advance(code, [&](std::size_t i) { return index_at(literal, i, depth); });
    }
  }
}

/// `palette` gets the file's, if the image is of indices.
Image read_indexed(BmpHeader header, std::string_view pixels, const Decoding& decoding,
                   std::string& palette) {
  const auto is_own_grey = [grey = 0](const BmpHeader::Color& color) mutable {
    return std::ranges::count(color, grey++) == 3;
  };
  // Grey has no other form in a BMP.
  if (!std::ranges::all_of(header.palette, is_own_grey) &&
      decoding.takes_indices(header.width, header.height, false)) {
    for (std::uint8_t index = 0; BmpHeader::Color & color : header.palette) {
      palette.append(color.begin(), color.end()).push_back('\xFF');
      color.fill(index++);
    }
  }
  const bool is_grey = std::ranges::all_of(header.palette, [](const BmpHeader::Color& color) {
    return color[0] == color[1] && color[1] == color[2];
  });
  if (header.has_runs) for_each_run(header, pixels, [](auto...) {});  // A bad file allocates nothing.
  const Format colors = is_grey ? Format::gray8 : Format::rgb24;
  Image image = decoding.allocate({header.width, header.height, palette.empty() ? colors : index_format});
  const Canvas canvas(header, image);
  for (int y = 0; y < header.height; ++y) {
    if (header.has_runs) {
      canvas.paint(0, y, header.width, [](std::size_t) { return 0; });  // For the pixels that runs skip.
    } else {
      const char* row = &pixels[y * header.row_bytes()];
      canvas.paint(0, y, header.width, [&](std::size_t x) { return index_at(row, x, header.depth); });
    }
  }
  if (header.has_runs) for_each_run(header, pixels, [&](auto... run) { canvas.paint(run...); });
  return image;
}

/// The format calls that byte unused, and most writers make it constant. Some keep alpha there.
bool spare_byte_is_alpha(const BmpHeader& header, std::string_view pixels) {
  const char first = pixels[3];
  for (std::uint64_t at = 3; at < header.row_bytes() * header.height; at += 4) {
    if (pixels[at] != first) return true;
  }
  return first != '\0' && first != '\xFF';
}

template <class Sample>
void unpack_channel(const BmpHeader& header, const char* row, std::uint32_t mask, int channels, Sample* out) {
  constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
  const int shift = mask == 0 ? 0 : std::countr_zero(mask);
  const std::size_t width = header.width;
  const std::size_t pixel_bytes = header.depth / 8;
  if (full == 0xFF && mask >> shift == full && shift % 8 == 0) {
    for (std::size_t x = 0; x < width; ++x) out[x * channels] = index_at(row, x * pixel_bytes + shift / 8, 8);
    return;
  }
  for (std::size_t x = 0; x < width; ++x) {
    const std::uint32_t pixel =
        number_at({row + x * pixel_bytes, pixel_bytes}, 0, pixel_bytes, std::endian::little);
    out[x * channels] = mask == 0 ? 0 : rescaled((pixel & mask) >> shift, mask >> shift, full);
  }
}

int widest_field(const BmpHeader& header) {
  int bits = 0;
  for (const std::uint32_t mask : header.masks) bits = std::max(bits, std::popcount(mask));
  return bits;
}

Image read_fields(const BmpHeader& header, std::string_view pixels, const Decoding& decoding) {
  const bool has_alpha =
      header.masks[3] != 0 && (!header.has_spare_byte || spare_byte_is_alpha(header, pixels));
  const int channels = has_alpha ? 4 : 3;
  const int bits = widest_field(header);
  const Format format{.type = bits > 8 ? SampleType::u16 : SampleType::u8, .order = standard_order(channels)};
  Image image = decoding.allocate({header.width, header.height, format});
  const Canvas canvas(header, image);
  for (int y = 0; y < header.height; ++y) {
    const char* row = &pixels[y * header.row_bytes()];
    for (int c = 0; c < channels; ++c) {
      bits > 8 ? unpack_channel(header, row, header.masks[c], channels, canvas.row<std::uint16_t>(y) + c)
               : unpack_channel(header, row, header.masks[c], channels, canvas.row<std::uint8_t>(y) + c);
    }
  }
  return image;
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  const BmpHeader header = read_bmp_header(bytes);
  decoding.check_size(header.width, header.height);
  const std::uint64_t least = header.height * (header.has_runs ? header.width : header.row_bytes());
  check_file_holds(bytes.size(),
                   header.has_runs ? std::max<std::uint64_t>(header.pixels_at, least / max_pixels_per_byte)
                                   : header.pixels_at + least,
                   {header.width, header.height});
  const std::string_view pixels = bytes.substr(header.pixels_at);
  Decoded decoded{.metadata = header.metadata};
  decoded.image = header.depth <= 8 ? read_indexed(header, pixels, decoding, decoded.metadata.palette)
                                    : read_fields(header, pixels, decoding);
  if (const int bits = widest_field(header); bits > 16) {
    decoding.note(fmt::format("samples of {} bits are rounded to 16", bits));
    decoded.unread.add(fmt::format("samples of {} bits", bits));
  }
  if (header.has_other_space) decoded.unread.add("its colour space");
  return decoded;
}

/// The sizes in the headers are often wrong.
std::size_t length(ByteSource& source) {
  const BmpHeader header = source.parse(read_bmp_header);
  const auto run_bytes = [&](std::string_view bytes) {
    return for_each_run(header, bytes_at(bytes, header.pixels_at), [](auto...) {});
  };
  const std::uint64_t pixel_bytes =
      header.has_runs ? source.parse(run_bytes) : header.row_bytes() * header.height;
  return source.at(0, std::max(header.pixels_at + pixel_bytes, header.profile_end)).size();
}

BmpHeader header_for(const Shape& shape, const Metadata& metadata) {
  BmpHeader header{.width = shape.width,
                   .height = shape.height,
                   .depth = 8 * shape.format.channels(),
                   .metadata = metadata};
  if (header.depth == 32) header.masks = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};
  if (header.depth == 8) header.palette.resize(256);
  for (std::uint8_t grey = 0; BmpHeader::Color & color : header.palette) color.fill(grey++);
  return header;
}

Format stored_format(const Shape& shape, const NoteHandler& note) {
  const int channels = in_eight_bits(picture_format(shape, "BMP", note), "BMP", note).channels();
  const Format format = channels == 1 ? Format::gray8 : channels == 3 ? Format::bgr24 : Format::bgra;
  to_bytes(header_for({shape.width, shape.height, format}, {}));  // Refuses too large a file before any work.
  return format;
}

void encode(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  BmpHeader header = header_for(view.shape(), encoding.metadata);
  if (const std::string& palette = encoding.metadata.palette; !palette.empty()) {
    header.palette.clear();
    for (const auto [red, green, blue, alpha] : colors_for(palette, view))
      header.palette.push_back({red, green, blue});
  }
  put_bytes(file, to_bytes(header));
  const std::string padding(header.row_bytes() - row_of(view, 0).size(), '\0');
  for (int y = view.height - 1; y >= 0; --y) {
    put_bytes(file, row_of(view, y));
    put_bytes(file, padding);
  }
  put_bytes(file, encoding.metadata.icc);
}

/// Zeros come soon after the magic, so only a stump of a file can look like text.
bool takes_text(std::string_view head) { return head.size() <= 4; }

}  // namespace

Codec bmp_codec() {
  return {.name = "BMP",
          .extensions = {".bmp"},
          .magics = {bmp_magic},
          .decode = decode,
          .length = length,
          .stored_format = stored_format,
          .encode = encode,
          .holds_icc = true,
          .holds_resolution = true,
          .holds_palette = true,
          .takes_text = takes_text};
}

}  // namespace pf::io
