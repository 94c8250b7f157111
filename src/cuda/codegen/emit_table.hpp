// Writes the kernel that builds a table of taps.
#pragma once

#include <string>

#include "ir/tap_table.hpp"

namespace pf::cuda {

/// Its entry point is pixfuse_tap_tables.
std::string emit_builder(const ir::TapTable& table);

}  // namespace pf::cuda
