// A box over 16-bit codes, or over colour that is weighed by alpha, as an exact sum of integers.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "plan/code_filters.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

/// Up to this many taps, both axes together, are as quick one by one.
constexpr int few_added_taps = 14;
/// The square of it is as many codes as an i32 can sum.
constexpr int max_added_taps = 181;

bool only_adds(const ir::Resample& axis) {
  return axis.step == 1 && count(axis.taps) <= max_added_taps && has_equal_taps(axis);
}

ir::NodeId add_box(ir::Graph& graph, const CodeFilter& filter, ir::NodeId /*old*/) {
  ir::NodeId node = filter.source;
  for (ir::Resample axis : {filter.y, filter.x}) {
    std::ranges::fill(axis.taps, 1);
    axis.skips_zeros = false;
    if (count(axis.taps) > 1) node = graph.resample(node, axis);
  }
  return graph.map(node, [&](ir::Pixel sums) {
    for (ir::Value& sum : sums) sum = ir::affine({{to_float(sum), filter.x.taps[0] * filter.y.taps[0]}});
    return sums;
  });
}

}  // namespace

std::optional<ir::Graph> add_whole_codes(const ir::Graph& graph) {
  CodeFilters filters = find_code_filters(graph, UINT16_MAX, few_added_taps);
  std::erase_if(filters, [](const auto& it) { return !only_adds(it.second.x) || !only_adds(it.second.y); });
  if (filters.empty()) return std::nullopt;
  return replace_filters(graph, filters, add_box);
}

}  // namespace pf::plan
