// What ffprobe says of a video file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/color_space.hpp"
#include "io/y4m.hpp"
#include "pixfuse/io.hpp"

namespace pf::io {

struct VideoStream {
  std::string type, codec, tag;  ///< Such as "audio", "aac" and "mp4a".
  std::string language{}, timecode{};
};

struct VideoInfo {
  std::filesystem::path path;
  std::string container{};  ///< The demuxer's names.
  double start_seconds = 0;
  std::vector<VideoStream> streams{};
  int index = 0;  ///< Of the stream that is decoded.

  /// Of the frames that the decoder gives, in the format nearest to the stream's that pixfuse reads.
  Y4mHeader header{};
  std::string stored_format{}, decoded_format{};  ///< As ffmpeg names them.
  Ratio time_base{1, 1000};
  std::optional<std::size_t> frames{};

  // The stream's own codes of H.273.
  ColorSpace colors{h273::unspecified, h273::unspecified};
  int matrix = h273::unspecified;
  bool is_full_range = false;
  ColorChunks chunks{};  ///< What a picture would say of its colours.
};

/// Its sizes are those of upright frames. Errors give the cause alone.
VideoInfo probe_video(const std::filesystem::path& path);

}  // namespace pf::io
