// pixfuse explain: the plan or the source of a run, and the device that `auto` would take.
#include "api/internal.hpp"
#include "base/views.hpp"
#include "batch/dry_run.hpp"
#include "devices.hpp"
#include "report.hpp"

namespace pf::cli {

std::string explain(const ExplainArgs& args) try {
  Sketch sketch(args.job);
  const auto& [pipeline, options] = std::tie(sketch.job.pipeline, sketch.job.options);
  const bool is_auto = !options.device;
  const Device device = options.device.value_or(Device::cuda());
  if (!args.emit.empty() && !on_gpu(device))
    refuse("--emit cuda does not go with --device {}", device.name());

  sketch.move_to(device);
  if (!args.emit.empty()) return pipeline.cuda_source(sketch.input, sketch.output, options);
  std::string plan = pipeline.explain(sketch.input, sketch.output, options);
  if (!is_auto) return plan;
  sketch.move_to(Device::cpu());
  return plan + "\n" +
         explain_choice(measure::estimate(api::runner_of(pipeline), {sketch.input, sketch.output, options}),
                        sketch.frames());
} catch (const Error& error) {
  if (error.kind() == Error::Kind::view) refuse("{}", error.what());  // The command described these views.
  throw;
}

}  // namespace pf::cli
