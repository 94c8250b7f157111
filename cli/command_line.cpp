// Declares the command line, and hands it to a command.
#include <CLI/CLI.hpp>
#include <climits>
#include <csignal>
#include <cstdio>

#include "commands.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

constexpr const char* main_footer = R"(Examples:
  pixfuse run 'testcard(1280, 720)' -o card.png
  pixfuse run 'gamma(2.2) | gray | pyrdown' photo.jpg -o small.png
  pixfuse explain 'gamma(2.2) | gray | pyrdown' --size 3840x2160

'pixfuse COMMAND --help' lists a command's options.
Exit status: 0; 1 for a bad file, device or run; 2 for a bad command or pipeline.)";

constexpr const char* run_footer =
    R"(- is standard input or output. 'pixfuse ops' lists what a pipeline can hold.

Examples:
  pixfuse run 'gray | pyrdown' photo.jpg -o small.png
  pixfuse run '' *.jpg -o '{dir}/{stem}.png'
  pixfuse run 'resize(256, 256, fit=inside)' photos --recursive --shrink-to 512 -o thumbnails/
  pixfuse run -f grade.pf --set g=2.4 *.png -o graded/
  pixfuse run 'lut("look.cube")' in.mp4 -o out.mp4
  pixfuse run 'pyrdown' clip.yuv --size 1920x1080 --format nv12 -o half.yuv
  pixfuse run -f waves.pf --frames 90 --fps 30 -o 'waves/{frame:04}.png'
  pixfuse run 'invert' --layout nchw batch.npy -o - > negatives.npy)";

constexpr const char* explain_footer =
    R"(Without INPUT, the input is 1920x1080 rgb24 unless --size and --format say otherwise.

Examples:
  pixfuse explain 'gray | pyrdown' photo.jpg --device cpu
  pixfuse explain 'gamma(2.2)' --size 640x480 --format bgra --emit cuda)";

constexpr const char* bench_footer =
    R"(Without INPUT, the input is noise of 1920x1080 rgb24 unless --size and --format say otherwise.

Examples:
  pixfuse bench 'gaussian(2) | gray' photo.jpg
  pixfuse bench 'resize(1280, 720)' --size 3840x2160 --format nv12 --sweep
  pixfuse bench 'gamma(2.2)' --block 16x16 --json)";

constexpr const char* tune_footer =
    R"(Later runs of the same kernels, on such a GPU and at about this size, use what is saved.

Example:
  pixfuse tune -f grade.pf --size 3840x2160 --format nv12)";

constexpr const char* view_footer =
    R"(Params called time, frame and mouse are fed. Saving a file that is in use reloads it.

Keys:
  Left, Right  choose a param     Space  pause              S       save a screenshot
  Up, Down     change it          .      step one frame     H       hide or show the text
  Backspace    reset it           R      reset everything   Q, Esc  quit

Examples:
  pixfuse view 'shader("sea.glsl", 1280, 720)'
  pixfuse view -f grade.pf photo.jpg
  pixfuse view 'param g = 1.2; gamma(g)' clip.yuv --size 1920x1080 --format nv12 --fps 25)";

template <class Value>
using Choices = std::vector<Named<Value>>;

const Choices<YuvMatrix> matrices{
    {"bt601", YuvMatrix::bt601}, {"bt709", YuvMatrix::bt709}, {"bt2020", YuvMatrix::bt2020}};
const Choices<YuvRange> ranges{{"limited", YuvRange::limited}, {"full", YuvRange::full}};
const Choices<ChromaFilter> chromas{{"linear", ChromaFilter::linear}, {"nearest", ChromaFilter::nearest}};
const Choices<ColorOrder> orders{{"rgb", ColorOrder::rgb}, {"bgr", ColorOrder::bgr}};
const Choices<Alpha> alphas{
    {"straight", Alpha::straight}, {"premultiplied", Alpha::premultiplied}, {"none", Alpha::none}};

/// Help that says what the operands are, which CLI11 cannot know, as -f changes their meaning.
struct HelpWithOperands : CLI::Formatter {
  explicit HelpWithOperands(std::string operands) : operands(std::move(operands)) {}

