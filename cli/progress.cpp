// Words the line of progress: "[#####               ] file 50 of 200, 31.2 a second, 0:05 left".
#include "progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "console.hpp"

namespace pf::cli {

Progress::~Progress() {
  if (!is_shown()) return;
  show();
  keep_status();
}

void Progress::count() {
  constexpr std::chrono::milliseconds interval{200};
  const std::scoped_lock lock(mutex_);
  ++done_;
  if (is_shown() && Clock::now() - shown_at_ >= interval) show();
}

void Progress::show() {
  shown_at_ = Clock::now();
  const double rate = static_cast<double>(done_) / std::chrono::duration<double>(shown_at_ - start_).count();
  if (!total_) return show_status(fmt::format("{} {}, {:.1f} a second", unit_, with_commas(done_), rate));

  constexpr std::size_t width = 16;
  const std::size_t total = std::max(*total_, done_);
  const long seconds = std::lround(static_cast<double>(total - done_) / rate);
  show_status(fmt::format("[{:{}}] {} {} of {}, {:.1f} a second{}", std::string(width * done_ / total, '#'),
                          width, unit_, with_commas(done_), with_commas(total), rate,
                          seconds > 0 ? fmt::format(", {}:{:02} left", seconds / 60, seconds % 60) : ""));
}

}  // namespace pf::cli
