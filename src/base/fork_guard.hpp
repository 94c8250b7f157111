// Keeps a fork from copying a lock that another thread holds, which nothing in the child would release.
#pragma once

namespace pf {

/// While one lives, a fork in any other thread waits. Hold one around each lock, and each first use of a
/// function's static, that a forked child may reach. Never hold one over work on pixels, a caller's callback
/// or the start of the CUDA driver. They nest, and threads that hold one do not wait for each other.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

}  // namespace pf