  std::string make_usage(const CLI::App* /*command*/, std::string name) const override {
    return fmt::format("Usage: {0} PIPELINE {1} [OPTIONS]\n       {0} -f FILE.pf {1} [OPTIONS]\n", name,
                       operands);
  }
  std::string make_positionals(const CLI::App* /*command*/) const override { return ""; }

  std::string operands;
};

CLI::Option* one_of(CLI::Option* option, const std::vector<std::string>& names) {
  const auto check = [names](std::string& given) {
    const std::string typed = std::exchange(given, words::lowercase(given));
    if (std::ranges::count(names, given) != 0) return std::string();
    return fmt::format("unknown value '{}'; use {}", typed, words::one_of({names.begin(), names.end()}));
  };
  return option->transform(CLI::Validator(check, ""))->type_name(CLI::detail::join(names, "|"));
}

template <class Field, class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Field& field,
                        const Choices<Value>& choices, const std::string& help) {
  std::vector<std::string> names;
  for (const Named<Value>& choice : choices) names.push_back(choice.name);
  const auto choose = [&](const std::string& name) {
    field = std::ranges::find(choices, name, &Named<Value>::name)->value;
  };
  return one_of(command.add_option_function<std::string>(flag, choose, help), names);
}

void add_frame_options(CLI::App& command, JobArgs& args) {
  const std::string group = "Raw frames";
  command.add_option("--size", args.size, "The input's size")->type_name("WxH")->group(group);
  command.add_option("--format", args.format, "The input's format, by ffmpeg's name, such as nv12")
      ->type_name("FMT")
      ->group(group);
  add_choice(command, "--matrix", args.job.read.matrix, matrices, "Of a YUV input; by default, by its size")
      ->group(group);
  add_choice(command, "--range", args.job.read.range, ranges, "Of a YUV input; limited by default")
      ->group(group);
  add_choice(command, "--chroma", args.job.read.chroma, chromas,
             "How its chroma is enlarged; linear by default")
      ->group(group);
}

void add_out_frame_options(CLI::App& command, JobArgs& args) {
  const std::string group = "Raw frames";
  command
      .add_option("--out-format", args.job.write.format, "The output's format; the pipeline's own by default")
      ->type_name("FMT")
      ->group(group);
  add_choice(command, "--out-matrix", args.job.write.matrix, matrices,
             "Of a YUV output; by default the input's, or by its size in Y4M")
      ->group(group);
  add_choice(command, "--out-range", args.job.write.range, ranges, "Of a YUV output; the input's by default")
      ->group(group);
}

void add_reading_options(CLI::App& command, InputOptions& read) {
  const std::string group = "Reading files";
  command
      .add_flag_callback(
          "--no-orient", [&] { read.orient = false; },
          "Leave pictures as stored, whatever their EXIF orientation")
      ->group(group);
  command
      .add_option("--profile", read.profile,
                  "Convert each picture's colours first, to srgb, p3 or another space of colorspace")
      ->type_name("NAME")
      ->group(group);
  command
      .add_option("--shrink-to", read.shrink_to,
                  "Decode a JPEG at 1/2, 1/4 or 1/8 size, if its longer side keeps N pixels")
      ->type_name("N")
      ->check(CLI::Range(1, INT_MAX).description(""))
      ->group(group);
  command
      .add_option("--max-pixels", read.max_pixels,
                  fmt::format("The most pixels that a file may have; {} by default",
                              words::with_commas(ReadOptions{}.max_pixels)))
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{INT64_MAX}).description(""))
      ->group(group);
}

