// The commands, and what they take from the command line.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "batch/internal.hpp"

namespace pf::cli {

/// What the commands that take a pipeline share.
struct JobArgs {
  BatchJob job;  ///< With the options that need no parsing of ours.
  // The rest are as they were typed, or empty.
  std::vector<std::string> operands;  ///< The pipeline, unless `file` has it, and then the inputs.
  std::string file;
  std::vector<std::string> settings, further;  ///< NAME=VALUE and NAME=FILE.
  std::string device = "auto", fps, size, format;
  bool allows_native_code = false;
};

struct BenchArgs {
  bool sweep = false, json = false;
  std::string block;
};

struct CompileArgs {
  std::vector<std::string> formats, output_formats, architectures, sizes;
  bool lists = false;
};

Format parse_format(const std::string& name, std::string_view option);
Shape parse_size(const std::string& size, std::string_view option, std::string_view example);

/// The first operand, or what is in the file of -f.
batch::PipelineText pipeline_source(const JobArgs& args);

BatchJob make_job(const JobArgs& args, const batch::PipelineText& source);
/// For a command that can imagine its input, of which --size or --format alone may tell.
BatchJob make_dry_job(const JobArgs& args);

/// Reports each input that fails, and returns the exit status.
int run(const JobArgs& args);
int compile(JobArgs job_args, const CompileArgs& args);

// These return the text to print.
std::string bench(const JobArgs& job_args, const BenchArgs& args);
std::string tune(const JobArgs& args);

/// All of a program's `main`, for the words after its name. Only `view` differs between the two programs.
int perform(const std::vector<std::string>& arguments, const std::function<int(const JobArgs&)>& view);

}  // namespace pf::cli
