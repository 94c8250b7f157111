// The commands, and what each takes from the command line, as it was typed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace pf::cli {

/// What YUV codes mean.
struct TagArgs {
  std::string matrix, range;

  [[nodiscard]] bool given() const { return !matrix.empty() || !range.empty(); }
};

/// What the commands that take a pipeline share. An empty string, or 0, is an option that was left out.
struct JobArgs {
  std::vector<std::string> operands;  ///< The pipeline, unless `file` has it, and then the inputs.
  std::string file;
  std::vector<std::string> settings, further;  ///< NAME=VALUE and NAME=FILE.
  std::string device = "auto";
  int threads = 0, max_steps = 0;
  std::size_t max_gpu_bytes = 0;
  bool fast = false;
  std::string fps;
  std::string order, layout, alpha;
  int bits = 0;
  bool no_orient = false;
  int shrink_to = 0;
  std::uint64_t max_pixels = 0;
  std::string size, format, out_format, chroma;
  TagArgs tags, out_tags;
};

struct RunArgs {
  JobArgs job;
  std::string output;
  int frames = 0;
  int quality = 0;
  std::string compression;
  bool keep_metadata = false, strip = false;
  bool recursive = false, skip_existing = false, overwrite = false;
  std::size_t memory = 0;
};

struct ExplainArgs {
  JobArgs job;
  std::string emit;
};

struct BenchArgs {
  JobArgs job;
  bool sweep = false, json = false;
  std::string block;
};

struct OpsArgs {
  std::string name;
  bool markdown = false;
};

/// Reports each input that fails, and returns the exit status.
int run(const RunArgs& args);

// These return the text to print.
std::string explain(const ExplainArgs& args);
std::string bench(const BenchArgs& args);
std::string tune(const JobArgs& args);
std::string describe_ops(const OpsArgs& args);
std::string describe_devices();

/// All of a program's `main`, for the words after its name. Only `view` differs between the two programs.
int perform(const std::vector<std::string>& words, const std::function<int(const JobArgs&)>& view);

}  // namespace pf::cli