void add_writing_options(CLI::App& command, BatchJob& job) {
  const std::string group = "Writing files";
  command.add_option("--quality", job.write.quality, "Of a lossy file or a video, 1 to 100")
      ->type_name("N")
      ->check(CLI::Range(1, 100).description(""))
      ->group(group);
  command
      .add_option("--codec", job.write.codec,
                  "Of a video, such as h264, hevc or libsvtav1; the input's by default")
      ->type_name("NAME")
      ->group(group);
  command.add_option("--bitrate", job.write.bitrate, "Of a video, in bits a second, such as 8M")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->type_name("RATE")
      ->excludes("--quality")
      ->group(group);
  command
      .add_option("--compression", job.write.compression,
                  "A word that the kind of file knows, such as best or lzw; a quick one by default")
      ->type_name("WORD")
      ->group(group);
  CLI::Option* keep = command
                          .add_flag("--keep-metadata", job.write.keep_metadata,
                                    "Carry EXIF, XMP and IPTC data over, with their dates and places")
                          ->group(group);
  command
      .add_flag("--strip", job.write.strip, "Write the bare picture in sRGB, even over a file that held more")
      ->excludes(keep)
      ->group(group);
  CLI::Option* overwrite = command
                               .add_flag("--overwrite", job.overwrite,
                                         "Let an output replace its own input, if that loses nothing else")
                               ->group(group);
  command
      .add_flag("--skip-existing", job.skip_existing,
                "Pass over each input whose outputs exist, to resume a batch")
      ->excludes(overwrite)
      ->group(group);
}

void add_size_option(CLI::App& command, const std::string& flag, std::size_t& bytes,
                     const std::string& help) {
  command.add_option(flag, bytes, help)
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
}

void add_pipeline_options(CLI::App& command, JobArgs& args, const std::string& operands) {
  command.formatter(std::make_shared<HelpWithOperands>(operands));
  command.add_option("OPERANDS", args.operands);
  command.add_option("-f,--file", args.file, "Read the pipeline from a file")->type_name("FILE.pf");
  command.add_option("--set", args.settings, "Set a param, as in g=2.4 or 'taps=[1,2,1]/4'; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--in", args.further,
                  "The file for a further input; it may hold {dir}, {stem}, {ext} and {frame:04}")
      ->type_name("NAME=FILE")
      ->allow_extra_args(false);
  command.add_flag("--allow-native-code", args.allows_native_code,
                   "Trust a pipeline that has cuda_function, or is a .pfk");
  command.add_option("--threads", args.job.threads, "The most CPU threads to use; 0, the default, is all")
      ->type_name("N")
      ->check(CLI::Range(0, INT_MAX).description(""));
  command.add_flag("--fast", args.job.fast, "Let a GPU approximate, so that its bits differ from the CPU's");
  command
      .add_option("--max-steps", args.job.max_steps,
                  fmt::format("The most loop rounds that one pixel may take; {} by default",
                              words::with_commas(RunOptions{}.max_steps)))
      ->type_name("N")
      ->check(CLI::Range(1, INT_MAX).description(""));
}

void add_job_options(CLI::App& command, JobArgs& args, const std::string& operands,
                     const std::string& devices) {
  add_pipeline_options(command, args, operands);
  command.add_option("--device", args.device, devices)->type_name("auto|cpu|cuda[:N]|reference");
  command.add_option("--seed", args.job.seed, "Draw the same random numbers each time")->type_name("N");

  const std::string group = "What the input's samples mean";
  command
      .add_option("--layout", args.job.read.layout,
                  "The axes of a .npy, such as chw, nhw or nchw; by default w, hw, hwc or nhwc")
      ->type_name("AXES")
      ->group(group);
  add_choice(command, "--order", args.job.read.order, orders, "The colour order of a .npy; rgb by default")
      ->group(group);
  add_choice(command, "--alpha", args.job.read.alpha, alphas,
             "The last of two or four channels; by default straight, but data in a .npy of floats")
      ->group(group);
  command.add_option("--bits", args.job.read.bits, "How many bits of each 16-bit sample are used, 9 to 16")
      ->type_name("N")
      ->check(CLI::Range(9, 16).description(""))
      ->group(group);
  add_reading_options(command, args.job.read);
  add_frame_options(command, args);
}

