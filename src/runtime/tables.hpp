// Keeps the tables of one plan on its device, so that each is built once.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "plan/plan.hpp"

namespace pf::api {

/// Threads may share one. Beyond its limits, the table that was used longest ago goes.
class TableMemo {
 public:
  static constexpr std::size_t max_tables = 1024;
  static constexpr std::size_t max_bytes = std::size_t{64} << 20U;  ///< A larger table is kept alone.

  /// Table number `index` for these values of the host program.
  std::shared_ptr<void> get(const plan::Plan& plan, int index, std::span<const double> values,
                            const device::Backend& backend);

 private:
  struct Entry {
    std::shared_ptr<void> memory;
    std::size_t bytes;
    std::uint64_t last_use;
  };

  std::mutex mutex_;
  std::map<std::vector<std::uint64_t>, Entry> entries_;  // By the index, then the bits of the arguments.
  std::size_t bytes_ = 0;
  std::uint64_t uses_ = 0;
};

}  // namespace pf::api
