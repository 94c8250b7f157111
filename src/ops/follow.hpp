// Takes masks through the geometry of an image.
#pragma once

#include <string_view>

#include "ops/picture.hpp"

namespace pf::ops {

/// Throws unless the trail of that output is exact, and depends on no sample but those of the graph's first
/// `sources`, which are of params.
void check_can_follow(const Picture& output, std::string_view name, int sources);

/// Each step takes the nearest label, or `fill` where it finds none.
Picture follow(const Trail& trail, Picture masks, int fill);

}  // namespace pf::ops
