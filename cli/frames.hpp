// Reads a file of raw frames, which has no header and perhaps no end.
#pragma once

#include <cstddef>
#include <string>

#include "io/files.hpp"
#include "pixfuse/view.hpp"

namespace pf::cli {

/// Its errors name the file. They come as early as they can: for a pipe, at its last frame.
class FrameReader {
 public:
  FrameReader(io::Place place, const Shape& frame);

  /// Up to `most` further frames as a batch, which lasts until the next call. At the end, it has none.
  ConstView read(int most);

  /// The frames in the whole file, or 1 if only reading can tell.
  [[nodiscard]] std::size_t expected_frames() const { return expected_frames_; }

 private:
  void check_whole(std::size_t bytes) const;

  io::Place place_;
  Shape frame_;
  std::size_t frame_bytes_;
  io::File file_;
  std::size_t expected_frames_ = 1;
  std::size_t bytes_read_ = 0;
  std::string bytes_;
};

}  // namespace pf::cli
