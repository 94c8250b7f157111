// Image files as the input of a pipeline. Making a list needs pixfuse::io.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/error.hpp"

namespace pf {

/// A file of any kind that `read` takes: `{.path = "cat.jpg"}`, or `{.bytes = contents}`.
struct EncodedImage {
  std::filesystem::path path{};  ///< Beside bytes, it only names them in messages.
  std::string_view bytes{};      ///< Like a view's pixels, they have to stay until the run returns.
};

struct DecodeOptions {
  // As in ReadOptions.
  std::function<void(const std::string& note)> on_note{};
  bool orient = true;
  std::uint64_t max_pixels = std::uint64_t{1} << 30U;

  /// Hears of each file that cannot be read. Its image comes out black, and the others are made. Without a
  /// handler, the first such error is thrown. Both handlers are called on the thread of the run.
  std::function<void(int image, const Error& error)> on_error{};
};

/// A pipeline gives for it what it gives for the list of the images that `read` makes, with straight alpha.
/// Each run reads the files anew. On a GPU, it decodes most JPEGs there.
class EncodedList {
 public:
  explicit EncodedList(std::vector<EncodedImage> images, DecodeOptions options = {});

 private:
  friend struct EncodedSource;

  std::shared_ptr<const struct EncodedSource> source_;
};

}  // namespace pf
