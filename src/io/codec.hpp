// What defines a kind of file, and the one table of them.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/axes.hpp"
#include "io/byte_source.hpp"
#include "io/foreign.hpp"
#include "io/losses.hpp"
#include "pixfuse/io.hpp"
#include "pixfuse/options.hpp"

namespace pf::io {

struct Codec;

struct Decoding {
  ReadOptions options{};
  Reserve reserve{};
  int threads = 0;  ///< The most that turn a picture upright. 0 is all.
  /// The pixels that will be read, as they are stored. A codec may leave the others unset.
  std::optional<Box> needed{};
  /// Lets a codec leave all unset, if a run could decode the file as well or better.
  bool defers = false;
  /// Lets the image be the four inks of a CMYK file that has a profile for them. See icc::is_for_inks.
  bool takes_inks = false;
  /// Asked of a palette image, unless the options have decided. Colours are the default.
  std::function<bool(int width, int height, bool has_alpha)> prefers_indices{};

  [[nodiscard]] bool takes_indices(int width, int height, bool has_alpha) const {
    return options.indices || (prefers_indices && prefers_indices(width, height, has_alpha));
  }

  /// The one way in which pixels are allocated on a file's word. Throws if they are over the limit.
  [[nodiscard]] Image allocate(const Shape& shape) const;
  /// Throws if a picture, or a tile, of this size is over the limit.
  void check_size(std::uint64_t width, std::uint64_t height) const;
  void note(const std::string& text) const {
    if (options.on_note) options.on_note(text);
  }
};

struct PngChunk {
  std::string name, body;
};

inline constexpr std::array<std::string_view, 6> color_chunk_names{"gAMA", "cHRM", "sRGB",
                                                                   "cICP", "mDCV", "cLLI"};

/// Metadata that stay only with a file whose result replaces it.
struct Extras {
  std::vector<std::string> comments{};  ///< Of a JPEG or a PNM.
  std::string photoshop{};              ///< Its image resources, but for the IPTC data.
  std::vector<PngChunk> png_chunks{};   ///< Texts, the time, the background colour and the offset.
};

struct Decoded {
  Image image{};
  Metadata metadata{};
  Extras extras{};
  /// Whatever the codec has neither used, nor carried, nor known for a preview or a part of the old encoding.
  Losses unread{};
  /// From 1 to 8, for a file that has it outside its EXIF data. `load` applies it.
  int orientation = 0;
  /// The pages or frames of the file. The image is the first, and `load` notes the rest.
  std::uint64_t pages = 1;
  /// Pictures that lie behind the first without being pages of its file. `load` notes these too.
  std::uint64_t further_pictures = 0;
  /// The codec's word for a compression that loses nothing, if the file has that and the default does not.
  std::string_view lossless{};
  std::string_view extension{};  ///< Of a PNM: the one that goes with its form.
  std::string axes{};            ///< Of an array, such as "hwc". Empty for a picture file.
  Extents batch_extents{};
  const Codec* codec = nullptr;
  bool is_deferred = false;         ///< Then its pixels are unset, and may yet turn out to be damaged.
  Image inks{};                     ///< Under `takes_inks`, until `load` has seen the profile.
  bool is_animated = false;         ///< Whether it has frames that only ffmpeg reads.
  std::vector<int> milliseconds{};  ///< For which each frame of the image is shown.
  std::string file{};               ///< The bytes of one that is deferred, which `load` keeps.
};

struct Encoding {
  int quality = 0;            ///< 0, or 1 to 100.
  std::string compression{};  ///< Empty, or one of the codec's.
  Metadata metadata{};        ///< Only what the codec holds, and what suits the image.
  Extras extras{};
  std::string source_axes{};  ///< Of the array that the image was made from.
  Extents batch_extents{};    ///< Likewise.
};

/// Its errors and notes give the cause alone; the caller adds the file's name.
struct Codec {
  std::string_view name;
  std::vector<std::string_view> extensions;  ///< In lower case, with the dot.
  /// Every such file starts with one of these, in which ? stands for any byte.
  std::vector<std::string_view> magics;

