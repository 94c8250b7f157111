// Image files: PNG, JPEG, TIFF, WebP, HEIC, AVIF, GIF, BMP, PNM, PAM, PFM and .npy. This is a library of its
// own: link pixfuse::io.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pixfuse/image.hpp"
#include "pixfuse/view.hpp"

namespace pf {

/// Hears of what is no error but should be known, such as a dropped alpha. The text names the file.
/// Without a handler, notes go to standard error.
using NoteHandler = std::function<void(const std::string& note)>;

/// The bodies of the chunks by which a PNG says what its colours are, by name: gAMA, cHRM, sRGB and cICP, and
/// for HDR mDCV and cLLI.
using ColorChunks = std::map<std::string, std::string>;

/// The tags by which a GeoTIFF says where it lies, by their numbers, each as numbers or as text. 256 and 257
/// are the width and the height for which they hold, and 42113 is GDAL's value for no data.
using GeoTags = std::map<int, std::variant<std::vector<double>, std::string>>;

/// What a file says besides its pixels. Whatever is empty or 0, it does not say.
struct Metadata {
  std::string icc{};   ///< The bytes of the colour profile.
  std::string exif{};  ///< The bytes of the EXIF data, from their TIFF header on.
  double dpi_x = 0, dpi_y = 0;
  std::string xmp{};   ///< The XMP packet. It and the next are read only under `all_metadata`.
  std::string iptc{};  ///< The IPTC records, such as a caption and keywords.
  /// Another kind of file gets a profile that says the same, unless there is one or they just say sRGB.
  ColorChunks color_chunks{};
  /// For an image of indices: R, G, B and alpha, a byte each, for up to 256 colours.
  std::string palette{};
  GeoTags geo{};  ///< Only a TIFF of the size that they give gets them.
};

struct ReadOptions {
  /// The axes of a .npy array: "w", "hw", "hwc", "chw", "nhw", "nhwc" or "nchw". By default they are w,
  /// hw, hwc or nhwc, as their number says, with up to four channels. All further axes in front are the
  /// batch.
  std::string layout{};
  NoteHandler on_note{};
  /// Whether to turn the picture upright, as its EXIF orientation says.
  bool orient = true;
  /// Lets a JPEG's decoder halve the picture, up to three times, while its longer side keeps this many
  /// pixels. That is several times faster than decoding it whole. 0 never shrinks.
  int shrink_to = 0;
  /// A file with more pixels is refused before they are allocated.
  std::uint64_t max_pixels = std::uint64_t{1} << 30U;
  Metadata* metadata = nullptr;  ///< Receives the file's, as it holds for the image that is returned.
  /// Whether that includes the XMP and IPTC data. Otherwise only the EXIF data tell of dates and places.
  bool all_metadata = false;
  std::string* axes = nullptr;  ///< Receives those of a .npy array, such as "hwc", or nothing for a picture.
  std::vector<std::uint64_t>* batch_shape = nullptr;  ///< Receives the sizes of the axes that are its batch.
  /// Whether a palette image gives its indices, as u8 labels, and not its colours.
  bool indices = false;
  /// A colour space to convert to, such as "srgb" or "p3". Empty keeps the stored numbers.
  std::string profile{};
  /// Whether the frames of an animated GIF or WebP come as a batch, in place of the first alone.
  bool all_frames = false;
};

struct WriteOptions {
  /// For a view on a GPU, the cudaStream_t or CUstream whose work comes first.
  void* stream = nullptr;
  NoteHandler on_note{};
  int quality = 0;  ///< Of a lossy file, from 1 to 100. 0 takes the default.
  /// A word that the kind of file knows, such as "none", "best" or "lzw". Empty takes a quick one.
  std::string compression{};
  Metadata metadata{};
  std::vector<std::uint64_t> batch_shape{};  ///< The axes that a .npy has for the batch, if not one.
};

/// Reads a file of the kind that its content shows into host memory, as y, ya, rgb, rgba or more channels.
/// Samples are as stored: 16 bits stay 16, and no gamma or colour profile is applied unasked.
Image read(const std::filesystem::path& path, const ReadOptions& options = {});
/// Likewise from the bytes of a file.
Image decode(std::string_view bytes, const ReadOptions& options = {});

/// Writes any view to a file of the kind that the extension names. The file appears whole or not at
/// all, so a failure leaves an older one as it was. A pipe or a device is written directly.
///
/// A picture file gets the nearest format that it holds, and sRGB if it cannot hold the metadata's colours. A
/// .npy keeps the view's type, order and layout.
void write(const std::filesystem::path& path, const ConstView& view, const WriteOptions& options = {});

}  // namespace pf
