// Finds the filters whose source is whole codes, for the passes that give them integer forms.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "ir/graph.hpp"

namespace pf::plan {

/// Filters down the columns and then along the rows. One that is absent has the one tap 1.
struct CodeFilter {
  ir::NodeId source = 0;  ///< A Map that ends by making floats of its codes.
  ir::Resample x{.axis = ir::Axis::x, .taps = {1}}, y{.axis = ir::Axis::y, .taps = {1}};
  std::vector<ir::NodeId> x_tables{}, y_tables{};
};

/// By the id of their last node.
using CodeFilters = std::map<ir::NodeId, CodeFilter>;

/// Those of codes up to `full_scale`, whose axes have one border, with no fill but 0, and both a window or
/// neither. Filters with so few taps that f32 is as quick are left out.
CodeFilters find_code_filters(const ir::Graph& graph, int full_scale, int few_taps);

/// Whether all its taps are one positive number.
bool has_equal_taps(const ir::Resample& axis);

/// A new graph, in which `add` makes what stands for each of those filters, given its old id. The filter's
/// source is then a Map of the codes themselves.
ir::Graph replace_filters(const ir::Graph& graph, CodeFilters filters,
                          const std::function<ir::NodeId(ir::Graph&, const CodeFilter&, ir::NodeId)>& add);

}  // namespace pf::plan
