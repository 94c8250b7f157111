// Reads GIF, through giflib.
#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "base/fail.hpp"
#include "io/codec.hpp"
#include "io/palette.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::io {
namespace {

struct Outline {
  std::size_t bytes = 0;
  int frames = 0;
  int width = 0, height = 0;  ///< Of the canvas, which has to hold the first frame.
  std::string icc{};
};

/// Walks the blocks, whose lengths tell where the file ends. Many files lack their last byte.
Outline read_outline(ByteSource& source) {
  const auto number = [&](std::size_t at, std::size_t size) {
    return static_cast<int>(number_at(source.at(at, size), 0, size, std::endian::little));
  };
  const auto table_bytes = [](unsigned flags) { return (flags & 0x80U) != 0 ? 6U << (flags & 7U) : 0; };
  Outline outline{13 + table_bytes(number(10, 1)), 0, number(6, 2), number(8, 2)};
  for (std::size_t& at = outline.bytes; outline.frames == 0 || source.has(at + 1);) {
    const int kind = number(at++, 1);
    if (kind == ';') break;
    if (kind != '!' && kind != ',') fail(Error::Kind::file, "bad GIF: its blocks are damaged");
    if (kind == ',' && outline.frames++ == 0) {
      outline.width = std::max(outline.width, number(at, 2) + number(at + 4, 2));
      outline.height = std::max(outline.height, number(at + 2, 2) + number(at + 6, 2));
    }
    constexpr std::string_view profile_mark = "\xFF\x0BICCRGBG1012";
    const bool is_profile = kind == '!' && source.at(at, 2) == profile_mark.substr(0, 2) &&
                            source.at(at, profile_mark.size()) == profile_mark;
    at += kind == ',' ? 10 + table_bytes(number(at + 8, 1)) : is_profile ? profile_mark.size() : 1;
    for (int size = 0; (size = number(at++, 1)) != 0; at += size) {
      if (is_profile) outline.icc += source.at(at, size);
    }
  }
  if (outline.frames == 0 || outline.width == 0 || outline.height == 0)
    fail(Error::Kind::file, "the GIF holds no picture");
  return outline;
}

std::size_t length(ByteSource& source) { return read_outline(source).bytes; }

/// Gives the frames in turn, as indices.
class Frames {
 public:
  explicit Frames(std::string_view bytes) : rest_(bytes), gif_(DGifOpen(&rest_, take, nullptr), close) {
    if (!gif_) fail(Error::Kind::file, "bad GIF: its header is damaged");
  }

  /// Reads up to the next frame's pixels.
  void advance() {
    control = {.DisposalMode = DISPOSAL_UNSPECIFIED,
               .UserInputFlag = false,
               .DelayTime = 0,
               .TransparentColor = NO_TRANSPARENT_COLOR};
    for (GifRecordType type{}; check(DGifGetRecordType(gif_.get(), &type)), type == EXTENSION_RECORD_TYPE;) {
      int code = 0;
      GifByteType* block = nullptr;
      check(DGifGetExtension(gif_.get(), &code, &block));
      if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr)
        DGifExtensionToGCB(block[0], block + 1, &control);
      while (block != nullptr) check(DGifGetExtensionNext(gif_.get(), &block));
    }
    check(DGifGetImageHeader(gif_.get()));
  }

  [[nodiscard]] Box box() const {
    return {gif_->Image.Left, gif_->Image.Top, gif_->Image.Width, gif_->Image.Height};
  }

  /// As Metadata has one.
  [[nodiscard]] std::string palette() const {
    const ColorMapObject* map = gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    if (map == nullptr) fail(Error::Kind::file, "bad GIF: a frame has no palette");
    std::string colors;
    for (int i = 0; i < std::max(map->ColorCount, control.TransparentColor + 1); ++i) {
      const auto [red, green, blue] = i < map->ColorCount ? map->Colors[i] : GifColorType{};
      for (const int sample : {+red, +green, +blue, i == control.TransparentColor ? 0 : 255})
        colors += static_cast<char>(sample);
    }
    return colors;
  }

  /// Calls `visit` with the number and the indices of each of the frame's rows.
  void read_rows(const auto& visit) {
    std::vector<GifPixelType> row(box().width);
    const auto read_pass = [&](int first, int step) {
      for (int y = first; y < box().height && !row.empty(); y += step) {
        check(DGifGetLine(gif_.get(), row.data(), box().width));
        visit(y, row);
      }
    };
    if (!gif_->Image.Interlace) return read_pass(0, 1);
    for (const auto& [first, step] : {std::pair{0, 8}, {4, 8}, {2, 4}, {1, 2}}) read_pass(first, step);
  }

