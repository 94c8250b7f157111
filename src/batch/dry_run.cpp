// Takes shapes from files, or else from the options.
#include "batch/dry_run.hpp"

#include "base/views.hpp"
#include "io/frame_formats.hpp"
#include "report.hpp"

namespace pf::cli {

DryRun::DryRun(const JobArgs& args) : job(make_job(args, pipeline_source(args))) {
  if (job.inputs.size() > 1) refuse("this command takes one input, not {}", job.inputs.size());
  if (!job.inputs.empty()) {
    input = reader_.emplace(job.inputs.front(), job.frame, args).input().view;
  } else if (job.pipeline.takes_input() || !args.size.empty() || !args.format.empty()) {
    input = dense_view(frame_shape(args.size.empty() ? "1920x1080" : args.size,
                                   args.format.empty() ? "rgb24" : args.format, args));
  }
  RunOptions& options = job.options;
  options.flatten = true;  // As on the way to any file but a .npy.
  options.inputs =
      further_.load(further_places(job, job.inputs.empty() ? "" : job.inputs[0].path), decoding_for(args));
  for (const std::string& name : job.pipeline.input_names()) {
    if (!has_further(job, name)) options.inputs.push_back({name, dense_view(input.shape())});
  }
  for (auto [name, shape] : job.pipeline.output_shapes(input.shape(), options)) {
    shape.format = frame_format(shape.format, settle_tags(input.shape()), args);
    options.outputs.push_back({name, dense_view(shape)});
  }
  output = options.outputs.back().value;
  options.outputs.pop_back();
}

void DryRun::move_to(Device device) {
  job.options.device = device;
  input = dense_view(input.shape(), device);
  output.device = device;
  for (auto& [name, view] : job.options.inputs) view = dense_view(view.shape(), device);
  for (auto& [name, view] : job.options.outputs) view.device = device;
}

}  // namespace pf::cli
