// pixfuse explain: the plan or the source of a run, and the device that `auto` would take.
#include "api/internal.hpp"
#include "base/views.hpp"
#include "batch/dry_run.hpp"
#include "devices.hpp"
#include "report.hpp"

namespace pf::cli {

std::string explain(const ExplainArgs& args) try {
  DryRun dry_run(args.job);
  const auto& [pipeline, options] = std::tie(dry_run.job.pipeline, dry_run.job.options);
  const bool is_auto = !options.device;
  const Device device = options.device.value_or(Device::cuda());
  if (!args.emit.empty() && !on_gpu(device))
    refuse("--emit cuda does not go with --device {}", device.name());

  dry_run.move_to(device);
  if (!args.emit.empty()) return pipeline.cuda_source(dry_run.input, dry_run.output, options);
  std::string plan = pipeline.explain(dry_run.input, dry_run.output, options);
  if (!is_auto) return plan;
  dry_run.move_to(Device::cpu());
  return plan + "\n" +
         explain_choice(measure::estimate(api::runner_of(pipeline), {dry_run.input, dry_run.output, options}),
                        dry_run.frames());
} catch (const Error& error) {
  if (error.kind() == Error::Kind::view) refuse("{}", error.what());  // The command described these views.
  throw;
}

}  // namespace pf::cli
