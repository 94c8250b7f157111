// Choices that measurement has made in place of the rules, and where they are kept. None changes a bit.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/codegen/kernel_config.hpp"

namespace pf::cuda {

struct Block {
  int x = 0, y = 0;

  friend bool operator==(Block, Block) = default;
};

/// What is absent or 0 is left to the rules.
struct Tuning {
  std::optional<ConfigOverride> overrides{};
  Block block{};
  int rows = 0;  ///< Of a march's warp.

  friend bool operator==(const Tuning&, const Tuning&) = default;
};

/// In the tuning's overrides, if it has one.
std::vector<KernelConfig> configs_of(const plan::Kernel& kernel, const Alignments& alignments,
                                     const Tuning& tuning);

std::vector<int> to_numbers(const Tuning& tuning);
/// Leaves all to the rules, unless each number is one that a tuning could hold.
Tuning tuning_from(const std::vector<int>& numbers);
/// The numbers in a saved record. None if it holds anything else.
std::vector<int> parse_numbers(std::string_view record);

enum class Keep : std::uint8_t { in_this_process, on_disk_too };

/// For later runs. `key` is all that they depend on besides the GPU.
void save_numbers(int gpu, const std::string& key, const std::vector<int>& numbers, Keep keep);
/// None if nothing was saved.
std::vector<int> saved_numbers(int gpu, const std::string& key);
/// How often this process has saved any.
unsigned saves();

/// Remembers what follows from saved numbers, until more are saved. Threads may share it.
template <class Key, class Value>
class TunedMemo {
 public:
  Value get(const Key& key, const auto& work_out) const {
    const unsigned now = saves();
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

}  // namespace pf::cuda
