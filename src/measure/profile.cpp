// What bounds a kernel is judged by time alone: beside a launch that does nothing, and beside a copy.
#include "measure/profile.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/float_mode.hpp"
#include "base/views.hpp"
#include "base/worker_pool.hpp"
#include "measure/timed_run.hpp"
#include "runtime/transfer_size.hpp"

namespace pf::measure {
namespace {

constexpr int max_swept_slices = 8;

std::string_view bound_of(double time, double copy, double launch) {
  if (time < 2 * launch) return "launch";
  return time < 1.4 * copy ? "memory" : "arithmetic";
}

Sweep sweep_of(std::string_view knob, const std::vector<cuda::Setting>& settings, const TimedRun& timed,
               const TimedRun::Kernel& kernel) {
  Sweep sweep{knob};
  const std::vector<double> times = timed.time(kernel, settings);
  for (int i = 0; i < count(settings); ++i)
    sweep.points.push_back({settings[i].label, times[i], settings[i].is_base});
  return sweep;
}

void add_sweeps(Timing& timing, const TimedRun& timed, const TimedRun::Kernel& kernel,
                const ProfileOptions& options) {
  if (!kernel.has_knobs()) return;
  const cuda::Executable& executable = kernel.on_gpu();
  const cuda::Executable::Jobs jobs = kernel.jobs[0];
  const cuda::Tuning base = executable.saved(jobs);
  for (const cuda::Knob knob : cuda::all_knobs) {
    const std::vector<cuda::Setting> settings = settings_of(knob, executable, jobs, base);
    if (options.sweep && settings.size() > 1)
      timing.sweeps.push_back(sweep_of(name_of(knob), settings, timed, kernel));
  }
  if (!options.block) return;
  const std::optional<cuda::Tuning> own = with_block(*options.block, executable, jobs, base);
  std::string label = fmt::format("{}x{}", options.block->x, options.block->y);
  if (!own) {
    timing.note = fmt::format(
        "a block of {} cannot run this kernel, which takes one row of whole warps, such as 128x1", label);
    return;
  }
  const auto setting = [&](cuda::Knob knob, const cuda::Tuning& tuning) {
    return setting_in(knob, executable, jobs, tuning);
  };
  if (setting(cuda::Knob::path, *own) != setting(cuda::Knob::path, base))
    label += ", " + setting(cuda::Knob::path, *own);
  timing.sweeps.push_back(
      sweep_of("your block", {{setting(cuda::Knob::block, base), base, true}, {label, *own}}, timed, kernel));
}

Sweep sweep_bands(const TimedRun& timed) {
  Sweep sweep{"concurrent slices"};
  for (int bands = 1; bands <= max_swept_slices; ++bands) {
    if (const std::optional<double> time = timed.time_in_bands(bands))
      sweep.points.push_back({std::to_string(bands), *time, bands == 1});
  }
  return sweep;
}

Sweep sweep_threads(const TimedRun& timed, int limit) {
  Sweep sweep{"threads"};
  const int most = threads_up_to(available_threads(), limit);
  for (int threads = 1; threads < most; threads *= 2)
    sweep.points.push_back({std::to_string(threads), timed.time_run(threads)});
  sweep.points.push_back({std::to_string(most), timed.time_run(most), true});
  return sweep;
}

void profile_on_device(Profile& profile, const Runner& runner, const Call& call,
                       const ProfileOptions& options, const Stopwatch& stopwatch) {
  const int threads = call.options.threads;
  const TimedRun timed(runner, call, Pixels::callers, stopwatch);
  const double launch = stopwatch.time_copy(1, threads);
  std::uint64_t bytes = 0;
  for (const TimedRun::Kernel& kernel : timed.kernels()) {
    const double time = timed.time(kernel);
    const double copy = stopwatch.time_copy(kernel.bytes, threads);
    Timing& timing = profile.kernels.emplace_back(
        Timing{kernel.route, kernel.bytes, time, copy, bound_of(time, copy, launch)});
    if (on_gpu(profile.device)) add_sweeps(timing, timed, kernel, options);
    bytes += kernel.bytes;
  }
  const Timing& slowest = *std::ranges::max_element(profile.kernels, {}, &Timing::time);
  Timing run{on_gpu(profile.device) ? "GPU memory" : "host memory", bytes, timed.time_run(threads),
             profile.kernels.size() > 1 ? stopwatch.time_copy(bytes, threads) : slowest.copy, slowest.bound};
  if (options.sweep)
    run.sweeps.push_back(on_gpu(profile.device) ? sweep_bands(timed) : sweep_threads(timed, threads));
  std::erase_if(run.sweeps, [](const Sweep& sweep) { return sweep.points.size() < 2; });
  profile.runs.push_back(std::move(run));
}

Timing profile_from_host(Memory memory, const Timing& on_device, const Runner& runner, const Call& call,
                         bool sweeps, const Stopwatch& stopwatch) {
  const Device gpu = stopwatch.device();
  const BenchBuffers buffers(call, 1, gpu, Pixels::callers, [&](const ConstView&) { return memory; });
  const runtime::Request request = check_request(runner.plans(), buffers[0], gpu, runtime::Purpose::run);
  const runtime::TransferSize size = transfer_size_of(request.operands, request.region);
  const auto [up, down] = std::pair<std::size_t, std::size_t>(size.up, size.down);
  Timing timing{memory == Memory::pinned ? "pinned host memory" : "pageable host memory", up + down,
                time_from_host(runner, buffers, gpu, 0), stopwatch.time_link(up, down), "transfer"};
  if (on_device.time > timing.time / 2) timing.bound = on_device.bound;
  if (!sweeps) return timing;
  const int usual = usual_slices(*request.plans.front().compiled, size);
  Sweep& sweep = timing.sweeps.emplace_back(Sweep{"concurrent slices"});
  for (int slices = 1; slices <= max_swept_slices; ++slices)
    sweep.points.push_back(
        {std::to_string(slices), time_from_host(runner, buffers, gpu, slices), slices == usual});
  if (usual > max_swept_slices) sweep.points.push_back({std::to_string(usual), timing.time, true});
  return timing;
}

}  // namespace

Profile profile(const Runner& runner, const Call& call, const ProfileOptions& options) {
  const DefaultFloatMode float_mode;
  const Stopwatch stopwatch(device_for(call));
  Profile profile{stopwatch.device()};
  profile_on_device(profile, runner, call, options, stopwatch);
  if (!on_gpu(profile.device)) return profile;
  for (const Memory memory : {Memory::pinned, Memory::pageable})
    profile.runs.push_back(
        profile_from_host(memory, profile.runs.front(), runner, call, options.sweep, stopwatch));
  return profile;
}

}  // namespace pf::measure
