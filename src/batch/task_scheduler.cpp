// Each thread takes a task from decoding to encoding, so its pixels stay in that core's cache.
#include "batch/task_scheduler.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/worker_pool.hpp"
#include "io/memory_limit.hpp"

namespace pf::batch {
namespace {

std::size_t installed_memory() {
  const std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min(bytes, io::cgroup_memory_limit());
}

}  // namespace

TaskScheduler::TaskScheduler(int threads, std::size_t memory)
    : threads_(threads_up_to(INT_MAX, threads)), cap_(memory != 0 ? memory : installed_memory() / 2) {}

void TaskScheduler::run(std::size_t tasks, const std::function<void(std::size_t)>& work) {
  std::unique_lock lock(mutex_);
  std::size_t helpers = 0;
  try {
    // A task waits for files and for memory, so it needs a thread of its own.
    for (; helpers + 1 < std::min<std::size_t>(threads_, tasks); ++helpers) {
      start_task([&] {
        std::unique_lock own(mutex_);
        serve(own, tasks, work);
        --helpers;
        task_ended_.notify_all();
      });
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work.
  }
  serve(lock, tasks, work);
  task_ended_.wait(lock, [&] { return helpers == 0; });
  if (error_) std::rethrow_exception(error_);
}

void TaskScheduler::serve(std::unique_lock<std::mutex>& lock, std::size_t tasks,
                          const std::function<void(std::size_t)>& work) {
  while (next_ < tasks && !error_) {
    const std::size_t task = next_++;
    try {
      held_[task] = 0;
      lock.unlock();
      work(task);
      lock.lock();
    } catch (...) {
      if (!lock) lock.lock();
      if (!error_) error_ = std::current_exception();
    }
    if (const auto held = held_.extract(task)) bytes_ -= held.mapped();
    task_ended_.notify_all();
  }
}

void TaskScheduler::reserve(std::size_t task, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  ++waiting_;
  task_ended_.wait(lock, [&] { return bytes_ + bytes <= cap_ || held_.begin()->first == task; });
  --waiting_;
  held_[task] += bytes;
  bytes_ += bytes;
}

int TaskScheduler::threads_each() const {
  const std::scoped_lock lock(mutex_);
  return threads_ / (static_cast<int>(held_.size()) - waiting_);
}

}  // namespace pf::batch
