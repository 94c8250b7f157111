// A source holds raw bits, which no pass of the planner changes the meaning of.
#include "ops/device_numbers.hpp"

#include <numbers>

#include "base/arithmetic.hpp"
#include "ir/flow.hpp"
#include "ir/random.hpp"
#include "ir/scalar_math.hpp"
#include "ops/codec.hpp"

namespace pf::ops {
namespace {

ir::NodeId raw_bits_of(ir::Graph& graph, ir::NodeId node) {
  return graph.map(node, [](Pixel pixel) {
    for (Value& v : pixel) v = v.kind() == ir::Kind::f32 ? float_bits(v) : v;
    return pixel;
  });
}

Scalar draw_word(ir::HostProgram& host) { return floor(host.draw() * 0x1p32) - 0x1p31; }

}  // namespace

std::vector<Scalar> numbers_of(ir::Graph& graph, ir::NodeId pixel) {
  const ir::NodeId raw = raw_bits_of(graph, pixel);
  std::vector<Scalar> numbers;
  for (const ir::Channel& channel : graph[pixel].channels)
    numbers.push_back(graph.read({raw, count(numbers)}, 0, 0,
                                 channel.kind == ir::Kind::f32 ? SampleType::f32 : SampleType::i32));
  return numbers;
}

std::vector<Scalar> numbers_of(const Picture& picture, std::string_view name, const Location& where) {
  const Extent size = extent_of(picture);
  if (differ(size, {1, 1})) {
    where.fail(
        "only an image of 1x1 pixels can stand for a number, and {} is {:.0f}x{:.0f}; take its mean first",
        name, size.width.pin(), size.height.pin());
  }
  return numbers_of(*picture.graph, picture.node);
}

std::vector<Scalar> numbers_in_row(ir::Graph& graph, int index, const Format& format, const Extent& size,
                                   int length) {
  using enum SampleType;
  const bool is_read_in_place =
      format.type == f32 || format.type == i32 || format.type == f64 || format.type == i64;
  const auto as_floats = [&] {
    const Picture row = load(graph, index, format, size.width, size.height, Gamut::rgb);
    return raw_bits_of(graph, convert(row, Format::grayf32, false).node);
  };
  const ir::NodeId raw =
      is_read_in_place ? graph.input(index, {sample_bytes(format)}, size.width, size.height) : as_floats();
  std::vector<Scalar> numbers(length);
  for (int x = 0; x < length; ++x)
    numbers[x] = graph.read({raw, 0}, x, 0, is_read_in_place ? format.type : f32);
  return numbers;
}

Scalar draw_uniform(ir::HostProgram& host, const Scalar& low, const Scalar& high) {
  return low + host.draw() * (high - low);
}

Scalar draw_whole(ir::HostProgram& host, const Scalar& low, const Scalar& high) {
  return ceil(low) + floor(host.draw() * ir::max(ceil(high) - ceil(low), 0));
}

/// By Box and Muller's method.
Scalar draw_normal(ir::HostProgram& host, const Scalar& mean, const Scalar& deviation) {
  const Scalar radius = sqrt(-2 * logarithm(1 - host.draw()));
  return mean + deviation * radius * Scalar::apply(ir::HostOp::cos, 2 * std::numbers::pi * host.draw());
}

std::array<Value, 2> draw_for_pixel(ir::HostProgram& host, int layers) {
  std::vector<Scalar> indices(layers);
  for (int layer = 0; layer < layers; ++layer) indices[layer] = layer;
  std::array key{Value(draw_word(host), ir::Kind::i32), Value(draw_word(host), ir::Kind::i32)};
  if (layers > 1) key[1] = key[1] ^ Value(host.layered(indices), ir::Kind::i32);
  for (const Value round : ir::open_rounds()) key = ir::threefry(key, {round, 0});
  return ir::threefry(key, {ir::pixel_x(), ir::pixel_y()});
}

}  // namespace pf::ops
