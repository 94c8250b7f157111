// Names the outputs, and refuses what would lose a file.
#include "batch/tasks.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "batch/further_inputs.hpp"
#include "batch/patterns.hpp"
#include "io/encodings.hpp"
#include "io/ffmpeg.hpp"
#include "io/frame_formats.hpp"

namespace pf::batch {
namespace {

namespace fs = std::filesystem;

/// Stands for the names of the outputs until they are known.
constexpr std::string_view any_output = "{out}";

bool is_folder(const std::string& pattern) {
  std::error_code ignored;
  return pattern.ends_with('/') ||
         (!has_fields(pattern) && fs::is_directory(expand("-o", pattern, {}), ignored));
}

io::Place output_place(const Task& task, const std::string& pattern, std::int64_t frame,
                       std::string_view name) {
  if (pattern == "-") {
    if (isatty(STDOUT_FILENO) != 0) refuse("-o - would write an image to the terminal; redirect it");
    return {{}, "standard output"};
  }
  const fs::path source = task.input_path();
  const fs::path path = expand("-o", pattern, {source, frame, name});
  if (!is_folder(pattern)) return {path};
  if (source.empty()) {
    refuse("-o {} takes a name from the input file, and there is none; give a whole name", pattern);
  }
  return {path / task.branch};
}

io::OutputKind output_kind(const Task& task, const io::Place& output, const BatchJob& job) {
  const bool has_format = !job.write.format.empty();
  const std::string extension = lowercase(output.path.extension().string());
  const bool is_named_raw = extension == ".yuv" || extension == ".raw";
  const bool reads_y4m = task.input && (task.is_video || task.input->path.empty() ||
                                        lowercase(task.input->path.extension().string()) == ".y4m");
  io::OutputKind kind{.codec = io::codec_by_extension(output.path), .is_y4m = extension == ".y4m"};
  kind.muxer = io::ffmpeg::muxer_for(output.path);
  // Most other muxers are named as their files are.
  if (task.is_video && kind.follows_input() && !is_named_raw && !has_format && extension.size() > 1)
    kind.muxer = extension.substr(1);
  if (kind.is_y4m || !kind.muxer.empty()) return kind;
  kind.is_raw = kind.codec == nullptr && (has_format || job.read.raw || (reads_y4m && is_named_raw));
  if (!kind.is_raw && (has_format || (io::has_tags(job.write) && (kind.codec != nullptr || !reads_y4m)))) {
    refuse("{}: --out-format, --out-matrix and --out-range describe raw frames; {}", output.name,
           kind.codec == nullptr ? "give --out-format too" : "name a .yuv or .raw file, or end with to(...)");
  }
  if (kind.codec != nullptr || has_format) return kind;

  const bool follows_input = is_folder(job.output) || job.output.ends_with("{ext}") ||
                             io::naming(output, [&] { return io::is_stream(output); });
  const bool looks_raw = is_named_raw || output.path.extension() == task.input_path().extension();
  if (!follows_input && !(kind.is_raw && looks_raw)) {
    refuse("{}: {}, or give --out-format for raw frames{}", output.name, io::unknown_extension(output.path),
           extension.empty() ? "; a new folder's name ends with /" : "");
  }
  return kind;
}

/// Where the output of a task goes, as far as that is known before its input is read.
io::Place first_output(const Task& task, const std::string& pattern) {
  return output_place(task, pattern, 0, any_output);
}

/// The same for all spellings of one file's path.
fs::path identity(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

/// Standard input may be a file too.
fs::path identity(const io::Place& input) {
  return identity(input.path.empty() ? fs::path("/dev/stdin") : input.path);
}

Task task_for(const Found& input) {
  return {.input = input.place, .branch = input.branch, .is_video = input.is_video};
}

/// An input that is itself the output of another is left over from the run that is being resumed.
void drop_outputs(std::vector<Found>& inputs, const BatchJob& job) {
  std::set<fs::path> outputs;
  for (const Found& input : inputs) {
    const fs::path output = identity(first_output(task_for(input), job.output).path);
    if (output != identity(input.place)) outputs.insert(output);
  }
  std::erase_if(inputs, [&](const Found& input) {
    if (!outputs.contains(identity(input.place))) return false;
    io::notes_about(input.place, job.on_note)("skipped, as it is the output of another input");
    return true;
  });
}

}  // namespace

bool is_written(const io::Place& output) {
  std::error_code error;
  return fs::file_size(output.path, error) > 0 && !error && !io::is_stream(output);
}

bool replaces(const io::Place& output, const io::Place& input) {
  return identity(output.path) == identity(input) &&
         !io::naming(output, [&] { return io::is_stream(output); });
}

bool holds_one_frame(const io::Codec* codec, const io::Place& place) {
  return codec != nullptr && !io::is_array(codec) && !io::naming(place, [&] { return io::is_stream(place); });
}

Tasks::Tasks(const BatchJob& job, std::vector<Found> inputs)
    : pattern_(job.output), overwrites_(job.overwrite) {
  if (pattern_.empty()) refuse("the output's name is empty");
  if (job.skip_existing) drop_outputs(inputs, job);
  std::ranges::transform(inputs, std::back_inserter(tasks_), task_for);
  if (job.inputs.empty()) tasks_.emplace_back();
  for (Task& task : tasks_) {
    for (const auto& [name, place] : further_places(job, task.input))
      readers_.emplace(identity(place), &task);
    if (task.input) readers_.emplace(identity(*task.input), &task);
  }
  for (Task& task : tasks_) {
    const io::Place output = first_output(task, pattern_);
    task.kind = output_kind(task, output, job);
    task.makes_folders = is_folder(pattern_) || has_fields(pattern_);
    task.is_numbered = has_frame_field(pattern_);
    task.is_done = job.skip_existing && !task.is_numbered && !has_out_field(pattern_) && is_written(output);
    if (job.frames > 1 && !task.is_numbered && holds_one_frame(task.kind.codec, output)) {
      refuse("all {} frames would be written to {}; {}", job.frames, output.name, ways_to_write_frames);
    }
    claim(task, 0, output);
  }
  if (std::ranges::any_of(tasks_, [](const Task& task) { return !task.kind.muxer.empty(); })) return;
  if (!job.write.codec.empty() || job.write.bitrate != 0)
    refuse("--codec and --bitrate go with a video file, such as an .mp4");
  std::set<const io::Codec*> codecs;
  for (const Task& task : tasks_) {
    if (task.kind.follows_input()) return;  // Its input will tell.
    codecs.insert(task.kind.codec);
  }
  if (!codecs.empty()) io::check_heeded(codecs, job.write);
}

std::vector<io::Place> Tasks::claim_outputs(const Task& task, std::int64_t frame,
                                            const std::vector<Named<Shape>>& outputs) {
  std::vector<std::string_view> names;
  for (const auto& output : outputs) names.push_back(output.name);
  if (names.size() > 1 && !has_out_field(pattern_)) {
    refuse("the pipeline has {} outputs ({}); tell them apart with {{out}} in -o, as in -o '{{out}}.png'",
           names.size(), fmt::join(names, ", "));
  }
  std::vector<io::Place> places;
  const std::scoped_lock lock(writers_mutex_);
  for (const std::string_view name : names)
    claim(task, frame, places.emplace_back(output_place(task, pattern_, frame, name)));
  // A stream may have no end. With one output, names that differ for two frames differ for all.
  if (tasks_.size() == 1 && places.size() == 1 && frame > 1) writers_.erase(identity(places.front().path));
  return places;
}

void Tasks::claim(const Task& task, std::int64_t frame, const io::Place& output) {
  const fs::path file = identity(output.path);
  const auto [writer, its_frame] = writers_.emplace(file, Writer{&task, frame}).first->second;
  if (writer != &task) {
    refuse("{} and {} would both be written to {}; tell them apart with {{dir}}, {{stem}} or {{ext}} in -o",
           writer->input->name, task.input->name, output.name);
  }
  if (its_frame != frame) {
    refuse("frames {} and {} would both be written to {}; set {{frame}} apart in -o", its_frame, frame,
           output.name);
  }
  if (!readers_.contains(file) || io::naming(output, [&] { return io::is_stream(output); })) return;
  for (auto [reader, end] = readers_.equal_range(file); reader != end; ++reader) {
    if (reader->second != &task) {
      refuse("the result of {} would replace {}, which is an input too", task.input->name, output.name);
    }
  }
  if (!overwrites_)
    refuse("{} is an input; give --overwrite to replace it, or name another output", output.name);
}

}  // namespace pf::batch
