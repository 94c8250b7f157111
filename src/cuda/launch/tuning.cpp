// Saves tunings as lists of numbers, under the GPU's name.
#include "cuda/launch/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>

#include "cuda/driver/disk_cache.hpp"
#include "cuda/driver/gpu.hpp"
#include "device/tuned_memo.hpp"

namespace pf::cuda {
namespace {

/// Serves where the disk cache is off, too.
struct SavedHere {
  std::mutex mutex;
  std::map<std::string, std::vector<int>> numbers;
};

SavedHere& saved_here() {
  static auto& saved = *new SavedHere;
  return saved;
}

std::string full_key(int gpu, const std::string& key) {
  const Specs& specs = Gpu::get(gpu).specs();
  return fmt::format("tuning for {} with {} multiprocessors\n{}", specs.name, specs.multiprocessors, key);
}

}  // namespace

std::vector<KernelConfig> configs_of(const plan::Kernel& kernel, const Alignments& alignments,
                                     const Tuning& tuning) {
  return tuning.overrides ? configs_of(kernel, alignments, *tuning.overrides)
                          : configs_of(kernel, alignments);
}

std::vector<int> to_numbers(const Tuning& tuning) {
  std::vector numbers{tuning.block.x, tuning.block.y, tuning.rows};
  if (tuning.overrides) {
    const auto [skeleton, pixels, depth, threads, staging, strides, whole_warps] = *tuning.overrides;
    for (const int number : {static_cast<int>(skeleton), pixels, depth, threads, static_cast<int>(staging),
                             strides ? 1 : 0, whole_warps ? 1 : 0})
      numbers.push_back(number);
  }
  return numbers;
}

Tuning tuning_from(const std::vector<int>& numbers) {
  constexpr std::array greatest{max_block_threads,  // block.x
                                max_block_threads,  // block.y
                                64,                 // rows
                                static_cast<int>(Skeleton::gather),
                                16,                 // pixels
                                8,                  // depth
                                max_block_threads,  // threads
                                static_cast<int>(Staging::all),
                                1,   // strides
                                1};  // whole_warps
  const auto fits = [](int number, int most) { return number >= 0 && number <= most; };
  if ((numbers.size() != 3 && numbers.size() != greatest.size()) ||
      !std::equal(numbers.begin(), numbers.end(), greatest.begin(), fits))
    return {};
  Tuning tuning{.block = {numbers[0], numbers[1]}, .rows = numbers[2]};
  if (numbers.size() == greatest.size()) {
    tuning.overrides =
        ConfigOverride{static_cast<Skeleton>(numbers[3]), numbers[4],      numbers[5],     numbers[6],
                       static_cast<Staging>(numbers[7]),  numbers[8] != 0, numbers[9] != 0};
  }
  return tuning;
}

std::vector<int> parse_numbers(std::string_view record) {
  std::vector<int> numbers;
  for (const char* next = record.begin(); next != record.end();) {
    if (!numbers.empty() && *next++ != ' ') return {};
    const auto [end, error] = std::from_chars(next, record.end(), numbers.emplace_back());
    if (error != std::errc{}) return {};
    next = end;
  }
  return numbers;
}

void save_numbers(int gpu, const std::string& key, const std::vector<int>& numbers, Keep keep) {
  const std::string full = full_key(gpu, key);
  if (keep == Keep::on_disk_too) write_cached(full, fmt::format("{}", fmt::join(numbers, " ")));
  SavedHere& here = saved_here();
  const std::scoped_lock lock(here.mutex);
  here.numbers[full] = numbers;
  ++device::tunings_saved;
}

std::vector<int> saved_numbers(int gpu, const std::string& key) {
  const std::string full = full_key(gpu, key);
  {
    SavedHere& here = saved_here();
    const std::scoped_lock lock(here.mutex);
    if (const auto found = here.numbers.find(full); found != here.numbers.end()) return found->second;
  }
  return parse_numbers(read_cached(full).value_or(""));
}

}  // namespace pf::cuda
