// Turns the words of a command into a job.
#include <algorithm>
#include <charconv>

#include "commands.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

Pipeline parse_pipeline(const batch::PipelineText& source, bool allows_native_code) {
  const auto& [text, origin] = source;
  if (origin.ends_with(".pfk")) {
    if (!allows_native_code)
      refuse(
          "{} holds native code, which can do anything that this program can; if you trust it, give "
          "--allow-native-code",
          origin);
    return Pipeline::load(origin);
  }
  try {
    return Pipeline::parse(text, origin, {}, allows_native_code ? NativeCode::allowed : NativeCode::refused);
  } catch (const Error&) {
    std::error_code ignored;
    if (!origin.empty() || (text != "-" && !std::filesystem::is_regular_file(text, ignored))) throw;
    if (text.ends_with(".pf")) refuse("{0} is a file; to run the pipeline in it, write -f {0}", text);
    refuse("{} is a file, but the pipeline comes first; '' is the one that only converts", text);
  }
}

Named<std::string> parse_pair(const std::string& given, std::string_view option, std::string_view value) {
  const std::size_t equals = given.find('=');
  if (equals == 0 || equals == std::string::npos) refuse("{} takes NAME={}, not '{}'", option, value, given);
  return {given.substr(0, equals), given.substr(equals + 1)};
}

Shape parse_frame(const std::string& size, const std::string& format) {
  Shape shape = parse_size(size, "--size", "1920x1080");
  shape.format = parse_format(format, "--format");
  return shape;
}

double parse_fps(const std::string& given) {
  const Argument value = batch::parse_value(given, "--fps");
  const auto* fps = std::get_if<double>(&value.value());
  if (fps == nullptr || !(*fps >= 1e-6 && *fps <= 1e6)) {
    refuse("--fps takes a number from 1e-6 to 1e6, such as 25 or 30000/1001, not '{}'", given);
  }
  return *fps;
}

}  // namespace

Format parse_format(const std::string& name, std::string_view option) try {
  return Format::parse(name);
} catch (const Error& error) {
  refuse("{}: {}", option, error.what());
}

Shape parse_size(const std::string& size, std::string_view option, std::string_view example) {
  Shape shape;
  const char* const end = size.data() + size.size();
  const char* const x = std::from_chars(size.data(), end, shape.width).ptr;
  if ((*x != 'x' && *x != 'X') || std::from_chars(x + 1, end, shape.height).ptr != end || shape.width < 1 ||
      shape.height < 1)
    refuse("{} takes WxH, such as {}, not '{}'", option, example, size);
  return shape;
}

batch::PipelineText pipeline_source(const JobArgs& args) {
  if (args.file.empty() && args.operands.empty()) refuse("give a pipeline, or -f FILE.pf");
  const auto is_piped = [](const std::string& given) { return given.substr(given.find('=') + 1) == "-"; };
  if (std::ranges::count(args.operands, "-") + std::ranges::count_if(args.further, is_piped) +
          (args.file == "-" ? 1 : 0) >
      1) {
    refuse("- is given twice, but standard input can be read only once");
  }
  return args.file.empty() ? batch::PipelineText{args.operands.front(), ""} : batch::read_pipeline(args.file);
}

BatchJob make_job(const JobArgs& args, const batch::PipelineText& source) {
  BatchJob job = args.job;
  job.on_note = say_note;
  job.device = parse_device(args.device);
  job.pipeline = parse_pipeline(source, args.allows_native_code);
  if (!args.fps.empty()) job.fps = parse_fps(args.fps);
  job.inputs.assign(args.operands.begin() + (args.file.empty() ? 1 : 0), args.operands.end());
  for (const std::string& setting : args.settings) {
    const auto [name, value] = parse_pair(setting, "--set", "VALUE");
    job.params.push_back({name, batch::parse_value(value, "--set " + name)});
  }
  for (const std::string& given : args.further)
    job.further_inputs.push_back(parse_pair(given, "--in", "FILE"));

  if (args.size.empty() && args.format.empty()) return job;
  job.read.raw.emplace();  // Without an input, they are refused whatever they say.
  if (job.inputs.empty() || !job.pipeline.takes_input()) return job;
  if (args.size.empty() || args.format.empty())
    refuse("a raw input needs both --size and --format, and any other input neither");
  job.read.raw = parse_frame(args.size, args.format);
  return job;
}

BatchJob make_dry_job(const JobArgs& args) {
  BatchJob job = make_job(args, pipeline_source(args));
  if (job.read.raw && job.inputs.empty())
    job.read.raw =
        parse_frame(args.size.empty() ? "1920x1080" : args.size, args.format.empty() ? "rgb24" : args.format);
  return job;
}

}  // namespace pf::cli
