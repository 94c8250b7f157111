// Views of OpenCV's matrices, without copies. Only those who include this need OpenCV.
#pragma once

#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>
#include <string>

#include "pixfuse/view.hpp"

namespace pf {

/// For one of OpenCV's types, such as CV_8UC3. Colours are in its order, BGR.
inline Format format_of_cv(int type) {
  using enum SampleType;
  constexpr std::array types{u8, i8, u16, i16, i32, f32, f64, f16};
  const auto depth = static_cast<std::size_t>(CV_MAT_DEPTH(type));
  if (depth >= types.size())
    throw Error(Error::Kind::view, "OpenCV's depth " + std::to_string(depth) + " has no sample type");
  Format format = Format::of_channels(CV_MAT_CN(type), types[depth]);
  if (CV_MAT_CN(type) == 3) format = {.type = format.type, .order = "bgr"};
  // The fourth channel of other types is as often data.
  if (CV_MAT_CN(type) == 4)
    format = {.type = format.type,
              .order = "bgra",
              .alpha = format.type <= u16 ? Alpha::straight : Alpha::unspecified};
  if (CV_MAT_CN(type) == 1) format.alpha = Alpha::straight;
  return format;
}

/// It may be a region of another. Like a copy of a cv::Mat, the view can write to a const one's pixels.
inline View view_of(const cv::Mat& mat) {
  if (mat.dims > 2)
    throw Error(Error::Kind::view, "a cv::Mat of " + std::to_string(mat.dims) + " dimensions is no image");
  return {mat.data, mat.cols, mat.rows, mat.empty() ? 0 : mat.step[0], format_of_cv(mat.type())};
}

/// A GpuMat does not know which GPU holds it.
inline View view_of(const cv::cuda::GpuMat& mat, Device gpu = Device::cuda()) {
  return {mat.data, mat.cols, mat.rows, mat.step, format_of_cv(mat.type()), gpu};
}

}  // namespace pf
