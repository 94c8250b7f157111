// Which values can differ between the pixels of a strip, and which assignments have to mind that.
#pragma once

#include <vector>

#include "ir/program.hpp"

namespace pf::cpu {

/// Both are indexed by id.
struct Divergence {
  /// Whether a value can differ between the lanes that run it. One word holds any other.
  std::vector<bool> varies;
  /// Whether, while an `assign` runs, other lanes can be waiting that will read their old value. Of a load:
  /// whether any can be waiting.
  std::vector<bool> masked;
};

Divergence find_divergence(const ir::Program& program);

}  // namespace pf::cpu
