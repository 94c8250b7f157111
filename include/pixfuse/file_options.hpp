// How the files of a batch are read and written. Each field is the like-named option of `pixfuse run`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pixfuse/io.hpp"

namespace pf {

enum class ColorOrder : std::uint8_t { rgb, bgr };

/// What is left out stays as the file has it.
struct InputOptions {
  // As in ReadOptions. These hold for further inputs too.
  bool orient = true;
  int shrink_to = 0;
  std::uint64_t max_pixels = ReadOptions{}.max_pixels;

  std::optional<Shape> raw{};         ///< The size and format of each frame, for files that hold bare frames.
  std::string layout{};               ///< The axes of a .npy, as in ReadOptions.
  std::optional<ColorOrder> order{};  ///< Of a .npy.
  std::optional<Alpha> alpha{};
  int bits = 0;  ///< How many of each 16-bit sample are used.
  YuvMatrix matrix = YuvMatrix::unspecified;
  YuvRange range = YuvRange::unspecified;
  std::optional<ChromaFilter> chroma{};
  std::string profile{};  ///< As in ReadOptions.
};

struct OutputOptions {
  // As in WriteOptions. Where several kinds of file are written, each takes what it knows.
  int quality = 0;
  std::string compression{};

  bool keep_metadata = false;  ///< Carries EXIF, XMP and IPTC data over, with their dates and places.
  bool strip = false;          ///< Writes the bare picture in sRGB, even over a file that held more.

  /// Of raw or Y4M frames, as `Format::parse` reads it. By default, the pipeline's own.
  std::string format{};
  YuvMatrix matrix = YuvMatrix::unspecified;
  YuvRange range = YuvRange::unspecified;

  // Of a video file.
  std::string codec{};        ///< One of ffmpeg's names for a codec or an encoder.
  std::uint64_t bitrate = 0;  ///< Bits a second, in place of a quality.
};

}  // namespace pf
