// pixfuse explain: the plan or the source for views that have a shape but no pixels.
#include <charconv>

#include "base/views.hpp"
#include "job.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

/// 0 unless all of `digits` is a number.
int whole_number(const std::string& digits) {
  int number = 0;
  const char* end = digits.data() + digits.size();
  return std::from_chars(digits.data(), end, number).ptr == end ? number : 0;
}

Shape parse_size(const std::string& size) {
  const std::size_t x = std::min(size.find_first_of("xX"), size.size());
  const Shape shape{whole_number(size.substr(0, x)), x < size.size() ? whole_number(size.substr(x + 1)) : 0};
  if (shape.width < 1 || shape.height < 1) refuse("--size takes WxH, such as 1920x1080, not '{}'", size);
  return shape;
}

Shape input_shape(const Job& job, const ExplainArgs& args) {
  const bool is_described = !args.size.empty() || !args.format.empty();
  if (job.inputs.size() > 1) refuse("explain takes one input, not {}", job.inputs.size());
  if (!job.inputs.empty()) {
    if (is_described) refuse("give either an input or --size and --format, not both");
    return load_input(job.inputs.front(), args.job).view.shape();
  }
  if (!job.pipeline.takes_input() && !is_described) return {};
  Shape shape = parse_size(args.size.empty() ? "1920x1080" : args.size);
  shape.format = with_meaning(args.format.empty() ? Format::rgb24 : Format::parse(args.format), args.job);
  return shape;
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
  Job job = make_job(args.job);
  const Device device = job.options.device.value_or(Device::cuda());
  job.options.device = device;
  if (!args.emit.empty() && !on_gpu(device))
    refuse("--emit cuda does not go with --device {}", device.name());

  const Shape from = input_shape(job, args);
  Shape to = job.pipeline.output_shape(from, job.options);
  if (!args.out_format.empty()) to.format = Format::parse(args.out_format);
  const View input = without_pixels(from, device);
  const View output = without_pixels(to, device);
  return args.emit.empty() ? job.pipeline.explain(input, output, job.options)
                           : job.pipeline.cuda_source(input, output, job.options);
} catch (const Error& error) {
  if (error.kind() == Error::Kind::view) refuse("{}", error.what());  // The command described these views.
  throw;
}

}  // namespace pf::cli
