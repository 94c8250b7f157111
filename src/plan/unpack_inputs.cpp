// Puts in the Maps that unpack inputs. No pass that decides a bit has seen them, so a JPEG's planes give just
// what its decoded pixels would.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {

ir::Graph unpack_inputs(ir::Graph graph, const Options& options) {
  std::vector<Unpacked> all;
  const ir::Graph whole = graph.rebuilt([&](ir::Graph& next, ir::Node node, ir::NodeId /*old*/) {
    const bool is_input = options.unpack && std::holds_alternative<ir::Input>(node.work);
    const std::optional<Unpacked> unpacked = is_input ? options.unpack(next, node) : std::nullopt;
    return unpacked ? all.emplace_back(*unpacked).node : next.add(std::move(node));
  });
  if (all.empty()) return graph;

  // A filter takes its head along the rows, so under a transpose each load would have a cache line of its
  // own.
  const bool has_filter = std::ranges::any_of(
      whole.nodes, [](const ir::Node& node) { return std::holds_alternative<ir::Resample>(node.work); });
  const std::vector<bool> once = are_read_once(whole);
  std::vector<bool> shared(whole.nodes.size(), true);
  for (const auto& [node, transposes] : all) shared[node] = !once[node] || (transposes && has_filter);
  return fuse_maps(whole, shared);
}

}  // namespace pf::plan
