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

runtime::Call call_of(const DryRun& dry_run) { return {dry_run.input, dry_run.output, dry_run.job.options}; }

std::string images_of(const DryRun& dry_run) {
  return fmt::format("{} -> {}", dry_run.input.width == 0 ? "nothing" : describe(dry_run.input.shape()),
                     describe(dry_run.output.shape()));
}

}  // namespace

std::string bench(const BenchArgs& args) {
  measure::ProfileOptions wanted{.sweep = args.sweep};
  if (!args.block.empty()) wanted.block = parse_block(args.block);
  DryRun dry_run(args.job);
  std::optional<Device>& device = dry_run.job.options.device;
  if (wanted.block && device && !on_gpu(*device))
    refuse("--block shapes a GPU's launch, so it does not go with --device {}", device->name());
  if (!device) device = wanted.block ? Device::cuda() : measure::first_usable_gpu_or_cpu();
  require_usable(*device);
  const measure::Profile profile =
      measure::profile(api::runner_of(dry_run.job.pipeline), call_of(dry_run), wanted);
  return args.json ? to_json(profile, images_of(dry_run)) : to_table(profile, images_of(dry_run));
}

std::string tune(const JobArgs& args) {
  DryRun dry_run(args);
  const Device device = dry_run.job.options.device.value_or(Device::cuda());
  if (!on_gpu(device)) refuse("only a GPU is tuned; leave out --device {}", device.name());
  require_usable(device);
  dry_run.job.options.device = device;
  const runtime::Runner& runner = api::runner_of(dry_run.job.pipeline);
  std::vector<measure::Tuned> results = tune_kernels(runner, call_of(dry_run), measure::Pixels::callers);
  for (int number = 0; measure::Tuned & kernel : results)
    kernel.subject = fmt::format("kernel {}: {}", ++number, kernel.subject);
  for (const measure::Memory memory : {measure::Memory::pinned, measure::Memory::pageable})
    results.push_back(
        measure::tune_slices(runner, call_of(dry_run), [&](const ConstView&) { return memory; }));
  return to_table(results, device, images_of(dry_run));
}

}  // namespace pf::cli
