// Turns the words of a command into a pipeline, options and views.
#include "job.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/views.hpp"
#include "batch/patterns.hpp"
#include "io/frame_formats.hpp"
#include "io/transfer.hpp"
#include "report.hpp"
#include "text/script.hpp"

namespace pf::cli {
namespace {

/// More than the parser accepts, so that it is the one to refuse.
constexpr std::size_t max_pipeline_bytes = std::size_t{16} << 20U;

io::Place source_named(const std::string& word) {
  if (word.empty()) refuse("an input's name is empty");
  return word == "-" ? io::Place{{}, "standard input"} : io::Place{word};
}

Pipeline parse_pipeline(const Source& source) {
  const auto& [text, origin] = source;
  try {
    return Pipeline::parse(text, origin);
  } catch (const Error&) {
    std::error_code ignored;
    if (!origin.empty() || (text != "-" && !std::filesystem::is_regular_file(text, ignored))) throw;
    if (text.ends_with(".pf")) refuse("{0} is a file; to run the pipeline in it, write -f {0}", text);
    refuse("{} is a file, but the pipeline comes first; '' is the one that only converts", text);
  }
}

NamedArgument parse_setting(const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string::npos) refuse("--set takes NAME=VALUE, not '{}'", setting);
  const std::string name = setting.substr(0, equals);
  return {name, text::parse_value(setting.substr(equals + 1), "--set " + name)};
}

void add_further(Job& job, const std::string& given) {
  const std::size_t equals = given.find('=');
  if (equals == 0 || equals == std::string::npos) refuse("--in takes NAME=FILE, not '{}'", given);
  const std::string name = given.substr(0, equals);
  const std::vector<std::string> names = job.pipeline.input_names();
  if (names.empty())
    refuse("--in {0}: the pipeline has no further input; declare one with 'input {0};'", name);
  if (std::ranges::count(names, name) == 0) {
    refuse("--in {}: the pipeline has no such input; use {}", name, one_of({names.begin(), names.end()}));
  }
  if (has_further(job, name)) refuse("--in {} is given twice", name);
  job.further.push_back({name, given.substr(equals + 1)});
}

std::optional<Shape> raw_frame(const JobArgs& args) {
  if (args.size.empty() && args.format.empty()) return std::nullopt;
  if (args.size.empty() || args.format.empty()) {
    refuse("a raw input needs both --size and --format, and any other input neither");
  }
  return frame_shape(args.size, args.format, args);
}

double parse_fps(const std::string& given) {
  const Argument value = text::parse_value(given, "--fps");
  const auto* fps = std::get_if<double>(&value.value());
  if (fps == nullptr || !(*fps >= 1e-6 && *fps <= 1e6)) {
    refuse("--fps takes a number from 1e-6 to 1e6, such as 25 or 30000/1001, not '{}'", given);
  }
  return *fps;
}

}  // namespace

Source pipeline_source(const JobArgs& args) {
  if (args.file.empty() && args.operands.empty()) refuse("give a pipeline, or -f FILE.pf");
  const auto is_piped = [](const std::string& given) { return given.substr(given.find('=') + 1) == "-"; };
  if (std::ranges::count(args.operands, "-") + std::ranges::count_if(args.further, is_piped) +
          (args.file == "-" ? 1 : 0) >
      1) {
    refuse("- is given twice, but standard input can be read only once");
  }
  if (args.file.empty()) return {args.operands.front(), ""};
  const io::Place place = source_named(args.file);
  Source source{"", place.name};
  io::naming(place, [&] { io::read_up_to(io::open_to_read(place).get(), max_pipeline_bytes, source.text); });
  return source;
}

Job make_job(const JobArgs& args, const Source& source) {
  const Device device = parse_device(args.device);
  Job job{.pipeline = parse_pipeline(source),
          .options = {.device = device == Device::automatic() ? std::nullopt : std::optional(device),
                      .threads = args.threads,
                      .fast = args.fast},
          .inputs = {},
          .frame = {},
          .further = {}};
  if (args.max_steps != 0) job.options.max_steps = args.max_steps;
  job.options.max_gpu_bytes = args.max_gpu_bytes;
  if (!args.fps.empty()) job.fps = parse_fps(args.fps);
  std::transform(args.operands.begin() + (args.file.empty() ? 1 : 0), args.operands.end(),
                 std::back_inserter(job.inputs), source_named);
  std::ranges::transform(args.settings, std::back_inserter(job.options.params), parse_setting);
  if (!job.pipeline.takes_input() && !job.inputs.empty()) {
    refuse("the pipeline makes an image of its own, so it takes no input; leave out {}", job.inputs[0].name);
  }
  for (const std::string& given : args.further) add_further(job, given);
  if (!job.inputs.empty()) job.frame = raw_frame(args);
  if (!job.pipeline.takes_input() && (args.tags.given() || !args.chroma.empty())) {
    refuse(
        "--matrix, --range and --chroma describe an input, and there is none; see --out-matrix and "
        "--out-range");
  }
  if ((job.inputs.empty() || job.frame) && !(args.layout.empty() && args.order.empty())) {
    refuse(
        "--layout and --order describe a .npy input, and there is none; to(planar, bgr) shapes the output");
  }
  return job;
}

void check_inputs(const Job& job, const JobArgs& args) {
  if (job.pipeline.takes_input() && job.inputs.empty()) {
    refuse("the pipeline needs an input file, or a generator such as testcard(640, 480) first");
  }
  if (job.inputs.empty() && !(args.size.empty() && args.format.empty())) {
    refuse("--size and --format describe a raw input, and there is none; --out-format describes the output");
  }
  for (const std::string& name : job.pipeline.input_names()) {
    if (!has_further(job, name)) refuse("the pipeline has an input '{0}'; give it with --in {0}=FILE", name);
  }
}

bool has_further(const Job& job, std::string_view name) {
  return std::ranges::any_of(job.further, [&](const auto& given) { return given.name == name; });
}

std::vector<Named<io::Place>> further_places(const Job& job, const std::filesystem::path& input,
                                             std::int64_t frame) {
  std::vector<Named<io::Place>> places;
  for (const auto& [name, pattern] : job.further) {
    places.push_back({name, source_named(expand("--in", pattern, {input, frame}))});
  }
  return places;
}

}  // namespace pf::cli
