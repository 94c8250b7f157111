// Turns one knob at a time, and keeps a setting only if it is clearly faster.
#include "measure/tune.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "measure/timed_run.hpp"
#include "runtime/transfer_size.hpp"

namespace pf::measure {
namespace {

/// A smaller gain than these would not show again.
constexpr double kernel_margin = 0.99;
constexpr double transfer_margin = 0.97;
/// A knob's best setting may change once the others have been turned.
constexpr int max_rounds = 2;

Device gpu_for(const Call& call) {
  const Device device = device_for(call);
  if (!on_gpu(device))
    fail(Error::Kind::device, "only a GPU is tuned, and this run is on {}; name a GPU as its device",
         device.name());
  return device;
}

int index_of_least(const std::vector<double>& times) {
  return static_cast<int>(std::ranges::min_element(times) - times.begin());
}

cuda::Tuning search(const TimedRun& timed, const TimedRun::Kernel& kernel) {
  cuda::Tuning best;
  for (int round = 0; round < max_rounds; ++round) {
    const cuda::Tuning before = best;
    for (const cuda::Knob knob : cuda::all_knobs) {
      const std::vector<cuda::Setting> settings = settings_of(knob, kernel.on_gpu(), kernel.jobs[0], best);
      if (settings.size() < 2) continue;
      const std::vector<double> times = timed.time(kernel, settings);
      const auto base = std::ranges::find_if(settings, &cuda::Setting::is_base) - settings.begin();
      if (const int fastest = index_of_least(times); times[fastest] < kernel_margin * times[base])
        best = settings[fastest].tuning;
    }
    if (best == before) break;
  }
  return best;
}

std::string changes_in(const cuda::Tuning& tuning, const TimedRun::Kernel& kernel) {
  std::vector<std::string> changes;
  for (const cuda::Knob knob : cuda::all_knobs) {
    const std::string tuned = setting_in(knob, kernel.on_gpu(), kernel.jobs[0], tuning);
    if (tuned != setting_in(knob, kernel.on_gpu(), kernel.jobs[0], {}))
      changes.push_back(fmt::format("{}: {}", name_of(knob), tuned));
  }
  return fmt::format("{}", fmt::join(changes, "; "));
}

}  // namespace

std::vector<Tuned> tune_kernels(const Runner& runner, const Call& call, Pixels pixels) {
  const DefaultFloatMode float_mode;
  const Stopwatch stopwatch(gpu_for(call));
  const TimedRun timed(runner, call, pixels, stopwatch);
  std::vector<Tuned> results;
  for (const TimedRun::Kernel& kernel : timed.kernels()) {
    if (!kernel.has_knobs()) continue;
    cuda::Tuning best = search(timed, kernel);
    TuneResult times{timed.time(kernel, cuda::Tuning{}), timed.time(kernel, best)};
    if (best == cuda::Tuning{} || times.tuned >= kernel_margin * times.untuned) {
      best = {};
      times.tuned = times.untuned;
    }
    kernel.on_gpu().save(best, kernel.jobs[0]);
    results.push_back({kernel.route, times, changes_in(best, kernel)});
  }
  return results;
}

Tuned tune_slices(const Runner& runner, const Call& call,
                  const std::function<Memory(const ConstView&)>& where) {
  const DefaultFloatMode float_mode;
  const Stopwatch stopwatch(gpu_for(call));
  const BenchBuffers buffers(call, 1, stopwatch.device(), Pixels::noise, where);
  const runtime::Request request =
      check_request(runner.plans(), buffers[0], stopwatch.device(), runtime::Purpose::run);
  const runtime::CompiledPlan& plan = *request.plans.front().compiled;
  const runtime::TransferSize size = transfer_size_of(request.operands, request.region);

  // Each count is saved to be tried, since a saved count is only a start for planning, unlike one given.
  const auto time_with = [&](int slices) {
    save_slices(plan, size, slices, device::Keep::in_this_process);
    return time_from_host(runner, buffers, stopwatch.device(), 0);
  };
  const std::vector counts{1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32};
  std::vector<double> times(counts.size());
  std::ranges::transform(counts, times.begin(), time_with);
  const int best = counts[index_of_least(times)];
  const double untuned = time_with(0);
  const double tuned = time_with(best);
  const std::string subject = size.pageable > 0 ? "pageable host memory" : "pinned host memory";
  const bool wins = tuned < transfer_margin * untuned && best != slices_by_rule(size);
  save_slices(plan, size, wins ? best : 0, device::Keep::on_disk_too);
  if (wins) return {subject, {untuned, tuned}, fmt::format("slices: {}", best)};
  return {subject, {untuned, untuned}, ""};
}

TuneResult tune(const Runner& runner, const Call& call) {
  TuneResult total;
  for (const Tuned& kernel : tune_kernels(runner, call, Pixels::noise)) {
    total.untuned += kernel.microseconds.untuned;
    total.tuned += kernel.microseconds.tuned;
  }
  const Device gpu = gpu_for(call);
  const runtime::Request request = check_request(runner.plans(), call, gpu, runtime::Purpose::prepare);
  if (std::ranges::all_of(request.views, on_gpu, &ConstView::device)) return total;
  return tune_slices(runner, call,
                     [&](const ConstView& view) {
                       if (on_gpu(view.device)) return Memory::gpu;
                       return view.data != nullptr && request.device->is_pinned(view) ? Memory::pinned
                                                                                      : Memory::pageable;
                     })
      .microseconds;
}

}  // namespace pf::measure
