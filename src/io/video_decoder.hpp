// The frames of a video file, and their times, from ffmpeg.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "io/process.hpp"
#include "io/video_probe.hpp"

namespace pf::io {

/// Errors give the cause alone.
class VideoDecoder {
 public:
  explicit VideoDecoder(const VideoInfo& info);

  /// Fills the buffer, and gives the frame's time in nanoseconds, or nothing after the last. Throws at the
  /// end if ffmpeg has met damage.
  std::optional<std::int64_t> read(void* frame, std::size_t bytes);

 private:
  Ratio time_base_;
  std::int64_t frame_nanoseconds_;
  std::optional<std::int64_t> latest_;
  File frames_, times_;
  std::unique_ptr<Process> process_;
};

}  // namespace pf::io