  Decoded (*decode)(std::string_view bytes, const Decoding& decoding);
  /// The bytes of the picture that the source starts with, which it reads if it has not. It finds only such
  /// damage as hides the end.
  std::size_t (*length)(ByteSource& source);
  /// The format in which such an image is stored. Notes what that loses, and throws if there is none.
  Format (*stored_format)(const Shape& shape, const NoteHandler& note);
  /// Takes a resolved host view in its stored format. The file may be a pipe.
  void (*encode)(const ConstView& view, const Encoding& encoding, std::FILE* file);

  std::vector<std::string_view> compressions{};
  bool has_quality = false;
  bool holds_icc = false, holds_color_chunks = false, holds_cicp = false, holds_resolution = false;
  bool holds_palette = false, holds_palette_alpha = false, holds_geo = false;
  std::size_t max_exif_bytes = 0, max_xmp_bytes = 0, max_iptc_bytes = 0;
  /// Whether pictures that follow each other are the pages of one file.
  bool holds_sequence = false;
  /// Whether bytes after the picture get a note, as they may be samples that a wrong header has left over.
  bool notes_trailer = false;
  /// For magics that any text may start with: whether a head that is all text is such a file's.
  bool (*takes_text)(std::string_view head) = nullptr;
};

Codec png_codec();
Codec jpeg_codec();
Codec tiff_codec();
Codec webp_codec();
Codec avif_codec();
Codec heic_codec();
/// It only reads, and has no extension: ffmpeg writes GIF.
Codec gif_codec();
Codec bmp_codec();
Codec pnm_codec();
Codec pam_codec();
Codec pfm_codec();
Codec npy_codec();
/// These have no magics, since `pnm_codec` reads what they write.
Codec pbm_codec();
Codec pgm_codec();
Codec ppm_codec();

/// How many leading bytes `codec_by_content` needs.
inline constexpr std::size_t signature_bytes = 32;

/// Throws, saying what the file is instead, if there is none.
const Codec& codec_by_content(std::string_view head);

/// What a file is, if it is of no kind that is read, whole or damaged. Otherwise it has no name.
ForeignKind foreign_kind(std::string_view head);

/// Ignores letter case. Null if there is none.
const Codec* codec_by_extension(const std::filesystem::path& path);

inline bool holds_palette(const Codec& codec, bool with_alpha) {
  return with_alpha ? codec.holds_palette_alpha : codec.holds_palette;
}

inline bool is_array(const Codec* codec) { return codec != nullptr && codec->name == ".npy"; }

/// "cannot write .jxl files; use .png, .jpg, .jpeg or .npy"
std::string unknown_extension(const std::filesystem::path& path);

inline constexpr double metres_per_inch = 0.0254;

/// The pixels of a row of a resolved, interleaved view.
inline std::string_view row_of(const ConstView& view, int y) {
  return {static_cast<const char*>(view.data) + y * view.pitch,
          std::size_t{1} * view.width * view.format.pixel_bytes()};
}

/// Throws if a file is shorter than the least that an image of the size in its header can take.
void check_file_holds(std::uint64_t file_bytes, std::uint64_t least_bytes, const Shape& shape);

/// The stored format in a file of one picture with 8 or 16 bits a sample and straight alpha.
Format picture_format(const Shape& shape, std::string_view codec, const NoteHandler& note);

/// What is left of an image's `picture_format` in a file without alpha, or without 16 bits. Notes the loss.
Format without_alpha(const Format& format, const Shape& image, std::string_view codec,
                     const NoteHandler& note);
Format in_eight_bits(const Format& format, std::string_view codec, const NoteHandler& note);

/// Throws for a quality or a compression that such a file does not have. Ignores letter case.
Encoding encoding_for(const Codec& codec, int quality, std::string_view compression);

/// For a resolution without a unit, which gives only the shape of a pixel, and is not read.
void check_square(double across, double down, Losses& unread);

}  // namespace pf::io
