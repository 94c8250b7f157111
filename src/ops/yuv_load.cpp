// From YUV to RGB, in one Map that reads luma where it stands and loads the chroma around it.
#include <functional>

#include "base/formats.hpp"
#include "ops/sampling.hpp"
#include "ops/yuv.hpp"

namespace pf::ops::yuv {
namespace {

/// Interpolation along one axis. Its weights are whole numbers, so it is exact.
struct Upsampler {
  Phase phase;
  ChromaFilter filter;
  Scalar samples;

  [[nodiscard]] int total_weight() const {
    if (phase == Phase::full || filter == ChromaFilter::nearest) return 1;
    return phase == Phase::cosited ? 2 : 4;
  }

  Value operator()(Value pixel, const std::function<Value(Value)>& sample) const {
    if (phase == Phase::full) return sample(pixel);
    const Value near = sample(pixel >> 1);
    if (filter == ChromaFilter::nearest) return near;
    const Value last = whole(samples - 1);
    if (phase == Phase::cosited) return near + sample(min((pixel + 1) >> 1, last));
    return near * 3 + sample(min(max(((pixel - 1) >> 1) + (pixel & 1), 0), last));
  }
};

/// `u` and `v` are `weight` times their codes. Taking the neutral code off first costs no more than a bias
/// for each colour would, and leaves black exactly 0 and the three colours of a grey equal.
Pixel to_rgb(Value y, Value u, Value v, int weight, const Coding& coding, Gamut gamut) {
  const auto number = [](double exact) { return Value(static_cast<float>(exact)); };
  const Value luma = ir::affine({{y, 1 / coding.luma_span}}, -coding.black / coding.luma_span);
  u = u - number(weight * coding.neutral);
  v = v - number(weight * coding.neutral);
  const double red_per_v = 2 * (1 - coding.red) / (weight * coding.chroma_span);
  const double blue_per_u = 2 * (1 - coding.blue) / (weight * coding.chroma_span);
  const Value green_of_u = fma(u, number(-blue_per_u * coding.blue / coding.green), luma);
  const auto fit = [&](Value color) { return gamut == Gamut::rgb ? saturate(color) : color; };
  return {fit(fma(v, number(red_per_v), luma)),
          fit(fma(v, number(-red_per_v * coding.red / coding.green), green_of_u)),
          fit(fma(u, number(blue_per_u), luma))};
}

}  // namespace

Picture load(ir::Graph& graph, int index, const Format& format, const Scalar& width, const Scalar& height,
             Gamut gamut) {
  const Upsampler across{phase_x(format), format.chroma, chroma_size(width, phase_x(format))};
  const Upsampler down{phase_y(format), format.chroma, chroma_size(height, phase_y(format))};
  const ir::NodeId luma = graph.input(index, luma_storage(format), width, height);
  const ir::NodeId chroma =
      graph.input(index, chroma_storage(format), across.samples, down.samples, chroma_plane(format));
  const ir::NodeId node = graph.map({luma, chroma}, width, height, [&](const Pixel& samples) {
    const auto upsampled = [&](char letter) {
      const Value channel = samples[luma_storage(format).samples + place_of(letter, format)];
      return down(ir::pixel_y(), [&](Value y) {
        return across(ir::pixel_x(), [&](Value x) { return code_of(read({channel}, x, y).front(), format); });
      });
    };
    const Value y = code_of(samples[place_of('y', format)], format);
    const Value u = upsampled('u');
    const Value v = upsampled('v');
    return to_rgb(y, u, v, across.total_weight() * down.total_weight(), coding_of(format), gamut);
  });
  return {&graph, node, format, YuvSource{node, luma, chroma, format}};
}

}  // namespace pf::ops::yuv
