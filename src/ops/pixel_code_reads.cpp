// Reading images from pixel code.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/arithmetic.hpp"
#include "ops/filtering.hpp"
#include "ops/pixel_code.hpp"

namespace pf::ops {
namespace {

/// Each is a port, and ports travel in a kernel's arguments.
constexpr int max_picks = 64;

Value nearest(Value offset) {
  return offset.kind() == ir::Kind::i32 ? offset : round_to_int(floor(bounded(offset) + 0.5F));
}

/// How far from 0 an offset can be.
double reach_of(Value offset) {
  return offset.op() == ir::Op::constant
             ? std::abs(static_cast<double>(std::bit_cast<std::int32_t>(offset.imm())))
             : INFINITY;
}

void check_layers(const ir::Graph& graph, ir::NodeId id, const Location& where) {
  const ir::Node& node = graph[id];
  const std::vector<ir::Origin> origins = graph.origins(node.inputs);
  int picks = 0;
  for (const ir::Instruction& read : graph.as<ir::Map>(id)->program.code) {
    if (read.op != ir::Op::input && read.op != ir::Op::load) continue;
    const int layers = graph[origins[read.imm].node].layers;
    if (layers > 1 && layers != node.layers)
      where.fail("this code runs for each channel, but its images have {} and {}", layers, node.layers);
    if (layers == 1 && graph.as<ir::Pick>(origins[read.imm].node) != nullptr) ++picks;
  }
  if (picks > max_picks) {
    where.fail(
        "this code may read {} channels by their index, and {} is the limit; choose them with swizzle "
        "first, or use matrix",
        picks, max_picks);
  }
  if (node.layers > 1 && node.channels.size() > 1) {
    where.fail("this code runs for each of {} channels, so it has to return a float; p[i] is one of them",
               node.layers);
  }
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

Picture draw(const Picture& like, const Extent& size, const std::vector<Drawn>& images, const Location& where,
             const std::function<Pixel(std::vector<Readable>)>& code) {
  ir::Graph& graph = *like.graph;
  std::vector<ir::NodeId> nodes;
  for (const auto& [image, with_all_layers] : images) {
    nodes.push_back(image.node);
    if (with_all_layers) std::ranges::copy(pick_each(image), std::back_inserter(nodes));
  }
  const ir::NodeId node = graph.map(nodes, size.width, size.height, [&](const Pixel& all) {
    std::vector<Readable> readable;
    for (auto next = all.begin(); const auto& [image, with_all_layers] : images) {
      const auto own = std::exchange(next, next + image.channels());
      const auto layers = std::exchange(next, next + (with_all_layers ? image.layers() : 0));
      readable.push_back({image, {own, layers}, {layers, next}, size});
    }
    return code(std::move(readable));
  });
  check_layers(graph, node, where);
  return like.with_node(node, with_channels(like.format, count(graph[node].channels) * graph[node].layers));
}

}  // namespace pf::ops
