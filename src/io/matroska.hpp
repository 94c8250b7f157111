// Raw frames as a Matroska stream, which is how their times and tags reach ffmpeg.
#pragma once

#include <cstdint>
#include <string>

#include "base/color_space.hpp"
#include "io/y4m.hpp"
#include "pixfuse/io.hpp"

namespace pf::io {

struct VideoTrack {
  Y4mHeader header;  ///< Its frames are planar YUV, or grey, RGB or RGBA.
  ColorSpace colors{h273::unspecified, h273::unspecified};
  int matrix = h273::unspecified;
  ColorChunks light_levels{};  ///< mDCV and cLLI.
};

namespace matroska {

std::string stream_header(const VideoTrack& track);

/// What goes before the pixels of a frame. The time is not negative.
std::string frame_header(std::int64_t nanoseconds, std::size_t bytes);

}  // namespace matroska
}  // namespace pf::io
