// The commands, and what each takes from the command line, as it was typed.
#pragma once

#include <string>
#include <vector>

namespace pf::cli {

/// What YUV codes mean.
struct TagArgs {
  std::string matrix, range;

  [[nodiscard]] bool given() const { return !matrix.empty() || !range.empty(); }
};

/// What `run` and `explain` share. An empty string is an option that was left out.
struct JobArgs {
  std::vector<std::string> operands;  ///< The pipeline, unless `file` has it, and then the inputs.
  std::string file;
  std::vector<std::string> settings, further;  ///< NAME=VALUE and NAME=FILE.
  std::string device = "auto";
  int threads = 0;
  bool fast = false;
  std::string order, layout, alpha;
  int bits = 0;
  std::string size, format, out_format, chroma;
  TagArgs tags, out_tags;
};

struct RunArgs {
  JobArgs job;
  std::string output;
};

struct ExplainArgs {
  JobArgs job;
  std::string emit;
};

struct OpsArgs {
  std::string name;
  bool markdown = false;
};

/// Reports each input that fails, and returns the exit status.
int run(const RunArgs& args);

// These return the text to print.
std::string explain(const ExplainArgs& args);
std::string describe_ops(const OpsArgs& args);
std::string describe_devices();

}  // namespace pf::cli
