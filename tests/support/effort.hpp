// How much a test may do, since sanitizers make everything tens of times slower.
#pragma once

#include <cstdlib>

namespace pf::test {

inline bool is_sanitized() { return std::getenv("PIXFUSE_SANITIZED") != nullptr; }

/// How many seeds or samples to try.
inline unsigned trials(unsigned usual) { return is_sanitized() ? usual / 10 : usual; }

}  // namespace pf::test
