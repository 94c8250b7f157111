// Threads start on first need and stay. One that has nothing to do spins for a moment before it sleeps, as
// the next kernel of a plan follows sooner than a thread wakes.
#include "base/worker_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "base/float_mode.hpp"
#include "base/interruption.hpp"

namespace pf {
namespace {

using namespace std::chrono_literals;

/// Whether the condition came to hold in that time.
bool spin_until(std::chrono::microseconds patience, const auto& condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

/// One call of `run_threads`. It lives on its caller's stack.
struct SharedWork {
  const std::function<void()>& work;
  int vacancies;
  std::atomic<int> helpers = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr error{};

  void attempt(const auto& action) noexcept try { action(); } catch (...) {
    if (!has_failed.exchange(true)) error = std::current_exception();
  }

  void perform() {
    const DefaultFloatMode float_mode;
    attempt(work);
  }
};

class WorkerPool {
 public:
  void run(int threads, const std::function<void()>& work) {
    SharedWork shared{work, threads - 1};
    {
      const std::scoped_lock lock(mutex_);
      open_.push_back(&shared);
      call_helpers();
    }
    shared.perform();

    std::unique_lock lock(mutex_);
    open_.remove(&shared);
    lock.unlock();
    const auto is_done = [&] { return shared.helpers == 0; };
    if (!spin_until(200us, is_done)) {
      // Only this thread hears of an interruption, and another may be deep in one pixel's loop.
      for (lock.lock(); !helper_left_.wait_for(lock, 20ms, is_done); lock.lock()) {
        lock.unlock();
        if (Interruption* interruption = Interruption::of_this_thread)
          shared.attempt([&] { interruption->poll(); });
      }
    }
    if (shared.error) std::rethrow_exception(shared.error);
  }

  void start(std::function<void()> task) {
    std::list<std::function<void()>> one;
    one.push_back(std::move(task));
    const std::scoped_lock lock(mutex_);
    if (idle_ <= std::ssize(tasks_)) add_thread();
    tasks_.splice(tasks_.end(), one);
    ++offers_;
    offered_.notify_one();
  }

 private:
  [[nodiscard]] int vacancies() const {
    int all = 0;
    for (const SharedWork* shared : open_) all += shared->vacancies;
    return std::min(all, available_threads() - 1 - helping_);
  }

  /// Each helper that wakes calls two more, so the caller pays for no more than two.
  void call_helpers() {
    const int wanted = std::min(vacancies(), 2);
    try {
      while (idle_ < std::ssize(tasks_) + wanted) add_thread();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work.
    }
    ++offers_;
    for (int i = 0; i < wanted; ++i) offered_.notify_one();
  }

  void add_thread() {
    std::thread([this] { serve(); }).detach();
    ++idle_;
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (bool was_busy = false;;) {
      if (!tasks_.empty() || vacancies() > 0) {
        was_busy = tasks_.empty();
        --idle_;
        tasks_.empty() ? help(lock) : perform_task(lock);
        ++idle_;
      } else if (const unsigned seen = offers_; std::exchange(was_busy, false)) {
        lock.unlock();
        spin_until(100us, [&] { return offers_ != seen; });
        lock.lock();
      } else {
        offered_.wait(lock);
      }
    }
  }

  void perform_task(std::unique_lock<std::mutex>& lock) {
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }

  void help(std::unique_lock<std::mutex>& lock) {
    SharedWork& shared =
        **std::ranges::find_if(open_, [](const SharedWork* open) { return open->vacancies > 0; });
    --shared.vacancies;
    ++shared.helpers;
    ++helping_;
    call_helpers();
    lock.unlock();
    shared.perform();
    lock.lock();
    --helping_;
    shared.vacancies = 0;  // No task is left.
    --shared.helpers;      // From here on, `shared` may be gone.
    helper_left_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable offered_, helper_left_;
  std::list<SharedWork*> open_;  // Oldest first.
  std::list<std::function<void()>> tasks_;
  std::atomic<unsigned> offers_ = 0;
  int idle_ = 0, helping_ = 0;
};

std::atomic<WorkerPool*> current_pool = nullptr;
std::atomic<int> cores = 0;

// A child has the pool's lock, in whatever state it was, but none of its threads. It has many siblings, as a
// rule.
[[maybe_unused]] const int registration = pthread_atfork(
    nullptr, nullptr, [] { cores = current_pool.exchange(nullptr) != nullptr || cores == 1 ? 1 : 0; });

/// It is never destroyed, as its threads outlive every owner.
WorkerPool& pool() {
  WorkerPool* existing = current_pool;
  if (existing != nullptr) return *existing;
  auto made = std::make_unique<WorkerPool>();
  return current_pool.compare_exchange_strong(existing, made.get()) ? *made.release() : *existing;
}

}  // namespace

int available_threads() {
  if (const int known = cores; known != 0) return known;
  cpu_set_t allowed;
  const bool knows = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return cores = knows ? CPU_COUNT(&allowed) : std::max<int>(std::thread::hardware_concurrency(), 1);
}

int pretend_cores(int number) { return cores.exchange(number); }

int threads_up_to(int wanted, int limit) {
  if (wanted < 2 || limit == 1) return 1;
  return std::min({wanted, available_threads(), limit == 0 ? wanted : limit});
}

void run_threads(int threads, const std::function<void()>& work) {
  if (threads > 1) return pool().run(threads, work);
  const DefaultFloatMode float_mode;
  work();
}

void for_each_index(int count, int threads, const std::function<void(int)>& task) {
  std::atomic<int> next = 0;
  run_threads(std::min(count, threads), [&] {
    try {
      for (int i = next++; i < count; i = next++) task(i);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

void start_task(std::function<void()> task) { pool().start(std::move(task)); }

}  // namespace pf
