// Records the jobs of one run on each set of images, and keeps their temporaries, so each can run again.
#include "measure/timed_run.hpp"

#include <atomic>

#include "base/views.hpp"
#include "base/worker_pool.hpp"
#include "measure/traffic.hpp"
#include "runtime/devices.hpp"

namespace pf::measure {

namespace {

/// What one set of images takes, with its temporaries.
std::size_t bytes_of(const Runner& runner, const Call& call, Device device) {
  std::size_t bytes = BenchBuffers::bytes_of(call);
  const ScheduledRun run(runner, call, device);
  for (const runtime::Tile& tile : run.schedule().phases.back().tiles) bytes += tile.temporary_bytes;
  return bytes;
}

}  // namespace

TimedRun::TimedRun(const Runner& runner, const Call& call, Pixels pixels, const Stopwatch& stopwatch)
    : runner_(runner),
      stopwatch_(stopwatch),
      queue_(runtime::open_device(stopwatch.device()).queue(stopwatch.stream_handle(), call.options.threads)),
      buffers_(
          call, stopwatch.sets_for(bytes_of(runner, call, stopwatch.device())), stopwatch.device(), pixels,
          [&](const ConstView&) { return on_gpu(stopwatch.device()) ? Memory::gpu : Memory::pageable; }) {
  runner.run(buffers_[0], stopwatch.device(), {.waits = true});  // It throws if a loop never ends.
  for (int set = 0; set < buffers_.sets(); ++set) {
    int next = 0;
    runs_.emplace_back(runner, buffers_[set], stopwatch.device(), *queue_)
        .for_each_launch([&](const ScheduledLaunch& launch) {
          if (set == 0) {
            const auto [read, written] = traffic_of(launch);
            kernels_.push_back({route_of(launch), read + written, &launch.executable()});
          }
          queue_->launch(launch.executable(), launch.jobs);
          kernels_[next++].jobs.emplace_back(launch.jobs.begin(), launch.jobs.end());
        });
  }
  queue_->wait();
}

double TimedRun::time(const Kernel& kernel) const {
  return stopwatch_.time(buffers_.sets(), [&](int set) {
    const std::vector<device::Job>& jobs = kernel.jobs[set];
    jobs.size() > 1 ? kernel.executable->run_list(jobs) : kernel.executable->run(jobs[0]);
  });
}

double TimedRun::time(const Kernel& kernel, const cuda::Tuning& tuning) const {
  return stopwatch_.time(buffers_.sets(),
                         [&](int set) { kernel.on_gpu().run_as(&tuning, kernel.jobs[set]); });
}

std::vector<double> TimedRun::time(const Kernel& kernel, const std::vector<cuda::Setting>& settings) const {
  for_each_index(count(settings), available_threads(),
                 [&](int i) { kernel.on_gpu().prepare_as(&settings[i].tuning, kernel.jobs[0]); });
  std::vector<double> times;
  for (const cuda::Setting& setting : settings) times.push_back(time(kernel, setting.tuning));
  return times;
}

double TimedRun::time_run(int threads) const {
  return stopwatch_.time(buffers_.sets(),
                         [&](int set) { run(set, [&](RunOptions& options) { options.threads = threads; }); });
}

std::optional<double> TimedRun::time_in_bands(int bands) const {
  const View& output = buffers_[0].output;
  const auto is_alike = [&](const Named<View>& other) {
    return other.value.width == output.width && other.value.height == output.height;
  };
  if (output.height < 2 * bands || buffers_[0].options.region ||
      !std::ranges::all_of(buffers_[0].options.outputs, is_alike))
    return std::nullopt;
  const auto edge = [&](int band) {
    return band == bands ? output.height
                         : static_cast<int>(std::int64_t{output.height} / 2 * band / bands) * 2;
  };
  const cuda::Stream& first = stopwatch_.stream();
  const std::vector<cuda::Stream> others(bands - 1);
  return stopwatch_.time(buffers_.sets(), [&](int set) {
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
  RunOptions options = buffers_[set].options;
  options.stream = stopwatch_.stream_handle();
  amend(options);
  runner_.run(buffers_.call_with(set, options), stopwatch_.device());
}

double time_from_host(const Runner& runner, const BenchBuffers& buffers, Device gpu, int slices) {
  RunOptions options = buffers[0].options;
  options.slices = slices;
  return time_on_host([&] { runner.run(buffers.call_with(0, options), gpu); });
}

}  // namespace pf::measure
