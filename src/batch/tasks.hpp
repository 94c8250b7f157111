// Pairs each input with its further inputs and its outputs.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "batch/folders.hpp"
#include "io/frame_writer.hpp"

namespace pf::batch {

struct Task {
  std::optional<io::Place> input;  ///< None for a generator.
  std::filesystem::path branch;    ///< Its path inside an output folder.
  bool is_video = false;
  io::OutputKind kind{};
  bool makes_folders = false;
  bool is_numbered = false;  ///< Whether each frame gets files of its own.
  bool is_done = false;  ///< Whether `skip_existing` can tell, without reading the input, to pass over it.

  [[nodiscard]] std::filesystem::path input_path() const { return input ? input->path : ""; }
};

/// True of a picture file, but not of a stream, where pictures may follow each other.
bool holds_one_frame(const io::Codec* codec, const io::Place& place);

inline constexpr std::string_view ways_to_write_frames =
    "put {frame:04} in -o, or write a video, raw frames or .npy";

/// Whether an output is there from an earlier run. A power cut can leave a new file empty.
bool is_written(const io::Place& output);

/// Whether writing the output would take that input's place.
bool replaces(const io::Place& output, const io::Place& input);

/// Changes no file. Throws if an output is of no known kind, or would replace a file that has to stay.
/// Threads may share one.
class Tasks {
 public:
  Tasks(const BatchJob& job, std::vector<Found> inputs);

  [[nodiscard]] const std::vector<Task>& all() const { return tasks_; }

  /// Where the task's outputs go. Their names may depend on its input, so they are checked only now.
  std::vector<io::Place> claim_outputs(const Task& task, std::int64_t frame,
                                       const std::vector<Named<Shape>>& outputs);

 private:
  struct Writer {
    const Task* task;
    std::int64_t frame;
  };

  void claim(const Task& task, std::int64_t frame, const io::Place& output);

  std::string pattern_;
  bool overwrites_;
  std::vector<Task> tasks_;
  std::multimap<std::filesystem::path, const Task*> readers_;
  std::mutex writers_mutex_;
  std::map<std::filesystem::path, Writer> writers_;
};

}  // namespace pf::batch
