// Spares each run the search for saved tunings.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <shared_mutex>

namespace pf::device {

/// How often this process has saved a tuning.
inline std::atomic<unsigned> tunings_saved = 0;

/// Remembers what follows from saved tunings, until more are saved. Threads may share it.
template <class Key, class Value>
class TunedMemo {
 public:
  Value get(const Key& key, const auto& work_out) const {
    const unsigned now = tunings_saved;
    {
      const std::shared_lock reading(mutex_);
      if (const auto found = entries_.find(key); found != entries_.end() && saves_ == now)
        return found->second;
    }
    const Value value = work_out();
    const std::unique_lock writing(mutex_);
    if (saves_ != now) entries_.clear();
    saves_ = now;
    entries_.emplace(key, value);
    return value;
  }

 private:
  mutable std::shared_mutex mutex_;
  mutable std::map<Key, Value> entries_;
  mutable unsigned saves_ = 0;
};

}  // namespace pf::device
