// pixfuse compile: a pipeline and its kernels, as one file.
#include <charconv>
#include <filesystem>

#include "commands.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

int parse_architecture(std::string_view given) {
  const std::string_view digits = given.substr(given.starts_with("sm_") ? 3 : 0);
  int number = 0;
  const char* const end = std::to_address(digits.end());
  if (std::from_chars(std::to_address(digits.begin()), end, number).ptr != end || number < 50 || number > 999)
    refuse("--arch takes names such as sm_80,sm_90, not '{}'", given);
  return number;
}

}  // namespace

int compile(JobArgs job_args, const CompileArgs& args) {
  if (job_args.file.empty() && job_args.operands.size() == 1 && job_args.operands[0].ends_with(".pf"))
    job_args.file = std::exchange(job_args.operands, {})[0];
  const BatchJob job = make_job(job_args, pipeline_source(job_args));
  if (!job.inputs.empty()) refuse("compile takes no input; describe it with --format");
  if (job.pipeline.takes_input() && args.formats.empty())
    refuse("give the input's format, as in --format bgr24");
  if (std::error_code ignored; std::filesystem::equivalent(job_args.file, job.output, ignored))
    refuse("{} is the pipeline's own file; name another output", job.output);

  CompileOptions options{.lists = args.lists};
  for (const std::string& name : args.formats) options.formats.push_back(parse_format(name, "--format"));
  for (const std::string& name : args.output_formats)
    options.output_formats.push_back(parse_format(name, "--out-format"));
  for (const std::string& name : args.architectures)
    options.architectures.push_back(parse_architecture(name));
  for (const std::string& size : args.sizes) {
    const Shape shape = parse_size(size, "--size", "1920x1080");
    options.sizes.push_back({shape.width, shape.height});
  }
  batch::compile(job, options);
  return 0;
}

}  // namespace pf::cli
