// An image as ops see it: channels R, G, B, A (or Y, A) in a graph, and the format they stand for. More than
// four channels are the layers of one, so an op that treats them alike sees grey.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "base/color_space.hpp"
#include "base/formats.hpp"
#include "ir/graph.hpp"
#include "ir/value.hpp"
#include "ops/move.hpp"
#include "ops/trail.hpp"
#include "pixfuse/format.hpp"

namespace pf::ops {

using ir::Pixel;
using ir::Scalar;
using ir::Value;
using pf::assuming_alpha;

/// The samples in one of the caller's YUV images that a node is made of and nothing else.
struct YuvSource {
  ir::NodeId node = -1;               ///< It says nothing of a picture that has moved on to another node.
  ir::NodeId luma = -1, chroma = -1;  ///< Inputs.
  Format format{};
  Move move{};  ///< Where the node's pixels lie among them.
};

/// The very bits of samples that a value cannot hold: those of u32, i64 and f64. See ops/words.hpp.
struct Words {
  ir::NodeId node = -1;  ///< They say nothing of a picture that has moved on to another node.
  ir::NodeId low = -1, high = -1;
};

/// Says that the rows of a node are in turn the channels of another, which is quicker to store.
struct Rows {
  ir::NodeId node = -1;  ///< It says nothing of a picture that has moved on to another node.
  ir::NodeId channels = -1;
};

struct Picture {
  enum class Part : std::uint8_t { values, low_words, high_words };

  ir::Graph* graph = nullptr;
  ir::NodeId node = -1;  ///< None before a generator.
  /// How the picture would be stored if the pipeline ended here. Its values are i32 if it `is_integer`, and
  /// otherwise unrounded f32, whatever the type.
  Format format{};
  std::optional<YuvSource> source{};
  Trail trail{};
  Words words{};
  Part part = Part::values;
  Rows rows{};
  /// Whether each of its pixels is one of the main input's, or a fill, so that a palette would still hold.
  bool is_only_moved = false;
  std::optional<ColorSpace> color_space{};  ///< If an op has named one.

  /// Another node, whose pixels lie where this picture's do.
  [[nodiscard]] Picture with_node(ir::NodeId other) const { return with_node(other, format); }
  [[nodiscard]] Picture with_node(ir::NodeId other, const Format& stored) const {
    return {graph, other, stored, source, trail, words, part};
  }
  /// The same picture, for an op that has read each pixel from where `to_before` says.
  [[nodiscard]] Picture read_through(const Transform& to_before, ir::Border border = ir::Border::constant,
                                     bool has_perspective = false) const;
  /// The same picture, for an op that has moved its pixels in a way that no matrix tells.
  [[nodiscard]] Picture without_trail() const { return {graph, node, format, source, nullptr, words, part}; }

  [[nodiscard]] int layers() const { return std::max(format.channel_count, 1); }
  /// Of each layer.
  [[nodiscard]] int channels() const { return format.channels() / layers(); }
  /// The channels other than alpha.
  [[nodiscard]] int colors() const;
  [[nodiscard]] bool is_integer() const { return part != Part::values || holds_exact_integers(format); }

  /// What its node holds for a sample that is that number.
  [[nodiscard]] Scalar sample(const Scalar& number) const;
  /// Likewise, inside a trace.
  [[nodiscard]] Value constant(int number) const;
};

inline Extent extent_of(const Picture& picture) {
  const ir::Node& node = (*picture.graph)[picture.node];
  return {node.width, node.height};
}

/// Pins the answer, and not the sizes.
inline bool differ(const Extent& a, const Extent& b) {
  return (abs(a.width - b.width) + abs(a.height - b.height) > 0).holds();
}

/// The shares of R, G and B in luma, under BT.601, BT.709 and BT.2020.
inline constexpr std::array<std::array<double, 3>, 3> luma_weights{
    {{0.299, 0.587, 0.114}, {0.2126, 0.7152, 0.0722}, {0.2627, 0.678, 0.0593}}};

/// The format most like `format` that has this many channels. Those that come of data are data.
Format with_channels(Format format, int channels);

/// Applies `function` to each pixel. It may change the number of channels.
Picture map(const Picture& in, const ir::PixelFunction& function);

/// Applies `function` to each colour, given with its index, and passes alpha through.
Picture map_color(const Picture& in, const std::function<Value(Value, int)>& function);

/// A node for each channel of a picture that has layers.
std::vector<ir::NodeId> pick_each(const Picture& in);

/// An image of that size, all of whose pixels `move` finds inside `in`.
Picture moved(const Picture& in, const Extent& size, const Move& move);

/// An f32 picture made from nothing but `ir::pixel_x` and `ir::pixel_y`.
Picture generate(ir::Graph& graph, const Scalar& width, const Scalar& height,
                 const std::function<Pixel()>& function);

/// The picture as an op that needs an alpha takes it.
Picture assuming_alpha(const Picture& picture);

/// Lays a picture that has an alpha over one grey, or over R, G and B.
Picture flatten(const Picture& picture, const std::vector<Scalar>& color = {1});

/// Multiplies colour by the last channel.
Pixel premultiply(Pixel pixel);
/// Divides colour by the last channel. Where that is 0, colour is 0.
Pixel unpremultiply(Pixel pixel);

}  // namespace pf::ops
