// pixfuse bench and pixfuse tune: timing a user's pipeline, and saving the fastest way to run it.
#include <fmt/core.h>

#include "api/internal.hpp"
#include "base/views.hpp"
#include "batch/dry_run.hpp"
#include "devices.hpp"
#include "io/frame_formats.hpp"
#include "measure/tune.hpp"
#include "report.hpp"
#include "timings.hpp"

namespace pf::cli {
namespace {

cuda::Block parse_block(const std::string& given) {
  const Shape size = parse_size(given, "--block", "32x8");
  if (size.width > cuda::max_block_threads / size.height)
    refuse("--block {} has more than the {} threads that a block can have", given, cuda::max_block_threads);
  return {size.width, size.height};
}

runtime::Call call_of(const Sketch& sketch) { return {sketch.input, sketch.output, sketch.job.options}; }

std::string images_of(const Sketch& sketch) {
  return fmt::format("{} -> {}", sketch.input.width == 0 ? "nothing" : describe(sketch.input.shape()),
                     describe(sketch.output.shape()));
}

}  // namespace

std::string bench(const BenchArgs& args) {
  measure::ProfileOptions wanted{.sweep = args.sweep};
  if (!args.block.empty()) wanted.block = parse_block(args.block);
  Sketch sketch(args.job);
  std::optional<Device>& device = sketch.job.options.device;
  if (wanted.block && device && !on_gpu(*device))
    refuse("--block shapes a GPU's launch, so it does not go with --device {}", device->name());
  if (!device) device = wanted.block ? Device::cuda() : measure::first_usable_gpu_or_cpu();
  require_usable(*device);
  const measure::Profile profile =
      measure::profile(api::runner_of(sketch.job.pipeline), call_of(sketch), wanted);
  return args.json ? to_json(profile, images_of(sketch)) : to_table(profile, images_of(sketch));
}

std::string tune(const JobArgs& args) {
  Sketch sketch(args);
  const Device device = sketch.job.options.device.value_or(Device::cuda());
  if (!on_gpu(device)) refuse("only a GPU is tuned; leave out --device {}", device.name());
  require_usable(device);
  sketch.job.options.device = device;
  const runtime::Runner& runner = api::runner_of(sketch.job.pipeline);
  std::vector<measure::Tuned> results = tune_kernels(runner, call_of(sketch), measure::Pixels::callers);
  for (int number = 0; measure::Tuned & kernel : results)
    kernel.subject = fmt::format("kernel {}: {}", ++number, kernel.subject);
  for (const measure::Memory memory : {measure::Memory::pinned, measure::Memory::pageable})
    results.push_back(
        measure::tune_slices(runner, call_of(sketch), [&](const ConstView&) { return memory; }));
  return to_table(results, device, images_of(sketch));
}

}  // namespace pf::cli
