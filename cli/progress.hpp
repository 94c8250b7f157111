// A line that counts frames, if standard error is a terminal.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <optional>
#include <string>

#include "base/strings.hpp"

namespace pf::cli {

class Progress {
 public:
  explicit Progress(std::optional<std::size_t> total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Leaves the last count standing, above any error.
  ~Progress() {
    if (frames_ < 2 || !is_shown_) return;
    show();
    std::fputc('\n', stderr);
  }

  void count_frame() {
    constexpr std::chrono::milliseconds interval{200};
    if (++frames_ >= 2 && is_shown_ && Clock::now() - shown_at_ >= interval) show();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void show() {
    shown_at_ = Clock::now();
    const double rate =
        static_cast<double>(frames_) / std::chrono::duration<double>(shown_at_ - start_).count();
    const std::string line = fmt::format("frame {}{}, {:.1f} a second", with_commas(frames_),
                                         total_ ? " of " + with_commas(*total_) : "", rate);
    std::fprintf(stderr, "\rpixfuse: %s\033[K", line.c_str());
  }

  std::optional<std::size_t> total_;
  bool is_shown_ = isatty(STDERR_FILENO) != 0;
  std::size_t frames_ = 0;
  Clock::time_point start_ = Clock::now(), shown_at_ = start_;
};

}  // namespace pf::cli
