// The only file that knows of oneTBB. A job for one thread never calls it.
#include "backend/cpu/threads.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>

#include "base/float_mode.hpp"

namespace pf::cpu {

int available_threads() {
  // A forked child has the pool's locks, in whatever state they were, but none of its threads.
  static const pid_t pool_owner = getpid();
  return getpid() == pool_owner ? tbb::this_task_arena::max_concurrency() : 1;
}

int threads_up_to(int wanted, int limit) {
  if (wanted < 2 || limit == 1) return 1;
  return std::min({wanted, available_threads(), limit == 0 ? wanted : limit});
}

void run_threads(int threads, const std::function<void()>& work) {
  const auto run = [&](int /*thread*/) {
    const DefaultFloatMode float_mode;
    work();
  };
  if (threads == 1) return run(0);
  // A context of its own, or the cancelling of a caller's task would leave the output unwritten.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_for(0, threads, run, tbb::simple_partitioner(), context);
}

}  // namespace pf::cpu
