// Writes the kernel that builds a table of taps.
#pragma once

#include <string>

#include "ir/tap_table.hpp"

namespace pf::cuda {

/// The kernel has a record for each table, with a device::Plane and then the arguments.
struct TableRecord {
  std::size_t plane_at = 0, bytes = 0;
};

/// Its entry point is pixfuse_tap_tables.
std::string emit_builder(const ir::TapTable& table, const TableRecord& record);

}  // namespace pf::cuda