CLI::App* add_run(CLI::App& app, JobArgs& args) {
  CLI::App* command = app.add_subcommand("run", "Run a pipeline on image files, folders of them, or video");
  command
      ->add_option("-o,--output", args.job.output,
                   "A file's name, which may hold {dir}, {stem}, {ext}, {frame:04} and {out}; DIR/; or -")
      ->type_name("OUTPUT")
      ->required();
  add_job_options(*command, args, "[INPUT...] -o OUTPUT",
                  "auto takes what should finish first; cuda never falls back");
  add_out_frame_options(*command, args);
  command
      ->add_option("--frames", args.job.frames, "Render this many frames, setting the params time and frame")
      ->type_name("N")
      ->check(CLI::Range(1, INT_MAX).description(""));
  command
      ->add_option("--fps", args.fps, "Frames in a second of time, such as 30000/1001; a Y4M input's, or 30")
      ->type_name("R");
  command->add_flag("-r,--recursive", args.job.recursive, "Take the folders inside an INPUT folder too");
  add_size_option(
      *command, "--memory", args.job.memory,
      "The most memory for files that are done side by side, such as 2G; half of the machine's by default");
  add_size_option(*command, "--gpu-memory", args.job.max_gpu_bytes,
                  "The most GPU memory for a frame, such as 512M; what is free by default");
  add_writing_options(*command, args.job);
  return command->footer(run_footer);
}

CLI::App* add_explain(CLI::App& app, JobArgs& args, std::string& emit) {
  CLI::App* command = app.add_subcommand("explain", "Show the kernels that a pipeline becomes");
  add_job_options(*command, args, "[INPUT]", "Whose plan to show; auto means cuda, which needs no GPU here");
  add_out_frame_options(*command, args);
  one_of(command->add_option("--emit", emit, "Print the generated source instead"), {"cuda"});
  return command->footer(explain_footer);
}

CLI::App* add_bench(CLI::App& app, JobArgs& args, BenchArgs& bench) {
  CLI::App* command =
      app.add_subcommand("bench", "Time a pipeline's kernels beside a copy, and say what bounds them");
  add_job_options(*command, args, "[INPUT]", "auto takes a GPU if there is one");
  add_out_frame_options(*command, args);
  command->add_flag("--sweep", bench.sweep,
                    "Also time each other block, vector width, data path and count of slices");
  command->add_option("--block", bench.block, "Also time a block of this shape")->type_name("WxH");
  command->add_flag("--json", bench.json, "Print JSON in place of the table");
  return command->footer(bench_footer);
}

CLI::App* add_tune(CLI::App& app, JobArgs& args) {
  CLI::App* command = app.add_subcommand("tune", "Find and save the fastest way to run a pipeline on a GPU");
  add_job_options(*command, args, "[INPUT]", "auto means cuda");
  add_out_frame_options(*command, args);
  return command->footer(tune_footer);
}

CLI::App* add_compile(CLI::App& app, JobArgs& args, CompileArgs& compile) {
  CLI::App* command =
      app.add_subcommand("compile", "Compile a pipeline for machines that have a GPU and no NVRTC");
  command->add_option("-o,--output", args.job.output, "The file to write")->type_name("FILE.pfk")->required();
  add_pipeline_options(*command, args, "--format FMT --arch ARCH -o FILE.pfk");
  const auto add_list = [&](const char* flag, std::vector<std::string>& values, const char* type,
                            const char* help) {
    return command->add_option(flag, values, help)->type_name(type)->delimiter(',')->allow_extra_args(false);
  };
  add_list("--arch", compile.architectures, "ARCH,...", "The GPUs, such as sm_80,sm_90")->required();
  add_list("--format", compile.formats, "FMT,...", "The input's formats, such as bgr24,nv12");
  add_list("--out-format", compile.output_formats, "FMT,...", "The output's; the pipeline's own by default");
  add_list("--size", compile.sizes, "WxH,...", "Sizes that get the very best kernels, as 1080p and 4K do");
  command->add_flag("--lists", compile.lists, "Compile for lists of images too");
  return command->footer(
      "Example:\n  pixfuse compile grade.pf --format bgr24 --arch sm_80,sm_90 -o grade.pfk");
}

