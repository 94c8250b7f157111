// Upsamples chroma and converts colour in whole numbers, as libjpeg-turbo does by default.
#include "ops/unpack.hpp"

#include <bit>
#include <cmath>

#include "ops/sampling.hpp"
#include "ops/yuv.hpp"

namespace pf::ops {
namespace {

/// The chroma samples along one axis that a pixel takes: its own, and the nearer one beside that.
struct Neighbours {
  Value own, other;

  Neighbours(Value pixel, int step, const Scalar& samples)
      : own(pixel >> std::countr_zero(static_cast<unsigned>(step))),
        other(min(max(((pixel - 1) >> 1) + (pixel & 1), 0), whole(samples - 1))) {}
};

/// Where chroma is halved, a pixel weighs its neighbours 3 to 1, and every other pixel rounds the other way.
/// Any other chroma is repeated, as is one that has at most two columns.
Value chroma_at(Value channel, Value x, Value y, const Format& format, const Extent& samples) {
  const int step_x = chroma_step_x(format), step_y = chroma_step_y(format);
  if (step_x * step_y == 1) return yuv::read({channel}, x, y).front();
  const Neighbours columns(x, step_x, samples.width), rows(y, step_y, samples.height);
  const Value own = load(channel, columns.own, rows.own);
  if (step_x > 2) return own;
  if (step_x == 1) return (own * 3 + load(channel, columns.own, rows.other) + 1 + (y & 1)) >> 2;

  const Scalar far = samples.width > 2, near = 4 - far;
  const Value beside = load(channel, columns.other, rows.own);
  if (step_y == 1) return (own * whole(near) + beside * whole(far) + 1 + (x & 1)) >> 2;
  const Value sides = beside + load(channel, columns.own, rows.other);
  const Value corner = load(channel, columns.other, rows.other);
  return (8 - (x & 1) + own * whole(near * near) + sides * whole(near * far) + corner * whole(far)) >> 4;
}

/// Factors have 16 bits after the point. Green rounds once, for both its terms.
Pixel to_rgb(Value luma, Value blue, Value red) {
  const auto fixed = [](double factor) { return static_cast<int>(std::lround(factor * 0x1p16)); };
  const Value base = (luma << 16) + (1 << 15);
  const auto with = [&](int per_blue, int per_red) {
    Value sum = base - 128 * (per_blue + per_red);
    if (per_blue != 0) sum = sum + blue * per_blue;
    if (per_red != 0) sum = sum + red * per_red;
    return min(max(sum >> 16, 0), 255);
  };
  return {with(0, fixed(1.402)), with(fixed(-0.34414), fixed(-0.71414)), with(fixed(1.772), 0)};
}

}  // namespace

ir::NodeId unpack(ir::Graph& graph, const ir::Node& plain, const Format& stored, Orientation orientation) {
  const auto& input = std::get<ir::Input>(plain.work);
  const auto [width, height] =
      orientation.transposes ? Extent{plain.height, plain.width} : Extent{plain.width, plain.height};
  const auto position = [&, &width = width, &height = height] {
    const Value x = orientation.transposes ? ir::pixel_y() : ir::pixel_x();
    const Value y = orientation.transposes ? ir::pixel_x() : ir::pixel_y();
    return std::pair(orientation.reverses_x ? whole(width - 1) - x : x,
                     orientation.reverses_y ? whole(height - 1) - y : y);
  };
  if (!is_of_jpeg(stored)) {
    const ir::NodeId samples = graph.input(input.index, input.storage, width, height);
    return graph.map({samples}, plain.width, plain.height, [&](const Pixel& pixel) {
      const auto [x, y] = position();
      return yuv::read(pixel, x, y);
    });
  }

  const auto share = [](const Scalar& size, int step) { return step == 1 ? size : ir::ceil(size / step); };
  const Extent samples{share(width, chroma_step_x(stored)), share(height, chroma_step_y(stored))};
  const ir::NodeId luma = graph.input(input.index, yuv::luma_storage(stored), width, height);
  const ir::NodeId chroma =
      graph.input(input.index, yuv::chroma_storage(stored), samples.width, samples.height, 1);
  return graph.map({luma, chroma}, plain.width, plain.height, [&](const Pixel& pixel) {
    const auto [x, y] = position();
    const Value brightness = yuv::read({pixel[0]}, x, y).front();
    const Value blue = chroma_at(pixel[1], x, y, stored, samples);
    return to_rgb(brightness, blue, chroma_at(pixel[2], x, y, stored, samples));
  });
}

}  // namespace pf::ops
