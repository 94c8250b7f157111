// Explains, times and tunes the run of one frame, and writes nothing.
#include <cmath>

#include "api/internal.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "batch/further_inputs.hpp"
#include "batch/internal.hpp"
#include "io/color_policy.hpp"
#include "io/frame_formats.hpp"
#include "io/frame_reader.hpp"
#include "measure/estimate.hpp"
#include "measure/profile.hpp"
#include "measure/tune.hpp"

namespace pf::batch {
namespace {

/// Its views have shapes, and only a file's have pixels.
class DryRun {
 public:
  explicit DryRun(const BatchJob& job) : pipeline(job.pipeline), options(run_options(job)) {
    check_options(job);
    if (job.inputs.size() > 1) refuse("this command takes one input, not {}", job.inputs.size());
    if (!job.inputs.empty()) {
      io::Decoding decoding = decoding_for(job);
      decoding.options.indices = api::takes_labels(job.pipeline);
      decoding.takes_inks = true;
      input = reader_.emplace(first_input(job), job.read, decoding).view();
      const io::ColorPlan colors = io::ColorPolicy(job.pipeline, job.read).carrying(*reader_);
      pipeline = colors.pipeline;
      options.params.insert(options.params.begin(), colors.params.begin(), colors.params.end());
    } else if (job.pipeline.takes_input() || job.read.raw) {
      InputOptions read = job.read;
      read.raw = read.raw.value_or(Shape{1920, 1080, Format::rgb24});
      input = dense_view(io::raw_shape(read));
    }
    options.flatten = true;  // As on the way to any file but a .npy.
    options.inputs = further_.load(further_places(job, first_input(job)), decoding_for(job));
    for (const std::string& name : job.pipeline.input_names()) {
      if (!has_further_input(job, name)) options.inputs.push_back({name, dense_view(input.shape())});
    }
    for (auto [name, shape] : pipeline.output_shapes(input.shape(), options)) {
      shape.format = io::frame_format(shape.format, settle_tags(input.shape()), job.write);
      options.outputs.push_back({name, dense_view(shape)});
    }
    output = options.outputs.back().value;
    options.outputs.pop_back();
  }

  /// Runs on that device and, with no pixels, has all views there.
  void move_to(Device device) {
    options.device = output.device = device;
    input = dense_view(input.shape(), device);
    for (auto& [name, view] : options.inputs) view = dense_view(view.shape(), device);
    for (auto& [name, view] : options.outputs) view.device = device;
  }

  [[nodiscard]] runtime::Call call() const { return {input, output, options}; }
  /// How many a real run would take.
  [[nodiscard]] std::size_t frames() const { return reader_ ? reader_->frames_left(1) : 1; }
  [[nodiscard]] std::string images() const {
    return fmt::format("{} -> {}", input.width == 0 ? "nothing" : describe(input.shape()),
                       describe(output.shape()));
  }

  Pipeline pipeline;  ///< With the conversion that its input needs, whatever the output.
  ConstView input;
  View output;
  RunOptions options;

 private:
  std::optional<io::FrameReader> reader_;
  FurtherInputs further_;
};

Device gpu_if_auto(Device device) { return device == Device::automatic() ? Device::cuda() : device; }

std::string duration_text(double seconds) {
  if (seconds >= 0.1) return fmt::format("{:.1f} s", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.1f} ms", seconds * 1e3)
                         : fmt::format("{:.0f} µs", std::ceil(seconds * 1e6));
}

/// Which device `auto` takes for so many frames, and why.
std::string explain_choice(const measure::Estimate& estimate, std::size_t frames) {
  const Device gpu = measure::first_usable_gpu_or_cpu();
  std::string verdict = "a GPU never pays";
  if (estimate.saving() > 0) {
    const auto least = static_cast<std::uint64_t>(estimate.gpu_start / estimate.saving()) + 1;
    verdict =
        least == 1 ? "a GPU pays at once" : fmt::format("a GPU pays from {} frames on", with_commas(least));
  }
  return fmt::format(
      "--device auto takes {} for {} frame{}: {}{}\n"
      "  on the CPU: about {} a frame, on {} thread{}\n"
      "  on a GPU: about {} a frame, there and back, after {} to start\n",
      (estimate.pays_to_start(frames) ? gpu : Device::cpu()).name(), with_commas(frames),
      frames == 1 ? "" : "s", verdict, on_gpu(gpu) ? "" : ", and none is usable here",
      duration_text(estimate.cpu), estimate.threads, estimate.threads == 1 ? "" : "s",
      duration_text(estimate.gpu), duration_text(estimate.gpu_start));
}

}  // namespace

std::string explain(const BatchJob& job, bool gives_source) {
  DryRun run(job);
  const Device device = gpu_if_auto(job.device);
  if (gives_source && !on_gpu(device)) refuse("--emit cuda does not go with --device {}", device.name());
  run.move_to(device);
  if (gives_source) return run.pipeline.cuda_source(run.input, run.output, run.options);
  std::string plan = run.pipeline.explain(run.input, run.output, run.options);
  if (job.device != Device::automatic() || api::runner_of(job.pipeline).needs_gpu()) return plan;
  run.move_to(Device::cpu());
  return plan + "\n" +
         explain_choice(measure::estimate(api::runner_of(run.pipeline), run.call()), run.frames());
}

Measured<measure::Profile> profile(const BatchJob& job, bool sweeps, int block_width, int block_height) {
  DryRun run(job);
  measure::ProfileOptions wanted{.sweep = sweeps};
  Device device = job.device;
  if (block_width != 0) {
    wanted.block = {block_width, block_height};
    device = gpu_if_auto(device);
    if (!on_gpu(device))
      refuse("--block shapes a GPU's launch, so it does not go with --device {}", device.name());
  }
  if (device == Device::automatic()) device = measure::first_usable_gpu_or_cpu();
  require_usable(device);
  run.options.device = device;
  return {device, run.images(), measure::profile(api::runner_of(run.pipeline), run.call(), wanted)};
}

Measured<std::vector<measure::Tuned>> tune(const BatchJob& job) {
  DryRun run(job);
  const Device device = gpu_if_auto(job.device);
  if (!on_gpu(device)) refuse("only a GPU is tuned; leave out --device {}", device.name());
  require_usable(device);
  run.options.device = device;
  const runtime::Runner& runner = api::runner_of(run.pipeline);
  std::vector<measure::Tuned> results = tune_kernels(runner, run.call(), measure::Pixels::callers);
  for (int number = 0; measure::Tuned & kernel : results)
    kernel.subject = fmt::format("kernel {}: {}", ++number, kernel.subject);
  for (const measure::Memory memory : {measure::Memory::pinned, measure::Memory::pageable})
    results.push_back(measure::tune_slices(runner, run.call(), [&](const ConstView&) { return memory; }));
  return {device, run.images(), results};
}

}  // namespace pf::batch
