// What the commands that take a pipeline share: the pipeline, its options and the names of its inputs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/location.hpp"
#include "commands.hpp"
#include "io/files.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::cli {

struct Job {
  Pipeline pipeline;
  RunOptions options;  ///< Without a device under `auto`.
  std::vector<io::Place> inputs;
  std::optional<Shape> frame;               ///< If the inputs are raw frames.
  std::vector<Named<std::string>> further;  ///< What --in gives, with its fields.
  double fps = 30;
};

/// The first operand, or what is in the file of -f.
Source pipeline_source(const JobArgs& args);

Job make_job(const JobArgs& args, const Source& source);

/// Throws unless the job has the inputs that its pipeline reads, and no options for one that it lacks.
void check_inputs(const Job& job, const JobArgs& args);

bool has_further(const Job& job, std::string_view name);

/// The files of --in that go with one frame of one input.
std::vector<Named<io::Place>> further_places(const Job& job, const std::filesystem::path& input,
                                             std::int64_t frame = 0);

}  // namespace pf::cli
