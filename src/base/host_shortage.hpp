// Turns the standard library's want of memory into an Error, at the entries of the library.
#pragma once

#include <new>

#include "pixfuse/error.hpp"

namespace pf {

/// Made ahead, as there may be no memory for its message later. A copy shares that message.
inline const Error host_shortage(Error::Kind::memory,
                                 "out of host memory; free some, or work on less at a time");

auto reporting_shortage(const auto& action) try { return action(); } catch (const std::bad_alloc&) {
  throw Error(host_shortage);
}

}  // namespace pf
