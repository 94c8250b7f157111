// PNG, JPEG and .npy files. This is a library of its own: link pixfuse::io.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "pixfuse/image.hpp"
#include "pixfuse/view.hpp"

namespace pf {

/// Hears of what is no error but should be known, such as a dropped alpha. The text names the file.
/// Without a handler, notes go to standard error.
using NoteHandler = std::function<void(const std::string& note)>;

struct ReadOptions {
  /// The axes of a .npy array: "w", "hw", "hwc", "chw", "nhw", "nhwc" or "nchw". By default they are w,
  /// hw, hwc or nhwc, as their number says.
  std::string layout{};
  NoteHandler on_note{};
};

struct WriteOptions {
  /// For a view on a GPU, the cudaStream_t or CUstream whose work comes first.
  void* stream = nullptr;
  NoteHandler on_note{};
};

/// Reads a file of the kind that its content shows into host memory, as y, ya, rgb or rgba. Samples
/// are as stored: 16 bits stay 16, and no gamma, colour profile or orientation is applied.
Image read(const std::filesystem::path& path, const ReadOptions& options = {});

/// Writes any view to a file of the kind that the extension names. The file appears whole or not at
/// all, so a failure leaves an older one as it was. A pipe or a device is written directly.
///
/// PNG and JPEG get the nearest format that they hold. A .npy keeps the view's type, order and layout.
void write(const std::filesystem::path& path, const ConstView& view, const WriteOptions& options = {});

}  // namespace pf
