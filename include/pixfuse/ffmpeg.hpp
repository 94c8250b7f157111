// Views of FFmpeg's frames, without copies. Only those who include this need libavutil.
#pragma once

extern "C" {
#include <libavutil/frame.h>
#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>
}

#include <cstring>
#include <string>

#include "pixfuse/view.hpp"

namespace pf {
namespace detail {

/// Null unless it is in CUDA's memory.
inline const AVHWFramesContext* cuda_frames_of(const AVFrame& frame) {
  const bool is_on_gpu = frame.format == AV_PIX_FMT_CUDA && frame.hw_frames_ctx != nullptr;
  return is_on_gpu ? reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data) : nullptr;
}

inline YuvMatrix matrix_of(AVColorSpace space) {
  switch (space) {
    case AVCOL_SPC_UNSPECIFIED: return YuvMatrix::unspecified;
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M: return YuvMatrix::bt601;
    case AVCOL_SPC_BT709: return YuvMatrix::bt709;
    case AVCOL_SPC_BT2020_NCL: return YuvMatrix::bt2020;
    default:
      throw Error(Error::Kind::view, "the AVFrame's colorspace, " + std::to_string(space) +
                                         ", is not BT.601, BT.709 or BT.2020");
  }
}

}  // namespace detail

/// With the frame's matrix, range and chroma siting.
inline Format format_of(const AVFrame& frame) {
  const AVHWFramesContext* const on_gpu = detail::cuda_frames_of(frame);
  const char* const own =
      av_get_pix_fmt_name(on_gpu != nullptr ? on_gpu->sw_format : static_cast<AVPixelFormat>(frame.format));
  if (own == nullptr) throw Error(Error::Kind::view, "the AVFrame has no pixel format");
  std::string name = own;
  const bool is_of_jpeg = name.starts_with("yuvj");
  Format format = Format::parse(is_of_jpeg ? name.erase(3, 1) : name);
  if (!format.is_yuv()) return format;
  format.matrix = detail::matrix_of(frame.colorspace);
  if (frame.color_range == AVCOL_RANGE_MPEG) format.range = YuvRange::limited;
  if (frame.color_range == AVCOL_RANGE_JPEG || is_of_jpeg) format.range = YuvRange::full;
  if (frame.chroma_location == AVCHROMA_LOC_LEFT) format.siting = ChromaSiting::left;
  if (frame.chroma_location == AVCHROMA_LOC_CENTER) format.siting = ChromaSiting::center;
  if (frame.chroma_location == AVCHROMA_LOC_TOPLEFT) format.siting = ChromaSiting::top_left;
  return format;
}

/// A frame in CUDA's memory is taken to lie on `gpu`, whose primary context its device has to use.
inline View view_of(const AVFrame& frame, Device gpu = Device::cuda()) {
  View view{frame.data[0],    frame.width,
            frame.height,     frame.linesize[0],
            format_of(frame), detail::cuda_frames_of(frame) != nullptr ? gpu : Device::cpu()};
  const int planes = view.format.planes();
  if (view.format.is_yuv()) {
    if (planes > 1) view.plane1 = {frame.data[1], frame.linesize[1]};
    if (planes > 2) view.plane2 = {frame.data[2], frame.linesize[2]};
    return view;
  }
  const auto distance = [&](int plane) {
    return reinterpret_cast<std::intptr_t>(frame.data[plane]) -
           reinterpret_cast<std::intptr_t>(frame.data[0]);
  };
  for (int plane = 1; plane < planes; ++plane) {
    view.plane_stride = distance(1);
    if (distance(plane) != plane * distance(1) || frame.linesize[plane] != frame.linesize[0])
      throw Error(Error::Kind::view,
                  "the planes of this RGB AVFrame are not evenly spaced; use one buffer, as "
                  "av_frame_get_buffer does");
  }
  return view;
}

/// For `RunOptions::stream`: the stream on which FFmpeg works on a frame in CUDA's memory. Otherwise null.
inline void* stream_of(const AVFrame& frame) {
  /// How AVCUDADeviceContext starts. Its own header would need CUDA's.
  struct {
    void *context, *stream;
  } device{};
  if (const AVHWFramesContext* const frames = detail::cuda_frames_of(frame))
    std::memcpy(&device, frames->device_ctx->hwctx, sizeof device);
  return device.stream;
}

}  // namespace pf
