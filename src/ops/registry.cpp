// The one list of ops that feeds the parser and the manual.
#include <algorithm>

#include "base/fork_guard.hpp"
#include "base/strings.hpp"
#include "ops/op.hpp"
#include "ops/synonyms.hpp"

namespace pf::ops {

const std::vector<Op>& registry() {
  const ForkGuard fork_guard;
  static const std::vector<Op> all = [] {
    std::vector<Op> ops;
    for (const std::vector<Op>& family :
         {batching_ops(),    bilateral_ops(),  channel_ops(),   color_ops(),
          color_space_ops(), compose_ops(),    enhance_ops(),   filter_ops(),
          format_ops(),      generator_ops(),  geometry_ops(),  level_ops(),
          lut_ops(),         pixel_code_ops(), policy_ops(),    random_geometry_ops(),
          rank_ops(),        resize_ops(),     statistic_ops(), stencil_ops(),
          tone_ops(),        warp_ops()}) {
      ops.insert(ops.end(), family.begin(), family.end());
    }
    for (Op& op : ops) {
      if (op.takes_condition()) {
        op.args.push_back({.name = "when",
                           .type = Parameter::Type::flag,
                           .doc = "the images for which it is false stay as they are",
                           .optional = true});
      }
    }
    std::ranges::sort(ops, {}, &Op::name);
    return ops;
  }();
  return all;
}

const Op* find_op(std::string_view name) {
  const std::string wanted = lowercase(name);
  for (const Op& op : registry()) {
    if (op.name == wanted || (!op.alias.empty() && op.alias == wanted)) return &op;
  }
  return nullptr;
}

std::string unknown_op(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Op& op : registry()) names.push_back(op.name);
  const std::optional<std::string_view> meant = op_meant_by(name);
  return fmt::format("unknown op '{}'{}", name,
                     meant ? fmt::format("; did you mean {}?", *meant) : suggestion(name, names));
}

}  // namespace pf::ops
