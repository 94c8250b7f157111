// Allocating pixels in host memory.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace pf {

/// Unset bytes that start on a cache line.
inline std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 64, bytes) != 0) {
    fail(Error::Kind::memory, "out of host memory for {} bytes", with_commas(bytes));
  }
  return {memory, std::free};
}

}  // namespace pf
