// Reading images from pixel code.
#include <bit>
#include <cmath>

#include "base/arithmetic.hpp"
#include "ops/filtering.hpp"
#include "ops/pixel_code.hpp"

namespace pf::ops {
namespace {

Value nearest(Value offset) {
  return offset.kind() == ir::Kind::i32 ? offset : round_to_int(floor(bounded(offset) + 0.5F));
}

/// How far from 0 an offset can be.
double reach_of(Value offset) {
  return offset.op() == ir::Op::constant
             ? std::abs(static_cast<double>(std::bit_cast<std::int32_t>(offset.imm())))
             : INFINITY;
}

}  // namespace

Pixel Readable::at(Value dx, Value dy) const {
  const Extent image = extent_of(picture);
  dx = nearest(dx);
  dy = nearest(dy);
  const bool same_size = image.width.is(output.width) && image.height.is(output.height);
  if (same_size && reach_of(dx) == 0 && reach_of(dy) == 0) return channels;
  const auto moved = [](Value position, Value offset) {
    return reach_of(offset) == 0 ? position : position + offset;
  };
  const Value x = moved(ir::pixel_x(), dx);
  const Value y = moved(ir::pixel_y(), dy);
  const Scalar overhang = ir::max(ir::max(output.width - image.width, output.height - image.height), 0);
  return pixel_at(channels, x, y, image.width, image.height,
                  outside.value_or(Outside{ir::Border::reflect101}),
                  overhang + std::max(reach_of(dx), reach_of(dy)));
}

Pixel Readable::sample(Value x, Value y) const {
  const Extent image = extent_of(picture);
  const Outside beyond = outside.value_or(Outside{.fill = std::vector<Scalar>(picture.channels(), 0)});
  const Position across = position_at(x);
  const Position down = position_at(y);
  const bool weighs = has_straight_alpha(picture);
  const auto tap = [&](Value column, Value row) {
    const Pixel pixel = pixel_at(channels, column, row, image.width, image.height, beyond, INFINITY);
    return weighs ? premultiply(pixel) : pixel;
  };
  const auto along = [&](Value row) {
    const Pixel left = tap(across.index, row);
    return lerp(left, tap(across.index + 1, row), across.fraction, picture.format);
  };
  const Pixel upper = along(down.index);
  const Pixel mixed = lerp(upper, along(down.index + 1), down.fraction, picture.format);
  return weighs ? unpremultiply(mixed) : mixed;
}

Picture draw(const Picture& like, const Extent& size, const std::vector<Picture>& images,
             const std::function<Pixel(std::vector<Readable>)>& code) {
  std::vector<ir::NodeId> nodes;
  for (const Picture& image : images) nodes.push_back(image.node);
  const ir::NodeId node = like.graph->map(nodes, size.width, size.height, [&](const Pixel& all) {
    std::vector<Readable> readable;
    for (auto next = all.begin(); const Picture& image : images) {
      readable.push_back({image, {next, next + image.channels()}, size});
      next += image.channels();
    }
    return code(std::move(readable));
  });
  return map({like.graph, node, like.format}, [](const Pixel& pixel) { return pixel; });
}

}  // namespace pf::ops
