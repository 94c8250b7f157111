// pixfuse explain: the plan or the source for views that have a shape but no pixels.
#include "base/views.hpp"
#include "formats.hpp"
#include "job.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

Shape input_shape(const Job& job, const JobArgs& args) {
  if (job.inputs.size() > 1) refuse("explain takes one input, not {}", job.inputs.size());
  if (job.frame) return *job.frame;
  if (!job.inputs.empty()) return load_input(job.inputs.front(), args).view.shape();
  if (!job.pipeline.takes_input() && args.size.empty() && args.format.empty()) return {};
  return frame_shape(args.size.empty() ? "1920x1080" : args.size, args.format.empty() ? "rgb24" : args.format,
                     args);
}

View without_pixels(const Shape& shape, Device device) {
  return {.width = shape.width,
          .height = shape.height,
          .format = shape.format,
          .device = device,
          .batch = shape.batch};
}

}  // namespace

std::string explain(const ExplainArgs& args) try {
  Job job = make_job(args.job, pipeline_source(args.job));
  const Device device = job.options.device.value_or(Device::cuda());
  job.options.device = device;
  if (!args.emit.empty() && !on_gpu(device))
    refuse("--emit cuda does not go with --device {}", device.name());

  const Shape from = input_shape(job, args.job);
  FurtherImages further;
  for (const auto& [name, view] :
       further.load(further_places(job, job.inputs.empty() ? "" : job.inputs[0].path))) {
    job.options.inputs.push_back({name, without_pixels(view.shape(), device)});
  }
  for (const std::string& name : job.pipeline.input_names()) {
    if (!has_further(job, name)) job.options.inputs.push_back({name, without_pixels(from, device)});
  }
  for (auto [name, shape] : job.pipeline.output_shapes(from, job.options)) {
    shape.format = frame_format(shape.format, settle_tags(from), args.job);
    job.options.outputs.push_back({name, without_pixels(shape, device)});
  }
  const View input = without_pixels(from, device);
  const View output = job.options.outputs.back().value;
  job.options.outputs.pop_back();
  return args.emit.empty() ? job.pipeline.explain(input, output, job.options)
                           : job.pipeline.cuda_source(input, output, job.options);
} catch (const Error& error) {
  if (error.kind() == Error::Kind::view) refuse("{}", error.what());  // The command described these views.
  throw;
}

}  // namespace pf::cli
