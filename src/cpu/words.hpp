// Memory for tables and sums that are written before they are read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/host_memory.hpp"

namespace pf::cpu {

/// Unset, and aligned for any vector.
class Words {
 public:
  /// To grow, it forgets what it held.
  std::int32_t* reserve(std::ptrdiff_t words) {
    if (words > size_) memory_ = allocate_on_host(sizeof(std::int32_t) * (size_ = words));
    return data();
  }
  [[nodiscard]] std::int32_t* data() const { return static_cast<std::int32_t*>(memory_.get()); }

 private:
  std::shared_ptr<void> memory_;
  std::ptrdiff_t size_ = 0;
};

}  // namespace pf::cpu
