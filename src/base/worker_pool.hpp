// The one pool of threads, for the tiles of a kernel, the frames of a queue and the files of a batch alike.
#pragma once

#include <functional>

namespace pf {

/// The cores that the process may use. A child that was forked after the pool had started has one.
int available_threads();

/// Makes the process take itself for one with so many cores, and returns the last number. It is for tests.
int pretend_cores(int number);

/// No more than are wanted or available, nor than a `limit` other than 0.
int threads_up_to(int wanted, int limit);

/// Calls `work` on this thread and on up to `threads - 1` others, in the default floating-point mode. Others
/// join only while a core is spare, so `work` has to take tasks until none is left. It throws the first
/// error.
void run_threads(int threads, const std::function<void()>& work);

/// Calls `task` with each index below `count`, likewise. After an error, no further one starts.
void for_each_index(int count, int threads, const std::function<void(int)>& task);

/// Gives `task`, which may block but not throw, a thread of its own at once. Throws a std::system_error if
/// none can be started.
void start_task(std::function<void()> task);

}  // namespace pf
