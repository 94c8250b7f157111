// Frames into a video file, through ffmpeg.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "io/color_tags.hpp"
#include "io/video_command.hpp"

namespace pf::io {

/// The format and the tags for results of that shape. `input` is the format of the frames that they are made
/// of. `colors` is empty if they are in the source's colours, and that is a video.
VideoTrack video_track(const VideoRequest& request, Y4mHeader header, const Shape& input,
                       const std::optional<ColorTags>& colors, const NoteHandler& note);

/// Errors give the cause alone.
class VideoEncoder {
 public:
  /// `start` is the time of the first frame. Nothing is written yet.
  VideoEncoder(const VideoRequest& request, VideoTrack track, std::int64_t start, Losses& losses);

  /// A frame without a time follows the track's rate.
  void write(const Image& frame, std::optional<std::int64_t> nanoseconds, std::FILE* file);
  /// Waits until the file is whole.
  void finish();

 private:
  void send(std::string_view bytes);

  VideoTrack track_;
  std::int64_t delay_;  ///< Makes each time positive.
  Words command_;
  std::int64_t frames_ = 0;
  File socket_;
  std::unique_ptr<Process> process_;
};

}  // namespace pf::io
