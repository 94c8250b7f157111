// Expands -o, and refuses what would lose a file.
#include "tasks.hpp"

#include <unistd.h>

#include <map>

#include "io/transfer.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

namespace fs = std::filesystem;

std::string field_of(const fs::path& input, std::string_view field) {
  if (field == "{dir}") return input.has_parent_path() ? input.parent_path().string() : ".";
  if (field == "{stem}") return input.stem().string();
  if (field == "{ext}") return input.has_extension() ? input.extension().string().substr(1) : "";
  refuse("-o has an unknown field, {}; use {{dir}}, {{stem}} or {{ext}}", field);
}

std::string expand(std::string_view pattern, const fs::path& input) {
  const std::size_t open = pattern.find('{');
  const std::size_t close = pattern.find('}', open);
  if (close == std::string_view::npos) return std::string(pattern);
  return std::string(pattern.substr(0, open)) + field_of(input, pattern.substr(open, close + 1 - open)) +
         expand(pattern.substr(close + 1), input);
}

Task task_for(const std::optional<io::Place>& input, const std::string& pattern) {
  if (pattern == "-") {
    if (isatty(STDOUT_FILENO) != 0) refuse("-o - would write an image to the terminal; redirect it");
    return {input, {{}, "standard output"}};
  }
  std::error_code ignored;
  const fs::path source = input ? input->path : fs::path();
  fs::path path = expand(pattern, source);
  const bool is_folder = pattern.ends_with('/') || fs::is_directory(pattern, ignored);
  const bool is_derived = is_folder || path.native() != pattern;
  if (is_derived && source.empty()) {
    refuse("-o {} takes a name from the input file, and there is none; give a whole name", pattern);
  }
  if (is_folder) path /= source.filename();

  const Task task{input, {path}, io::codec_by_extension(path), is_derived};
  const bool follows_input = is_folder || pattern.ends_with("{ext}") ||
                             io::naming(task.output, [&] { return io::is_stream(task.output); });
  if (task.codec == nullptr && !follows_input)
    refuse("{}: {}", task.output.name, io::unknown_extension(path));
  return task;
}

/// The same for all spellings of one file's path.
fs::path identity(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

void check_collisions(const std::vector<Task>& tasks) {
  std::map<fs::path, const Task*> writers;
  for (const Task& task : tasks) {
    const auto [earlier, is_new] = writers.emplace(identity(task.output.path), &task);
    if (!is_new) {
      refuse("{} and {} would both be written to {}; tell them apart with {{dir}}, {{stem}} or {{ext}} in -o",
             earlier->second->input->name, task.input->name, task.output.name);
    }
  }
  for (const Task& task : tasks) {
    const auto writer = writers.find(identity(task.input->path));
    if (writer != writers.end() && writer->second != &task) {
      refuse("the result of {} would replace {}, which is an input too", writer->second->input->name,
             task.input->name);
    }
  }
}

}  // namespace

std::vector<Task> plan_tasks(const std::vector<io::Place>& inputs, const std::string& output) {
  if (output.empty()) refuse("the output's name is empty");
  if (inputs.empty()) return {task_for(std::nullopt, output)};
  std::vector<Task> tasks;
  tasks.reserve(inputs.size());
  for (const io::Place& input : inputs) tasks.push_back(task_for(input, output));
  check_collisions(tasks);
  return tasks;
}

}  // namespace pf::cli
