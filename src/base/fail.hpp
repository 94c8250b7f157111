// Raising errors: `fail` for what a user did, `ensure` for what pixfuse itself must never do.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "pixfuse/error.hpp"

namespace pf {

template <class... Args>
[[noreturn]] void fail(Error::Kind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

[[noreturn]] inline void internal_error(const char* what) {
  throw std::logic_error(fmt::format("internal error in pixfuse: {}", what));
}

inline void ensure(bool condition, const char* otherwise) {
  if (!condition) internal_error(otherwise);
}

}  // namespace pf
