// The ways in which ops add Maps to the graph.
#include "ops/picture.hpp"

#include <algorithm>
#include <string>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"

namespace pf::ops {

Format with_channels(Format format, int channels) {
  if (channels == format.channels()) return format;
  if (channels > 4 || format.channel_count != 0) {
    Format data = Format::of_channels(channels, format.type);
    if (format.layout == Layout::planar && !format.is_yuv()) data.layout = Layout::planar;
    data.bits = without_yuv(format).bits;
    data.labels = format.labels;
    return data;
  }
  const std::string_view letters = format.order.letters();
  const bool blue_first = letters.find('b') < letters.find('r');
  format = with_order(format, channels >= 3 && blue_first ? Order(std::string_view("bgra", channels))
                                                          : standard_order(channels));
  return format.layout == Layout::packed ? with_type(format, format.type) : format;
}

Scalar Picture::sample(const Scalar& number) const {
  if (part == Part::values) return number;
  const bool is_low = part == Part::low_words;
  if (format.type == SampleType::f64)
    return Scalar::apply(is_low ? ir::HostOp::low_word : ir::HostOp::high_word, number);
  return is_low ? number - 0x1p32 * floor(number / 0x1p32 + 0.5) : floor(number / 0x1p32);
}

Value Picture::constant(int number) const {
  return is_integer() ? Value(static_cast<std::int32_t>(sample(number).peek())) : to_float(Value(number));
}

int Picture::colors() const { return channels() - (has_alpha(format) ? 1 : 0); }

Picture Picture::read_through(const Transform& to_before, ir::Border border, bool has_perspective) const {
  if (!trail) return *this;
  const Extent size = extent_of(*this);
  bool stays = size.width.is(trail->size.width) && size.height.is(trail->size.height);
  for (int i = 0; i < 9; ++i) stays = stays && to_before[i / 3][i % 3].is(identity_matrix[i / 3][i % 3]);
  Picture result = *this;
  if (!stays) result.trail = std::make_shared<Step>(Step{size, trail, to_before, border, has_perspective});
  return result;
}

Picture map(const Picture& in, const ir::PixelFunction& function) {
  const ir::NodeId node = in.graph->map(in.node, function);
  return in.with_node(node, with_channels(in.format, count((*in.graph)[node].channels) * in.layers()));
}

Picture map_color(const Picture& in, const std::function<Value(Value, int)>& function) {
  return map(in, [&](Pixel pixel) {
    for (int c = 0; c < in.colors(); ++c) pixel[c] = function(pixel[c], c);
    return pixel;
  });
}

std::vector<ir::NodeId> pick_each(const Picture& in) {
  std::vector<ir::NodeId> picks(in.layers());
  for (int layer = 0; layer < in.layers(); ++layer) picks[layer] = in.graph->pick(in.node, {layer});
  return picks;
}

Picture moved(const Picture& in, const Extent& size, const Move& move) {
  const auto pick = [&](const Pixel& source) { return move.load(source); };
  Picture out = in.with_node(in.graph->map({in.node}, size.width, size.height, pick));
  if (in.source && in.source->node == in.node && !move.x.start.is_on_device() &&
      !move.y.start.is_on_device()) {
    out.source->node = out.node;
    out.source->move = in.source->move.then(move);
  }
  return out.read_through(move.matrix());
}

Picture generate(ir::Graph& graph, const Scalar& width, const Scalar& height,
                 const std::function<Pixel()>& function) {
  const ir::NodeId node = graph.map({}, width, height, [&](const Pixel&) { return function(); });
  return {&graph, node, with_channels(Format::rgbf32, count(graph[node].channels))};
}

Picture assuming_alpha(const Picture& picture) {
  return picture.with_node(picture.node, assuming_alpha(picture.format));
}

Picture flatten(const Picture& picture, const std::vector<Scalar>& color) {
  const Picture in = assuming_alpha(picture);
  if (!has_alpha(in.format) || in.is_integer()) return picture;
  return map(in, [&](Pixel pixel) {
    if (in.format.alpha == Alpha::straight) pixel = premultiply(pixel);
    const Value through = 1.0F - pixel.back();
    Pixel flat;
    for (int c = 0; c < std::max(in.colors(), count(color)); ++c)
      flat.push_back(fma(color[c % count(color)], through, pixel[c % in.colors()]));
    return flat;
  });
}

Pixel premultiply(Pixel pixel) {
  for (int c = 0; c + 1 < count(pixel); ++c) pixel[c] = pixel[c] * pixel.back();
  return pixel;
}

Pixel unpremultiply(Pixel pixel) {
  // A denormal alpha counts as none: its reciprocal would overflow.
  const Value alpha = pixel.back();
  const Value none = abs(alpha) < 0x1p-126F;
  const Value reciprocal = 1.0F / select(none, 1.0F, alpha);
  for (int c = 0; c + 1 < count(pixel); ++c) pixel[c] = select(none, 0.0F, pixel[c] * reciprocal);
  return pixel;
}

}  // namespace pf::ops
