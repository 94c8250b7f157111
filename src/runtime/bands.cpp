// Each thread takes whole bands through all kernels. Neighbours repeat the work under their halos.
#include "runtime/bands.hpp"

#include <algorithm>
#include <atomic>

#include "cpu/threads.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/partition.hpp"

namespace pf::api {
namespace {

/// Of temporaries. A smaller band spends too long on its setup.
constexpr std::size_t band_bytes = 1 << 20;
constexpr double most_repeated = 0.15;
/// So that the threads end at about the same time.
constexpr int least_bands_per_thread = 2;

/// Whether bands may run in any order.
bool are_independent(const Run& run) {
  for (int i = 0; i < run.inputs.size(); ++i) {
    if (touches(run.inputs[i], run.outputs)) return false;
  }
  return run.outputs.size() == 1;
}

}  // namespace

bool run_in_bands(const Run& run, const plan::Box& box, const Launcher& launcher) {
  const std::size_t bytes = temporary_bytes(run);
  if (bytes < 2 * band_bytes || !are_independent(run)) return false;
  const int threads = cpu::threads_up_to(cpu::available_threads(), launcher.options.threads);

  // One from the middle shows how large the halos are.
  Partition cut(run, box,
                static_cast<int>(std::min<std::size_t>(
                    bytes / band_bytes, std::size_t{1} * run.inputs.batch * box.height() / 2)));
  while (true) {
    if (cut.size() < least_bands_per_thread * threads) return false;
    const std::optional<Slice> sample = cut[cut.size() / 2];
    if (sample && static_cast<double>(sample->temporary_bytes) * cut.size() <=
                      (1 + most_repeated) * static_cast<double>(bytes))
      break;
    cut = Partition(run, box, cut.size() / 2 / run.inputs.batch * run.inputs.batch);
  }

  std::atomic<int> taken = 0;
  cpu::run_threads(threads, [&] {
    Launcher alone = launcher;
    alone.threads = 1;
    for (int i = taken++; i < cut.size(); i = taken++) {
      if (const std::optional<Slice> band = cut[i])
        alone.launch(band->run.bounds, band->run.inputs, band->run.outputs);
    }
  });
  return true;
}

}  // namespace pf::api
