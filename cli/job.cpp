// Turns the words of a command into a pipeline, options and views.
#include "job.hpp"

#include <algorithm>

#include "devices.hpp"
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

Pipeline pipeline_in(const io::Place& place) {
  std::string text;
  io::naming(place, [&] { io::read_up_to(io::open_to_read(place).get(), max_pipeline_bytes, text); });
  return Pipeline::parse(text, place.name);
}

Pipeline pipeline_from(const std::string& text) {
  try {
    return Pipeline::parse(text);
  } catch (const Error&) {
    std::error_code ignored;
    if (text != "-" && !std::filesystem::is_regular_file(text, ignored)) throw;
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

}  // namespace

Job make_job(const JobArgs& args) {
  if (args.file.empty() && args.operands.empty()) refuse("give a pipeline, or -f FILE.pf");
  if (std::ranges::count(args.operands, "-") + (args.file == "-" ? 1 : 0) > 1) {
    refuse("- is given twice, but standard input can be read only once");
  }
  auto operand = args.operands.begin();
  Job job{.pipeline = args.file.empty() ? pipeline_from(*operand++) : pipeline_in(source_named(args.file)),
          .options = {.device = parse_device(args.device), .threads = args.threads, .fast = args.fast},
          .inputs = {}};
  std::transform(operand, args.operands.end(), std::back_inserter(job.inputs), source_named);
  std::ranges::transform(args.settings, std::back_inserter(job.options.params), parse_setting);
  if (!job.pipeline.takes_input() && !job.inputs.empty()) {
    refuse("the pipeline makes an image of its own, so it takes no input; leave out {}", job.inputs[0].name);
  }
  if (job.inputs.empty() && !(args.layout.empty() && args.order.empty())) {
    refuse(
        "--layout and --order describe a .npy input, and there is none; to(planar, bgr) shapes the output");
  }
  return job;
}

Input load_input(const io::Place& place, const JobArgs& args) {
  const io::Decoded file = io::load(place, {.layout = args.layout});
  ConstView view = file.image.view();
  io::naming(place, [&] {
    if (file.axes.empty() && !(args.layout.empty() && args.order.empty())) {
      refuse("--layout and --order describe a .npy input, and this is {}; to(planar, bgr) shapes the output",
             file.codec->name);
    }
    if (args.order == "bgr" && view.format.channels() >= 3) {
      view.format.order = view.format.channels() == 3 ? "bgr" : "bgra";
    }
    view.format = with_meaning(view.format, args);
  });
  return {file, view};
}

Format with_meaning(Format format, const JobArgs& args) {
  if (args.alpha == "straight") format.alpha = Alpha::straight;
  if (args.alpha == "premultiplied") format.alpha = Alpha::premultiplied;
  if (args.alpha == "none") format.alpha = Alpha::none;
  if (args.bits != 0) {
    if (format.type != SampleType::u16)
      refuse("--bits goes with 16-bit samples, and these are {}", format.name());
    format.bits = args.bits == 16 ? 0 : args.bits;
  }
  return format;
}

}  // namespace pf::cli
