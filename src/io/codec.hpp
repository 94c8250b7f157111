// What defines a kind of file, and the one table of them.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/io.hpp"

namespace pf::io {

struct Codec;

struct Decoded {
  Image image;
  std::string axes{};  ///< Of an array, such as "hwc". Empty for a picture file.
  const Codec* codec = nullptr;
};

/// Its errors and notes give the cause alone; the caller adds the file's name.
struct Codec {
  std::string_view name;
  std::vector<std::string_view> extensions;  ///< In lower case, with the dot.
  std::string_view magic;                    ///< What every such file starts with.

  Decoded (*decode)(std::string_view bytes, const ReadOptions& options);
  /// The format in which such an image is stored. Notes what that loses, and throws if there is none.
  Format (*stored_format)(const Shape& shape, const NoteHandler& note);
  /// Takes a resolved host view in its stored format, and the axes of the array that it was made from.
  void (*encode)(const ConstView& view, std::string_view source_axes, std::FILE* file);
};

Codec png_codec();
Codec jpeg_codec();
Codec npy_codec();

/// How many leading bytes `codec_by_content` needs.
inline constexpr std::size_t signature_bytes = 16;

/// Throws, saying what the file is instead, if there is none.
const Codec& codec_by_content(std::string_view head);

/// Ignores letter case. Null if there is none.
const Codec* codec_by_extension(const std::filesystem::path& path);

/// "cannot write .gif files; use .png, .jpg, .jpeg or .npy"
std::string unknown_extension(const std::filesystem::path& path);

/// Throws unless an image of this size may be allocated on a file's word.
void check_pixel_limit(std::uint64_t width, std::uint64_t height);

/// Throws if a file is shorter than the least that an image of the size in its header can take.
void check_file_holds(std::uint64_t file_bytes, std::uint64_t least_bytes, const Shape& shape);

/// The stored format in a file of one picture with 8 or 16 bits a sample and straight alpha.
Format picture_format(const Shape& shape, std::string_view codec, const NoteHandler& note);

}  // namespace pf::io
