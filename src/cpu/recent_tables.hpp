// Keeps what a kernel has worked out from a job's sizes and numbers, for the next job like it. Those tables
// take as long as the pixels of a small image, or as those of a large one on many threads.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/worker_pool.hpp"
#include "device/executable.hpp"

namespace pf::cpu {

/// Each thread keeps its own, so a miss costs next to nothing and nothing is locked.
template <class Tables>
class RecentTables {
 public:
  using Key = std::vector<std::int32_t>;

  /// `make` may read anything of the job but its planes. `key` holds whatever else it goes by.
  std::shared_ptr<const Tables> get(const device::Job& job, const auto& make, Key key = {}) const {
    const auto [source, target] = std::pair(job.source, job.target);
    if (std::max({source.width, source.height, target.width, target.height}) > max_side ||
        job.uniforms.size() > max_uniforms)
      return std::make_shared<const Tables>(make());
    const device::Box box = job.box();
    key.reserve(key.size() + 12 + job.uniforms.size());
    key.insert(key.end(), {source.width, source.height, target.width, target.height, box.left, box.top,
                           box.right, box.bottom, job.batch, job.threads, available_threads()});
    key.insert(key.end(), job.uniforms.begin(), job.uniforms.end());

    std::array<Entry, kept>& entries = latest_first();
    auto found =
        std::ranges::find_if(entries, [&](const Entry& it) { return it.owner == serial_ && it.key == key; });
    if (found == entries.end()) *--found = {serial_, std::move(key), std::make_shared<const Tables>(make())};
    std::rotate(entries.begin(), found, found + 1);
    return entries[0].tables;
  }

 private:
  /// Tables grow with the last two, and stay within about a megabyte.
  static constexpr int kept = 4, max_side = 8192, max_uniforms = 512;

  struct Entry {
    std::uint64_t owner = 0;
    Key key;
    std::shared_ptr<const Tables> tables;
  };

  static std::array<Entry, kept>& latest_first() {
    thread_local std::array<Entry, kept> entries;
    return entries;
  }

  static inline std::atomic<std::uint64_t> owners = 0;
  std::uint64_t serial_ = ++owners;  // An address could be used again.
};

}  // namespace pf::cpu
