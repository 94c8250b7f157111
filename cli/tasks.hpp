// Pairs each input with the files that --in and -o name for it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "job.hpp"

namespace pf::cli {

struct Task {
  std::optional<io::Place> input;  ///< None for a generator.
  std::vector<Named<io::Place>> further;
  const io::Codec* codec = nullptr;  ///< Null for raw frames, or for outputs of the input's kind.
  bool writes_frames = false;
  bool makes_folders = false;
};

/// Touches no file. Throws if an output is of no known kind, or would replace another task's file.
class Tasks {
 public:
  Tasks(const Job& job, const RunArgs& args);

  [[nodiscard]] const std::vector<Task>& all() const { return tasks_; }

  /// Where the task's outputs go. Their names may depend on its input, so they are checked only now.
  std::vector<io::Place> claim_outputs(const Task& task, const std::vector<Named<Shape>>& outputs);

 private:
  void claim(const Task& task, const io::Place& output);

  std::string pattern_;
  std::vector<Task> tasks_;
  std::multimap<std::filesystem::path, const Task*> readers_;
  std::map<std::filesystem::path, const Task*> writers_;
};

}  // namespace pf::cli
