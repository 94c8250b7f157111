// Works through the tasks of a batch on threads of the pool, which share the cores and a cap on memory.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <mutex>

namespace pf::batch {

class TaskScheduler {
 public:
  /// 0 is all threads, and half of the machine's or the container's memory.
  TaskScheduler(int threads, std::size_t memory);

  /// Starts the tasks in order. If one throws, no more start, and the error follows once the others end.
  void run(std::size_t tasks, const std::function<void(std::size_t task)>& work);

  /// Waits until there is room for more bytes, which the task then holds until it ends. The oldest task
  /// never waits, so there is no deadlock, and the cap is passed by that one task's bytes at most.
  void reserve(std::size_t task, std::size_t bytes);

  /// For a task to compute on: its share of those that the other tasks leave idle.
  [[nodiscard]] int threads_each() const;

 private:
  void serve(std::unique_lock<std::mutex>& lock, std::size_t tasks,
             const std::function<void(std::size_t)>& work);

  int threads_;
  std::size_t cap_;
  mutable std::mutex mutex_;
  std::condition_variable task_ended_;
  std::map<std::size_t, std::size_t> held_;  ///< The bytes of each task that is under way.
  std::size_t next_ = 0, bytes_ = 0;
  int waiting_ = 0;
  std::exception_ptr error_;
};

}  // namespace pf::batch
