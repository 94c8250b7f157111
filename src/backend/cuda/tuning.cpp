// Saves tunings as lists of numbers, under the GPU's name.
#include "backend/cuda/tuning.hpp"

#include <fmt/format.h>

#include <atomic>
#include <iterator>
#include <sstream>

#include "backend/cuda/disk_cache.hpp"
#include "backend/cuda/gpu.hpp"

namespace pf::cuda {
namespace {

/// Serves where the disk cache is off, too.
struct SavedHere {
  std::mutex mutex;
  std::map<std::string, std::vector<int>> numbers;
  std::atomic<unsigned> saves = 0;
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

std::vector<Form> forms_of(const plan::Kernel& kernel, const Alignments& alignments, const Tuning& tuning) {
  return tuning.style ? forms_of(kernel, alignments, *tuning.style) : forms_of(kernel, alignments);
}

std::vector<int> to_numbers(const Tuning& tuning) {
  std::vector numbers{tuning.block.x, tuning.block.y, tuning.rows};
  if (tuning.style) {
    const auto [skeleton, pixels, depth, threads, staging, strides, whole_warps] = *tuning.style;
    for (const int number : {static_cast<int>(skeleton), pixels, depth, threads, static_cast<int>(staging),
                             strides ? 1 : 0, whole_warps ? 1 : 0})
      numbers.push_back(number);
  }
  return numbers;
}

Tuning tuning_from(const std::vector<int>& numbers) {
  if (numbers.size() < 3) return {};
  Tuning tuning{.block = {numbers[0], numbers[1]}, .rows = numbers[2]};
  if (numbers.size() == 10) {
    tuning.style = Style{static_cast<Skeleton>(numbers[3]), numbers[4],      numbers[5],     numbers[6],
                         static_cast<Staging>(numbers[7]),  numbers[8] != 0, numbers[9] != 0};
  }
  return tuning;
}

void save_numbers(int gpu, const std::string& key, const std::vector<int>& numbers, Keep keep) {
  const std::string full = full_key(gpu, key);
  if (keep == Keep::on_disk_too) write_cached(full, fmt::format("{}", fmt::join(numbers, " ")));
  SavedHere& here = saved_here();
  const std::scoped_lock lock(here.mutex);
  here.numbers[full] = numbers;
  ++here.saves;
}

std::vector<int> saved_numbers(int gpu, const std::string& key) {
  const std::string full = full_key(gpu, key);
  {
    SavedHere& here = saved_here();
    const std::scoped_lock lock(here.mutex);
    if (const auto found = here.numbers.find(full); found != here.numbers.end()) return found->second;
  }
  std::istringstream text(read_cached(full).value_or(""));
  return {std::istream_iterator<int>(text), std::istream_iterator<int>()};
}

unsigned saves() { return saved_here().saves; }

}  // namespace pf::cuda
