// Shields arithmetic from the floating-point mode of the caller's thread.
#pragma once

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace pf {

/// While it lives, this thread rounds to nearest, keeps denormals and traps nothing. Any library built
/// with -ffast-math can leave a thread flushing denormals, which would change results.
class DefaultFloatMode {
 public:
#ifdef __x86_64__
  // fegetenv would also save the x87 unit, which takes a hundred times as long.
  DefaultFloatMode() : saved_(_mm_getcsr()) { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatMode() { _mm_setcsr(saved_); }
#else
  DefaultFloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&saved_); }
#endif
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
#ifdef __x86_64__
  unsigned saved_;
#else
  std::fenv_t saved_{};
#endif
};

}  // namespace pf
