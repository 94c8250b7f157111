// Lets the caller end a run on the host.
#pragma once

#include <atomic>
#include <chrono>
#include <ctime>
#include <functional>
#include <thread>
#include <utility>

#include "base/fail.hpp"

namespace pf {

class Interruption {
 public:
  /// Only the thread that makes this ever calls `is_wanted`.
  explicit Interruption(const std::function<bool()>& is_wanted)
      : is_wanted_(is_wanted), outer_(std::exchange(of_this_thread, this)) {}
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { of_this_thread = outer_; }

  /// That of the run which this thread has called, for it to poll while it waits for other threads.
  static inline thread_local Interruption* of_this_thread = nullptr;

  /// For all of a run's threads to call often. It throws once the caller has wanted the run to end.
  void poll() {
    if (std::this_thread::get_id() == caller_ && now() >= next_question_) {
      next_question_ = now() + interval;
      try {
        if (is_wanted_()) has_ended_ = true;
      } catch (...) {
        has_ended_ = true;  // Or the other threads would do all the rest.
        throw;
      }
    }
    if (has_ended_.load(std::memory_order_relaxed))
      fail(Error::Kind::run, "the run was interrupted, so the output is unfinished");
  }

 private:
  static constexpr std::chrono::milliseconds interval{50};

  /// A tenth of the cost of the exact clock.
  static std::chrono::nanoseconds now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  const std::function<bool()>& is_wanted_;
  Interruption* outer_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::nanoseconds next_question_ = now() + interval;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace pf
