// A bounded cache that drops what was used longest ago, and makes a missing value only once.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/fork_guard.hpp"

namespace pf {

/// Appends the bytes of plain values to a cache's key.
template <class... Values>
  requires(std::has_unique_object_representations_v<Values> && ...)
void append_key(std::string& key, const Values&... values) {
  std::size_t at = key.size();
  // NOLINTBEGIN(bugprone-sizeof-expression): a pointer is keyed by its address.
  key.resize(at + (sizeof values + ...));
  (std::copy_n(reinterpret_cast<const char*>(&values), sizeof values,
               &key[std::exchange(at, at + sizeof values)]),
   ...);
  // NOLINTEND(bugprone-sizeof-expression)
}

/// Threads may share one. A key may have several values, of which a caller picks one that suits it.
template <class Value>
class LruCache {
 public:
  struct Made {
    std::shared_ptr<Value> value;
    std::size_t bytes = 0;
  };

  /// A value that is larger than `max_bytes` is kept alone.
  LruCache(std::size_t max_values, std::size_t max_bytes) : max_values_(max_values), max_bytes_(max_bytes) {}

  /// A kept value for which `suits` holds, or else the one that `make` gives as a Made. While it makes that,
  /// other threads that miss the same key wait. Neither function is called under the cache's lock.
  std::shared_ptr<Value> get(std::string_view key, const auto& suits, const auto& make) {
    while (true) {
      const Snapshot seen = snapshot(key);
      if (std::shared_ptr<Value> value = pick(seen, suits)) return value;
      const std::string own_key(key);  // The caller's may be a buffer that `make` uses too.
      const std::shared_ptr<Turn> turn = turn_for(own_key);
      const std::scoped_lock making(turn->mutex);
      if (snapshot(own_key) == seen) return add(own_key, make());
    }
  }

  std::shared_ptr<Value> get(std::string_view key, const auto& make) {
    return get(key, [](const Value&) { return true; }, make);
  }

 private:
  struct Entry : Made {
    std::atomic<std::uint64_t> last_use = 0;
  };
  /// The entries of a key. A change replaces the list, so that readers need no lock.
  using Entries = std::vector<std::shared_ptr<Entry>>;
  using Snapshot = std::shared_ptr<const Entries>;

  struct Turn {
    std::mutex mutex;
    pid_t process = getpid();  ///< A forked child must not wait for its parent's threads.
  };

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  static std::uint64_t last_use_of(const std::shared_ptr<Entry>& entry) {
    return entry->last_use.load(std::memory_order_relaxed);
  }

  Snapshot snapshot(std::string_view key) {
    const ForkGuard fork_guard;
    const std::scoped_lock lock(mutex_);
    const auto found = keys_.find(key);
    return found != keys_.end() ? found->second : nullptr;
  }

  /// The one that was used last is the likeliest.
  std::shared_ptr<Value> pick(const Snapshot& entries, const auto& suits) {
    if (!entries) return nullptr;
    const auto latest = std::ranges::max_element(*entries, {}, last_use_of);
    const auto other_suits = [&](const auto& entry) { return entry != *latest && suits(*entry->value); };
    const auto found = suits(*(*latest)->value) ? latest : std::ranges::find_if(*entries, other_suits);
    if (found == entries->end()) return nullptr;
    (*found)->last_use.store(++uses_, std::memory_order_relaxed);
    return (*found)->value;
  }

  std::shared_ptr<Turn> turn_for(const std::string& key) {
    const ForkGuard fork_guard;
    const std::scoped_lock lock(mutex_);
    std::erase_if(turns_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<Turn> turn = turns_[key].lock();
    if (!turn || turn->process != getpid()) turns_[key] = turn = std::make_shared<Turn>();
    return turn;
  }

  std::shared_ptr<Value> add(const std::string& key, Made made) {
    made.bytes += key.size();
    const auto entry = std::make_shared<Entry>();
    static_cast<Made&>(*entry) = std::move(made);
    entry->last_use = ++uses_;

    std::vector<Snapshot> dropped;  // Freeing a value may take long, so that waits until the lock is open.
    const ForkGuard fork_guard;
    const std::scoped_lock lock(mutex_);
    while (values_ > 0 && (values_ >= max_values_ || bytes_ + entry->bytes > max_bytes_))
      drop_oldest(dropped);
    const auto found = keys_.find(key);
    const auto entries = std::make_shared<Entries>(found != keys_.end() ? *found->second : Entries());
    entries->push_back(entry);
    keys_[key] = entries;
    ++values_;
    bytes_ += entry->bytes;
    return entry->value;
  }

  void drop_oldest(std::vector<Snapshot>& dropped) {
    const auto oldest_of = [](const auto& key) {
      return std::ranges::min_element(*key.second, {}, last_use_of);
    };
    const auto key =
        std::ranges::min_element(keys_, {}, [&](const auto& k) { return last_use_of(*oldest_of(k)); });
    const std::shared_ptr<Entry> oldest = *oldest_of(*key);
    const auto rest = std::make_shared<Entries>(*dropped.emplace_back(key->second));
    std::erase(*rest, oldest);
    rest->empty() ? void(keys_.erase(key)) : void(key->second = rest);
    --values_;
    bytes_ -= oldest->bytes;
  }

  std::size_t max_values_, max_bytes_;
  std::atomic<std::uint64_t> uses_ = 0;

  std::mutex mutex_;
  std::unordered_map<std::string, Snapshot, Hash, std::equal_to<>> keys_;
  std::unordered_map<std::string, std::weak_ptr<Turn>> turns_;
  std::size_t values_ = 0, bytes_ = 0;
};

}  // namespace pf
