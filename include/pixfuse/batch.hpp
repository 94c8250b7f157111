// Many files, or the frames of a video, through a pipeline: all that `pixfuse run` does. Link pixfuse::io.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pixfuse/file_options.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {

/// It counts files or, if there is just one input, its frames.
struct BatchProgress {
  enum class Unit : std::uint8_t { file, frame };

  Unit unit = Unit::file;
  std::size_t done = 0;
  std::optional<std::size_t> total{};  ///< Unless only reading can tell, as of a pipe.
};

/// Each field is an option of `pixfuse run`, and messages call it by that option's name.
struct BatchJob {
  Pipeline pipeline{};
  /// Files and folders, or "-" for standard input. A pipeline that starts with a generator has none.
  std::vector<std::filesystem::path> inputs{};
  /// A file's name, which may hold {dir}, {stem}, {ext}, {frame:04} and {out}; a folder's, which ends with /;
  /// or "-" for standard output.
  std::string output{};
  /// A file for each `input NAME;`. Its name may hold the same fields, but for {out}.
  std::vector<Named<std::string>> further_inputs{};
  std::vector<NamedArgument> params{};

  bool recursive = false;      ///< Takes the folders inside a folder too.
  bool skip_existing = false;  ///< Passes over each input whose outputs exist.
  bool overwrite = false;      ///< Lets an output replace its own input, if that loses nothing else.
  InputOptions read{};
  OutputOptions write{};

  /// How many frames to take or to make, setting the params `time` and `frame`. 0 takes those that there are.
  int frames = 0;
  std::optional<double> fps{};  ///< By default a Y4M input's, or 30.

  Device device = Device::automatic();
  /// The most bytes for files that are done side by side. 0 is half of the machine's, or of its cgroup's.
  std::size_t memory = 0;
  // As in RunOptions, but the files share the threads.
  int threads = 0;
  bool fast = false;
  int max_steps = RunOptions{}.max_steps;
  std::size_t max_gpu_bytes = 0;
  /// An image's index is its place within its file, plus 2^32 for each input before that.
  std::optional<std::uint64_t> seed{};

  // These are called one at a time, on any thread.
  NoteHandler on_note{};
  /// Hears of each input that fails, and the others go on. Without it, the first failure is thrown.
  std::function<void(const Error&)> on_error{};
  /// Called at the start, and after each file or frame.
  std::function<void(const BatchProgress&)> on_progress{};
};

struct BatchResult {
  std::size_t inputs = 0;   ///< The pictures and videos that were found, or 1 for a generator.
  std::size_t skipped = 0;  ///< Those that `skip_existing` passed over.
  std::size_t failed = 0;
};

/// Decodes, computes and encodes several files side by side. Each input's outputs appear whole or not at all.
///
/// It throws before any work if the job makes no sense, or would lose a file. After a failure of the GPU, or
/// an exception from `on_error` or `on_progress`, it starts no further file, and throws once the others end.
BatchResult run_batch(const BatchJob& job);

}  // namespace pf
