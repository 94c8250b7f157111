// What a run needs of image files. The library of codecs supplies it, so that the core links none.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/jpeg_scan.hpp"
#include "pixfuse/encoded.hpp"
#include "pixfuse/options.hpp"

namespace pf {

/// One upright image in host memory.
struct DecodedImage {
  ConstView view{};
  std::shared_ptr<const void> owner{};
  std::vector<std::string> notes{};
};

/// A file of which only the header has been looked at. Its errors name it.
struct OpenFile {
  std::size_t bytes = 0;
  std::optional<Shape> shape{};    ///< Of the decoded image, if the header tells.
  std::optional<JpegScan> scan{};  ///< If a GPU can decode it.
  int orientation = 1;             ///< Of that scan, as EXIF numbers them.
  /// Given a box, it may leave the other pixels unset.
  std::function<DecodedImage(const std::optional<Box>& needed, int threads)> decode{};
};

struct EncodedSource {
  int images = 0;
  std::function<OpenFile(int image)> open;
  DecodeOptions options;  ///< Its `on_note` is set.

  static const std::shared_ptr<const EncodedSource>& of(const EncodedList& list) { return list.source_; }
};

}  // namespace pf
