// Sizes as the ints that SDL and the keys count in.
#pragma once

namespace pf::cli {

int count(const auto& container) { return static_cast<int>(container.size()); }

}  // namespace pf::cli
