// Counts frames or files, for the line of progress.
#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string_view>

namespace pf::cli {

/// It shows nothing of a lone frame or file. Threads may share one.
class Progress {
 public:
  Progress(std::string_view unit, std::optional<std::size_t> total) : unit_(unit), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void count();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool is_shown() const { return done_ > 0 && total_.value_or(done_) > 1; }
  void show();

  std::string_view unit_;
  std::optional<std::size_t> total_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  Clock::time_point start_ = Clock::now(), shown_at_ = start_;
};

}  // namespace pf::cli
