// Sums many equal taps of floats in passes, so that the cost grows with the logarithm of their number.
//
// 101 taps become sums of 8 neighbours, and then 12 of those and 5 single samples. Nothing is ever
// subtracted, as it is from a running sum, so errors do not build up and a NaN spreads only as far as the
// taps reach.
#include <algorithm>
#include <climits>

#include "base/arithmetic.hpp"
#include "ir/fold.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Pixel;
using ir::Value;

/// Up to this many taps cost less than the temporaries of a tree.
constexpr int max_direct_taps = 64;
/// Each level sums so many runs of the level before. The last pass takes fewer than twice as many of any.
constexpr int radix = 8;
/// Temporaries are longer than the image by the taps, so an image that is this many times shorter keeps
/// those.
constexpr int max_growth = 4;

bool suits_tree(const ir::Node& node) {
  const auto* axis = std::get_if<ir::Resample>(&node.work);
  if (axis == nullptr || count(axis->taps) <= max_direct_taps || axis->step != 1 || axis->skips_zeros ||
      node.channels.front().kind != ir::Kind::f32 ||
      !std::ranges::all_of(axis->taps, [&](const ir::Scalar& tap) { return tap.is(axis->taps[0]); }))
    return false;
  const ir::Scalar& side = axis->axis == ir::Axis::x ? node.width : node.height;
  return (count(axis->taps) < min(max_growth * side, INT_MAX - side)).holds();
}

class SumTree {
 public:
  SumTree(ir::Graph& graph, const ir::Node& filter)
      : graph_(graph),
        filter_(filter),
        axis_(std::get<ir::Resample>(filter.work)),
        is_across_(axis_.axis == ir::Axis::x),
        taps_(count(axis_.taps)) {}

  NodeId add() && {
    const NodeId padded = add_padded();
    const NodeId weighed = graph_.resample(padded, {axis_.axis, std::vector(radix, axis_.taps[0])});
    std::vector<Level> levels{{padded, 1}, {weighed, radix, radix / 2}};
    while (taps_ / levels.back().run >= 2 * radix) {
      const int run = radix * levels.back().run;
      levels.push_back({add_sums({levels.back()}, run, taps_ - run), run});
    }
    std::ranges::reverse(levels);
    return add_sums(levels, taps_, 0);
  }

 private:
  /// Its pixel `lead + i` stands for `run` samples of the padded image, from sample i on.
  struct Level {
    NodeId node = 0;
    int run = 1, lead = 0;
  };

  /// It is longer than the image by `more`.
  NodeId add_map(const std::vector<NodeId>& inputs, int more, const ir::PixelFunction& function) {
    return graph_.map(inputs, is_across_ && more > 0 ? filter_.width + more : filter_.width,
                      !is_across_ && more > 0 ? filter_.height + more : filter_.height, function);
  }

  [[nodiscard]] Value index_at(int offset) const {
    const Value own = is_across_ ? ir::pixel_x() : ir::pixel_y();
    return offset == 0 ? own : own + offset;
  }

  [[nodiscard]] Pixel load_at(const Pixel& channels, Value index) const {
    return is_across_ ? load(channels, index, ir::pixel_y()) : load(channels, ir::pixel_x(), index);
  }

  /// The image between its borders.
  NodeId add_padded() {
    return add_map({filter_.inputs[0]}, taps_ - 1, [&](const Pixel& channels) {
      const Value wanted = index_at(-(taps_ / 2));
      const Value folded = fold(axis_.border, wanted, is_across_ ? filter_.width : filter_.height, taps_);
      Pixel pixel = load_at(channels, folded);
      for (int c = 0; c < count(axis_.fill); ++c) {
        const Value fill = axis_.fill[c];
        pixel[c] = select(equal(wanted, folded), pixel[c], fill);
      }
      return pixel;
    });
  }

  /// Covers `length` samples with as many runs of each level in turn as still fit.
  NodeId add_sums(const std::vector<Level>& levels, int length, int more) {
    std::vector<NodeId> inputs;
    for (const Level& level : levels) inputs.push_back(level.node);
    return add_map(inputs, more, [&](const Pixel& all) {
      const int channels = count(filter_.channels);
      Pixel sums;
      int covered = 0;
      for (auto first = all.begin(); const auto [node, run, lead] : levels) {
        for (; covered + run <= length; covered += run) {
          const Pixel terms = load_at({first, first + channels}, index_at(lead + covered));
          for (int c = 0; c < count(sums); ++c)
            sums[c] = run == 1 ? fma(terms[c], axis_.taps[0], sums[c]) : sums[c] + terms[c];
          if (sums.empty()) sums = terms;
        }
        first += channels;
      }
      return sums;
    });
  }

  ir::Graph& graph_;
  const ir::Node& filter_;
  const ir::Resample& axis_;
  bool is_across_;
  int taps_;
};

}  // namespace

std::optional<ir::Graph> sum_by_trees(const ir::Graph& graph) {
  if (std::ranges::none_of(graph.nodes, suits_tree)) return std::nullopt;
  return graph.rebuilt([](ir::Graph& summed, const ir::Node& node, NodeId /*old*/) {
    return suits_tree(node) ? SumTree(summed, node).add() : summed.add(node);
  });
}

}  // namespace pf::plan
