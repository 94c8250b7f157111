// The line that tells of a batch's progress.
#pragma once

#include <chrono>

#include "pixfuse/batch.hpp"

namespace pf::cli {

/// It shows nothing of a lone frame or file, and leaves its last state standing.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void update(const BatchProgress& progress);
  [[nodiscard]] bool counts_frames() const { return progress_.unit == BatchProgress::Unit::frame; }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool is_shown() const {
    return progress_.done > 0 && progress_.total.value_or(progress_.done) > 1;
  }
  void show();

  BatchProgress progress_;
  Clock::time_point start_, shown_at_;
};

}  // namespace pf::cli