  GraphicsControlBlock control{};

 private:
  static int take(GifFileType* gif, GifByteType* to, int size) {
    auto& rest = *static_cast<std::string_view*>(gif->UserData);
    const std::size_t taken = rest.copy(reinterpret_cast<char*>(to), size);
    rest.remove_prefix(taken);
    return static_cast<int>(taken);
  }

  static void close(GifFileType* gif) { DGifCloseFile(gif, nullptr); }

  static void check(int status) {
    if (status != GIF_OK) fail(Error::Kind::file, "bad GIF: its pixel data is damaged");
  }

  std::string_view rest_;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_;
};

/// Calls `visit` with each pixel that a row of the box has on the canvas, and with its column in the box.
void each_pixel(std::span<PaletteColor> canvas, int width, const Box& box, int row, const auto& visit) {
  const std::size_t start = std::size_t{1} * (box.y + row) * width + box.x;
  for (int x = 0; start < canvas.size() && x < std::min(box.width, width - box.x); ++x)
    visit(canvas[start + x], x);
}

/// Draws each frame over what the one before has left. As in browsers, the background is transparent.
void draw(Frames& frames, Decoded& decoded) {
  const int width = decoded.image.width();
  const std::size_t pixels = std::size_t{1} * width * decoded.image.height();
  std::vector<PaletteColor> left_behind(pixels);
  for (int frame = 0; frame < decoded.image.shape().batch; ++frame) {
    if (frame > 0) frames.advance();
    const std::span canvas(static_cast<PaletteColor*>(decoded.image.data()) + frame * pixels, pixels);
    std::ranges::copy(left_behind, canvas.begin());
    std::array<PaletteColor, 256> colors{};
    colors.fill({0, 0, 0, 255});
    const std::string palette = frames.palette();
    std::memcpy(colors.data(), palette.data(), palette.size());
    const Box box = frames.box();
    frames.read_rows([&](int y, std::span<const GifPixelType> row) {
      each_pixel(canvas, width, box, y, [&](PaletteColor& pixel, int x) {
        if (colors[row[x]][3] != 0) pixel = colors[row[x]];
      });
    });
    const int disposal = frames.control.DisposalMode;
    if (disposal != DISPOSE_PREVIOUS) std::ranges::copy(canvas, left_behind.begin());
    for (int y = 0; disposal == DISPOSE_BACKGROUND && y < box.height; ++y)
      each_pixel(left_behind, width, box, y, [](PaletteColor& pixel, int) { pixel = {}; });
    decoded.milliseconds.push_back(10 * frames.control.DelayTime);
  }
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  ByteSource source(bytes);
  Outline outline = read_outline(source);
  Shape shape{outline.width, outline.height, Format::rgba, decoding.options.all_frames ? outline.frames : 1};
  Decoded decoded{.metadata = {.icc = std::move(outline.icc)},
                  .pages = static_cast<std::uint64_t>(outline.frames)};
  Frames frames(bytes);
  frames.advance();

  const bool covers = frames.box().width == shape.width && frames.box().height == shape.height;
  if (covers && shape.batch == 1 &&
      decoding.takes_indices(shape.width, shape.height, has_alpha(frames.palette()))) {
    decoded.metadata.palette = frames.palette();
    decoded.image = decoding.allocate({shape.width, shape.height, index_format});
    frames.read_rows([&](int y, std::span<const GifPixelType> row) {
      std::ranges::copy(row, static_cast<GifPixelType*>(decoded.image.data()) + y * row.size());
    });
    return decoded;
  }
  decoded.image = decoding.allocate(shape);
  draw(frames, decoded);
  const std::span all(static_cast<const PaletteColor*>(decoded.image.data()), decoded.image.bytes() / 4);
  if (std::ranges::all_of(all, [](const PaletteColor& pixel) { return pixel[3] != 0; })) {
    shape.format = Format::rgb24;
    Image opaque = decoding.allocate(shape);
    Pipeline().run(decoded.image, opaque, {.threads = decoding.threads});
    decoded.image = opaque;
  }
  return decoded;
}

}  // namespace

Codec gif_codec() {
  return {.name = "GIF",
          .extensions = {},
          .magics = {"GIF87a", "GIF89a"},
          .decode = decode,
          .length = length,
          .stored_format = nullptr,
          .encode = nullptr};
}

}  // namespace pf::io
