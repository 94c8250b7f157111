// The only file that knows of oneTBB. A job for one thread never calls it.
#include "cpu/threads.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <system_error>
#include <thread>
#include <vector>

#include "base/float_mode.hpp"
#include "base/fork_guard.hpp"
#include "device/interruption.hpp"

namespace pf::cpu {
namespace {

/// With a context of its own, or the cancelling of a caller's task would leave the output unwritten.
void in_pool(int threads, const std::function<void(int)>& run) {
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_for(0, threads, run, tbb::simple_partitioner(), context);
}

/// Whether so many threads can exist at once, and leave oneTBB's allocator what it takes for them.
bool has_room_for(int threads) try {
  std::atomic<int> settled = 0;
  std::vector<std::jthread> started;
  std::promise<void> promise;  // Its end releases them.
  const auto stay = [&settled, end = promise.get_future().share()] {
    void* volatile first = std::malloc(1);  // It gives the thread a heap, which takes addresses too.
    std::free(first);
    ++settled;
    end.wait();
  };
  while (std::ssize(started) < threads) started.emplace_back(stay);
  while (settled < threads) std::this_thread::yield();
  // With less than 128 MiB, glibc may have left a thread without a heap, and would try again at any time.
  const std::size_t spare = (std::size_t{128} + threads) << 20U;
  void* const room = mmap(nullptr, spare, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, spare) == 0;
} catch (const std::system_error&) {
  return false;
}

/// oneTBB starts each thread on first need, and ends the process if it cannot. So all are needed at once,
/// just after as many others have shown that there is room.
bool start_pool() {
  static std::atomic<int> started = 1;
  const int threads = available_threads();
  if (threads <= started) return true;
  if (!has_room_for(threads)) return false;
  // Some may be busy with the caller's own tasks, and never come.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  std::atomic<int> present = 0;
  in_pool(threads, [&](int /*thread*/) {
    ++present;
    while (present < threads && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  });
  started = threads;
  return true;
}

/// Only the caller's thread hears of an interruption, and another may be deep in one pixel's loop.
void poll_until_idle(device::Interruption& interruption, const std::atomic<int>& working) {
  constexpr std::chrono::milliseconds patience{20};
  const auto start = std::chrono::steady_clock::now();
  while (working > 0) {
    interruption.poll();
    std::chrono::steady_clock::now() - start < patience ? std::this_thread::yield()
                                                        : std::this_thread::sleep_for(patience / 20);
  }
}

}  // namespace

int available_threads() {
  const ForkGuard fork_guard;
  // A forked child has the pool's locks, in whatever state they were, but none of its threads.
  static const pid_t pool_owner = getpid();
  return getpid() == pool_owner ? tbb::this_task_arena::max_concurrency() : 1;
}

int threads_up_to(int wanted, int limit) {
  if (wanted < 2 || limit == 1) return 1;
  return std::min({wanted, available_threads(), limit == 0 ? wanted : limit});
}

void run_threads(int threads, const std::function<void()>& work) {
  device::Interruption* const interruption = device::Interruption::of_this_thread;
  std::atomic<int> working = 0;
  const auto run = [&](int /*thread*/) {
    const DefaultFloatMode float_mode;
    ++working;
    {
      const auto leave = [](std::atomic<int>* count) { --*count; };
      const std::unique_ptr<std::atomic<int>, decltype(leave)> presence(&working);
      work();
    }
    if (interruption != nullptr && interruption == device::Interruption::of_this_thread)
      poll_until_idle(*interruption, working);
  };
  threads > 1 && start_pool() ? in_pool(threads, run) : run(0);
}

}  // namespace pf::cpu
