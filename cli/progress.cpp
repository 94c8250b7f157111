// Words the line of progress: "[#####               ] file 50 of 200, 31.2 a second, 0:05 left".
#include "progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "batch/internal.hpp"
#include "console.hpp"

namespace pf::cli {

ProgressLine::~ProgressLine() {
  if (!is_shown()) return;
  show();
  keep_status();
}

void ProgressLine::update(const BatchProgress& progress) {
  constexpr std::chrono::milliseconds interval{200};
  progress_ = progress;
  if (progress.done == 0) start_ = shown_at_ = Clock::now();
  if (is_shown() && Clock::now() - shown_at_ >= interval) show();
}

void ProgressLine::show() {
  using words::with_commas;
  const std::string_view unit = counts_frames() ? "frame" : "file";
  const std::size_t done = progress_.done;
  shown_at_ = Clock::now();
  const double rate = static_cast<double>(done) / std::chrono::duration<double>(shown_at_ - start_).count();
  if (!progress_.total)
    return show_status(fmt::format("{} {}, {:.1f} a second", unit, with_commas(done), rate));

  constexpr std::size_t width = 16;
  const std::size_t total = std::max(*progress_.total, done);
  const long seconds = std::lround(static_cast<double>(total - done) / rate);
  show_status(fmt::format("[{:{}}] {} {} of {}, {:.1f} a second{}", std::string(width * done / total, '#'),
                          width, unit, with_commas(done), with_commas(total), rate,
                          seconds > 0 ? fmt::format(", {}:{:02} left", seconds / 60, seconds % 60) : ""));
}

}  // namespace pf::cli
