// The adapters, against the real headers and libraries of OpenCV, DLPack and FFmpeg.
#include "pixfuse/dlpack.hpp"
#include "pixfuse/ffmpeg.hpp"
#include "pixfuse/opencv.hpp"
#include "support/pixels.hpp"

#if __has_include(<cuda.h>)
#include <libavutil/hwcontext_cuda.h>
#endif

namespace pf::test {
namespace {

using testing::HasSubstr;

TEST(OpenCv, ARegionOfAMatIsReadAndWrittenInBgr) {
  cv::Mat whole(4, 5, CV_8UC3, cv::Scalar(10, 20, 30));
  const cv::Mat region = whole(cv::Rect(1, 2, 2, 1));
  EXPECT_THAT(Pipeline()(view_of(region)), PixelsAre(30, 20, 10, 30, 20, 10));
  brightness({2, 1, 0}).run(view_of(region), view_of(region));
  EXPECT_EQ(whole.at<cv::Vec3b>(2, 2), cv::Vec3b(0, 20, 60));
  EXPECT_EQ(whole.at<cv::Vec3b>(2, 3), cv::Vec3b(10, 20, 30));
}

TEST(OpenCv, TypesAndGpuMatsKeepTheirMeaning) {
  EXPECT_EQ(format_of_cv(CV_8UC4), Format::bgra);
  EXPECT_EQ(format_of_cv(CV_16UC1), Format::gray16);
  EXPECT_EQ(format_of_cv(CV_16SC(7)), Format::of_channels(7, SampleType::i16));
  EXPECT_THAT(Pipeline()(view_of(cv::Mat(1, 1, CV_32FC2, cv::Scalar(3, -1)))), PixelsAre(3, -1));
  std::array<float, 64> memory{};
  const View view = view_of(cv::cuda::GpuMat(2, 3, CV_32FC1, memory.data(), 128), Device::cuda(1));
  EXPECT_EQ(view.shape(), (Shape{3, 2, Format::grayf32}));
  EXPECT_EQ(view.data, memory.data());
  EXPECT_EQ(view.pitch, 128);
  EXPECT_EQ(view.device, Device::cuda(1));
}

TEST(DLPack, StridesTellTheLayout) {
  std::array<float, 13> samples{-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  std::array<std::int64_t, 4> shape{2, 3, 1, 2}, strides{6, 1, 6, 3};
  DLTensor tensor{samples.data(), {kDLCPU, 0}, 4, {kDLFloat, 32, 1}, shape.data(), nullptr, 4};
  EXPECT_THAT(Pipeline()(view_of(tensor, "nchw")), PixelsAre(0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11));
  tensor.strides = strides.data();
  EXPECT_THAT(Pipeline()(view_of(tensor, "nchw")), PixelsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  tensor.device = {kDLCUDA, 2};
  EXPECT_EQ(view_of(tensor, "nchw").device, Device::cuda(2));
  strides[3] = 4;
  EXPECT_THAT(error_of(Error::Kind::view, [&] { view_of(tensor, "nchw"); }),
              HasSubstr("gaps between its pixels"));
  EXPECT_THAT(error_of(Error::Kind::view, [&] { view_of(tensor, "hwc"); }), HasSubstr("has 4 axes"));
}

using FrameOwner = std::unique_ptr<AVFrame, decltype([](AVFrame* frame) { av_frame_free(&frame); })>;

FrameOwner frame_of(AVPixelFormat format) {
  FrameOwner frame(av_frame_alloc());
  std::tie(frame->width, frame->height, frame->format) = std::tuple(6, 4, format);
  EXPECT_EQ(av_frame_get_buffer(frame.get(), 0), 0);
  return frame;
}

/// As FFmpeg itself finds it.
int sample_in(const AVFrame& frame, int component, int x, int y) {
  std::uint16_t sample = 0;
  av_read_image_line(&sample, const_cast<const std::uint8_t**>(frame.data), frame.linesize,
                     av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format)), x, y, component, 1, 0);
  return sample;
}

TEST(FFmpeg, AFrameGetsRedInItsOwnFormatAndMatrix) {
  const Image red = pad({5, 3, 0, 0}, {.border = "replicate"})(rgb({255, 0, 0}));
  for (const auto& [format, expected] : {std::pair{AV_PIX_FMT_YUV420P, std::array{63, 102, 240}},
                                         {AV_PIX_FMT_NV12, {63, 102, 240}},
                                         {AV_PIX_FMT_P010LE, {250, 409, 960}},
                                         {AV_PIX_FMT_YUVJ422P, {54, 99, 255}},
                                         {AV_PIX_FMT_BGR24, {255, 0, 0}},
                                         {AV_PIX_FMT_GBRP, {255, 0, 0}}}) {
    const FrameOwner frame = frame_of(format);
    frame->colorspace = AVCOL_SPC_BT709;
    Pipeline().run(red, view_of(*frame));
    for (int c = 0; c < 3; ++c)
      EXPECT_EQ(sample_in(*frame, c, 2, 1), expected.at(c)) << av_get_pix_fmt_name(format);
    EXPECT_EQ(stream_of(*frame), nullptr);
  }
}

TEST(FFmpeg, ACudaFrameLiesOnTheGpuWithItsStream) {
#if __has_include(<cuda.h>)
  AVCUDADeviceContext cuda{};
  cuda.stream = reinterpret_cast<CUstream>(&cuda);
  AVHWDeviceContext device{};
  device.hwctx = &cuda;
  AVHWFramesContext frames{};
  std::tie(frames.device_ctx, frames.sw_format) = std::pair(&device, AV_PIX_FMT_NV12);
  AVBufferRef reference{nullptr, reinterpret_cast<std::uint8_t*>(&frames), sizeof frames};
  const FrameOwner memory = frame_of(AV_PIX_FMT_NV12);
  AVFrame frame = *memory;
  std::tie(frame.format, frame.hw_frames_ctx) = std::pair(AV_PIX_FMT_CUDA, &reference);
  const View view = view_of(frame);
  EXPECT_EQ(view.shape(), (Shape{6, 4, Format::nv12}));
  EXPECT_EQ(view.device, Device::cuda());
  EXPECT_EQ(view.plane1.data, frame.data[1]);
  EXPECT_EQ(stream_of(frame), &cuda);
#else
  GTEST_SKIP() << "no cuda.h";
#endif
}

}  // namespace
}  // namespace pf::test
