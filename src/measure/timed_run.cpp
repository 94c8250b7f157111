// Records the jobs of one run on each set of images, and keeps their temporaries, so each can run again.
#include "measure/timed_run.hpp"

#include <atomic>

#include "base/views.hpp"
#include "cpu/threads.hpp"
#include "measure/traffic.hpp"
#include "runtime/executor.hpp"

namespace pf::api {

TimedRun::TimedRun(const PlanCache& compiler, const Call& call, Pixels pixels, const Stopwatch& stopwatch)
    : compiler_(compiler),
      stopwatch_(stopwatch),
      plan_(plan_run(compiler, call.input, call.output, call.options, Purpose::prepare)),
      doubles_(call, stopwatch.sets_for(BenchBuffers::bytes_of(call) + temporary_bytes(plan_)),
               stopwatch.device(), pixels, [&](const ConstView&) {
                 return on_gpu(stopwatch.device()) ? Memory::gpu : Memory::pageable;
               }) {
  const std::vector<std::string> further_inputs = input_names(compiler.script());
  for (int set = 0; set < doubles_.sets(); ++set) {
    auto [input, output, options] = doubles_[set];
    options.stream = stopwatch.stream_handle();
    int next = 0;
    const auto record = [&](const Launch& launch) {
      if (set == 0) {
        const auto [read, written] = traffic_of(launch);
        kernels_.push_back({route_of(launch, further_inputs), read + written, &launch.executable()});
      }
      run_launch(launch);
      // The word that this run reports to goes when it ends.
      for (device::Job& job : kernels_[next++].jobs.emplace_back(launch.jobs.begin(), launch.jobs.end()))
        job.overrun = nullptr;
    };
    for_each_launch(compiler, input, output, options, Purpose::run, record, {.waits = true, .kept = &kept_});
  }
}

double TimedRun::time(const Kernel& kernel) const {
  return stopwatch_.time(doubles_.sets(), [&](int set) {
    const std::vector<device::Job>& jobs = kernel.jobs[set];
    jobs.size() > 1 ? kernel.executable->run_list(jobs) : kernel.executable->run(jobs[0]);
  });
}

double TimedRun::time(const Kernel& kernel, const cuda::Tuning& tuning) const {
  return stopwatch_.time(doubles_.sets(),
                         [&](int set) { kernel.on_gpu().run_as(&tuning, kernel.jobs[set]); });
}

std::vector<double> TimedRun::time(const Kernel& kernel, const std::vector<cuda::Setting>& settings) const {
  std::atomic<int> next = 0;
  cpu::run_threads(cpu::threads_up_to(count(settings), 0), [&] {
    for (int i = next++; i < count(settings); i = next++)
      kernel.on_gpu().prepare_as(&settings[i].tuning, kernel.jobs[0]);
  });
  std::vector<double> times;
  for (const cuda::Setting& setting : settings) times.push_back(time(kernel, setting.tuning));
  return times;
}

double TimedRun::time_run(int threads) const {
  return stopwatch_.time(doubles_.sets(),
                         [&](int set) { run(set, [&](RunOptions& options) { options.threads = threads; }); });
}

std::optional<double> TimedRun::time_in_bands(int bands) const {
  const View& output = doubles_[0].output;
  const auto is_alike = [&](const View& other) {
    return other.width == output.width && other.height == output.height;
  };
  if (output.height < 2 * bands || doubles_[0].options.region ||
      !std::ranges::all_of(plan_.outputs, is_alike))
    return std::nullopt;
  const auto edge = [&](int band) {
    return band == bands ? output.height
                         : static_cast<int>(std::int64_t{output.height} / 2 * band / bands) * 2;
  };
  const cuda::Stream& first = stopwatch_.stream();
  const std::vector<cuda::Stream> others(bands - 1);
  return stopwatch_.time(doubles_.sets(), [&](int set) {
    for (const cuda::Stream& other : others) other.follow(first);
    for (int band = 0; band < bands; ++band) {
      run(set, [&](RunOptions& options) {
        options.stream = (band == 0 ? first : others[band - 1]).handle();
        options.region = Box{0, edge(band), output.width, edge(band + 1) - edge(band)};
      });
    }
    for (const cuda::Stream& other : others) first.follow(other);
  });
}

void TimedRun::run(int set, const std::function<void(RunOptions&)>& amend) const {
  auto [input, output, options] = doubles_[set];
  options.stream = stopwatch_.stream_handle();
  amend(options);
  for_each_launch(compiler_, input, output, options, Purpose::run, run_launch);
}

double time_from_host(const PlanCache& compiler, Call call, int slices) {
  call.options.slices = slices;
  return time_on_host(
      [&] { for_each_launch(compiler, call.input, call.output, call.options, Purpose::run, run_launch); });
}

}  // namespace pf::api
