// The command with which ffmpeg encodes frames, and copies what else their source holds.
#pragma once

#include <string>

#include "io/losses.hpp"
#include "io/matroska.hpp"
#include "io/process.hpp"
#include "io/video_probe.hpp"
#include "pixfuse/file_options.hpp"

namespace pf::io {

struct VideoRequest {
  std::string muxer;
  const OutputOptions& options;
  const VideoInfo* source = nullptr;
  bool has_own_times = false;  ///< Whether frames may come at any time, and not only at the track's rate.
  bool keeps_metadata = false;
  bool ends_early = false;    ///< Whether the source may have more frames.
  int last_milliseconds = 0;  ///< For which an animation shows its last frame, if that is known.

  /// Whether the source's codec serves, and so also the kind of pixels that it has.
  [[nodiscard]] bool keeps_codec() const;
  /// Whether the container is for pictures in RGB.
  [[nodiscard]] bool is_animation() const { return muxer == "gif" || muxer == "apng"; }
};

/// It reads Matroska, whose times are later by `delay` seconds, on standard input, and writes to
/// descriptor 3. Streams that the container cannot hold are added to `losses`.
Words video_command(const VideoRequest& request, const VideoTrack& track, double delay, Losses& losses);

}  // namespace pf::io
