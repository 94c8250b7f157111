// What `run` and `explain` share: the pipeline, its options and its inputs.
#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "io/codec.hpp"
#include "io/files.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::cli {

struct Job {
  Pipeline pipeline;
  RunOptions options;  ///< Without a device under `auto`.
  std::vector<io::Place> inputs;
};

Job make_job(const JobArgs& args);

/// The file's pixels, and a view of them as the options describe them.
struct Input {
  io::Decoded file;
  ConstView view;
};

Input load_input(const io::Place& place, const JobArgs& args);

/// The format as --alpha and --bits amend it.
Format with_meaning(Format format, const JobArgs& args);

}  // namespace pf::cli
