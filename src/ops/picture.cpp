// The ways in which ops add Maps to the graph.
#include "ops/picture.hpp"

#include <string>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"

namespace pf::ops {
namespace {

/// The format most like `format` that has this many channels.
Format with_channels(Format format, int channels) {
  if (channels == format.channels()) return format;
  const std::string_view letters = format.order.letters();
  const bool blue_first = letters.find('b') < letters.find('r');
  format = with_order(format, channels >= 3 && blue_first ? Order(std::string_view("bgra", channels))
                                                          : standard_order(channels));
  return format.layout == Layout::packed ? with_type(format, format.type) : format;
}

}  // namespace

int Picture::colors() const { return channels() - (has_alpha(format) ? 1 : 0); }

Picture map(const Picture& in, const ir::PixelFunction& function) {
  const ir::NodeId node = in.graph->map(in.node, function);
  return {in.graph, node, with_channels(in.format, count((*in.graph)[node].channels))};
}

Picture map_color(const Picture& in, const std::function<Value(Value, int)>& function) {
  return map(in, [&](Pixel pixel) {
    for (int c = 0; c < in.colors(); ++c) pixel[c] = function(pixel[c], c);
    return pixel;
  });
}

Picture as_crop_of(const Picture& in, Picture box, const Scalar& x, const Scalar& y) {
  if (!in.source || in.source->node != in.node) return box;
  box.source = in.source;
  box.source->node = box.node;
  box.source->x = in.source->x + x;
  box.source->y = in.source->y + y;
  return box;
}

Picture generate(ir::Graph& graph, const Scalar& width, const Scalar& height,
                 const std::function<Pixel()>& function) {
  const ir::NodeId node = graph.map({}, width, height, [&](const Pixel&) { return function(); });
  return {&graph, node, with_channels(Format::rgbf32, count(graph[node].channels))};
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
