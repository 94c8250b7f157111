// Which nodes go into which kernel.
#pragma once

#include <optional>
#include <vector>

#include "ir/graph.hpp"
#include "plan/plan.hpp"

namespace pf::plan {

/// The nodes of one kernel. Any may be absent, but not all. What else they read is in memory.
struct Group {
  std::optional<ir::NodeId> head{}, y{}, x{}, tail{};
  std::optional<ir::NodeId> rounding{};  ///< The Map between x and y, if they go in that order.
  ir::NodeId source = 0;                 ///< The head, or else the node that the filter reads.
  ir::NodeId result = 0;

  [[nodiscard]] std::optional<ir::NodeId> last_filter() const { return x && !rounding ? x : y; }
};

/// In an order in which they can run.
std::vector<Group> find_groups(const ir::Graph& graph, const Options& options);

/// The group's filter, with no uniform numbered and no window's program yet.
Filter filter_of(const ir::Graph& graph, const Group& group);

/// For a group that has one.
const ir::Rounding& rounding_of(const ir::Graph& graph, const Group& group);

}  // namespace pf::plan
