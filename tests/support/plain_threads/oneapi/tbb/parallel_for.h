// Stands in for oneTBB under ThreadSanitizer, which cannot see the ordering inside the system's library.
// Each task gets a thread of its own, so that any two can race.
#pragma once

#include <future>
#include <vector>

namespace plain_threads {

struct simple_partitioner {};

struct task_group_context {
  enum Kind { isolated };
  explicit task_group_context(Kind /*kind*/) {}
};

void parallel_for(int first, int end, const auto& task, simple_partitioner, task_group_context&) {
  std::vector<std::future<void>> others;
  for (int i = first + 1; i < end; ++i) others.push_back(std::async(std::launch::async, task, i));
  task(first);
  for (std::future<void>& other : others) other.get();
}

}  // namespace plain_threads

namespace tbb = plain_threads;