CLI::App* add_view(CLI::App& app, JobArgs& args) {
  CLI::App* command = app.add_subcommand("view", "Show a pipeline live in a window");
  add_job_options(*command, args, "[INPUT]", "auto takes a GPU if there is one");
  command
      ->add_option("--fps", args.fps,
                   "Frames a second; by default a Y4M file's, 30 for raw frames, else the display's")
      ->type_name("R");
  return command->footer(view_footer);
}

struct OpsArgs {
  std::string name;
  bool markdown = false;
};

CLI::App* add_ops(CLI::App& app, OpsArgs& args) {
  CLI::App* command = app.add_subcommand("ops", "List the ops, or describe one");
  CLI::Option* name = command->add_option("NAME", args.name, "The op to describe")->type_name("");
  command->add_flag("--markdown", args.markdown, "Print the reference page of all ops")->excludes(name);
  return command->footer("");
}

/// CLI11 would say only that a command is required.
void check_command(CLI::App& app, std::string_view word) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.empty()) refuse("give a command: {}; see 'pixfuse --help'", words::one_of(names));
  if (!word.starts_with('-') && std::ranges::count(names, word) == 0) {
    refuse("unknown command '{}'{}", word, words::suggestion(word, names));
  }
}

std::string explain(const JobArgs& args, const std::string& emit) try {
  return batch::explain(make_dry_job(args), !emit.empty());
} catch (const Error& error) {
  if (error.kind() == Error::Kind::view) refuse("{}", error.what());  // The command described these views.
  throw;
}

std::string describe_devices() {
  std::string text;
  for (const auto& [device, usable, description] : devices())
    text += fmt::format("{:<11}{}{}\n", device.name(), usable ? "" : "not usable: ", description);
  return text;
}

int print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    fail(Error::Kind::file, "standard output: cannot write: {}", system_cause());
  }
  return 0;
}

int dispatch(const std::vector<std::string>& arguments, const std::function<int(const JobArgs&)>& view) {
  CLI::App app("Runs image pipelines as fused kernels, with the same bits on GPU and CPU.", "pixfuse");
  app.set_version_flag("--version", "pixfuse " PIXFUSE_VERSION);
  app.footer(main_footer);
  JobArgs args;
  std::string emit;
  BenchArgs bench_args;
  CompileArgs compile_args;
  OpsArgs ops_args;
  const CLI::App* run_command = add_run(app, args);
  const CLI::App* explain_command = add_explain(app, args, emit);
  const CLI::App* bench_command = add_bench(app, args, bench_args);
  const CLI::App* tune_command = add_tune(app, args);
  const CLI::App* compile_command = add_compile(app, args, compile_args);
  const CLI::App* view_command = add_view(app, args);
  const CLI::App* ops_command = add_ops(app, ops_args);
  app.add_subcommand("devices", "List the devices, and why a GPU is unusable")->footer("");
  app.require_subcommand(1);

  check_command(app, arguments.empty() ? "" : arguments.front());
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));  // CLI11 takes them from the back.
  } catch (const CLI::Success& request) {                          // For help or the version.
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    refuse("{}; see 'pixfuse {}--help'", error.what(),
           chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }

  if (run_command->parsed()) return run(args);
  if (compile_command->parsed()) return compile(args, compile_args);
  if (view_command->parsed()) return view(args);
  if (explain_command->parsed()) return print(explain(args, emit));
  if (bench_command->parsed()) return print(bench(args, bench_args));
  if (tune_command->parsed()) return print(tune(args));
  return print(ops_command->parsed() ? batch::describe_ops(ops_args.name, ops_args.markdown)
                                     : describe_devices());
}

}  // namespace

int perform(const std::vector<std::string>& arguments, const std::function<int(const JobArgs&)>& view) {
  std::signal(SIGXFSZ, SIG_IGN);  // So that a limit on file size is an error, which cleans up after itself.
  try {
    return dispatch(arguments, view);
  } catch (const std::exception& error) {
    return report(error);
  }
}

}  // namespace pf::cli
