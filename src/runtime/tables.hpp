// Keeps the tables of one plan, so that each is built once.
#pragma once

#include <memory>
#include <span>

#include "base/lru_cache.hpp"
#include "device/device.hpp"
#include "plan/plan.hpp"

namespace pf::runtime {

/// Threads may share one.
class TableCache {
 public:
  static constexpr std::size_t max_tables = 1024;
  static constexpr std::size_t max_bytes = std::size_t{64} << 20U;

  /// Table number `index` for these values of the host program, on the plan's device.
  std::shared_ptr<void> on(const device::Device& device, const plan::Plan& plan, int index,
                           std::span<const double> values) const {
    return get(&device, plan, index, values);
  }
  /// Likewise for bounds inference to read.
  std::shared_ptr<void> on_host(const plan::Plan& plan, int index, std::span<const double> values) const {
    return get(nullptr, plan, index, values);
  }

 private:
  std::shared_ptr<void> get(const device::Device* device, const plan::Plan& plan, int index,
                            std::span<const double> values) const;

  mutable LruCache<std::shared_ptr<void>> tables_{max_tables, max_bytes};
};

}  // namespace pf::runtime
