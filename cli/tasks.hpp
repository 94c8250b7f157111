// Pairs each input with the output that -o names for it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/codec.hpp"
#include "io/files.hpp"

namespace pf::cli {

struct Task {
  std::optional<io::Place> input;  ///< None for a generator.
  io::Place output;
  const io::Codec* codec = nullptr;  ///< Null where the output is to be of the input's kind.
  bool makes_folders = false;
};

/// Touches no file. Throws if an output is of no known kind, or would replace another task's file.
std::vector<Task> plan_tasks(const std::vector<io::Place>& inputs, const std::string& output);

}  // namespace pf::cli
