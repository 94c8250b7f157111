// The host's threads.
#pragma once

#include <functional>

namespace pf::cpu {

/// The most threads that a job may get.
int available_threads();

/// No more than are wanted or available, nor than a `limit` other than 0.
int threads_up_to(int wanted, int limit);

/// Calls `work` that many times at once, in the default floating-point mode. Where threads cannot be
/// started it calls it once, so `work` has to take tasks until none is left.
void run_threads(int threads, const std::function<void()>& work);

}  // namespace pf::cpu
