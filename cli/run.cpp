// pixfuse run: each input through the pipeline and into its outputs.
#include <algorithm>
#include <chrono>
#include <set>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "devices.hpp"
#include "drafts.hpp"
#include "footage.hpp"
#include "formats.hpp"
#include "io/transfer.hpp"
#include "patterns.hpp"
#include "report.hpp"
#include "tasks.hpp"
#include "timeline.hpp"

namespace pf::cli {
namespace {

/// Null for raw frames.
const io::Codec* output_codec(const Task& task, const Input& input) {
  if (task.codec != nullptr || task.writes_frames) return task.codec;
  return task.input ? input.file.codec : io::codec_by_extension("generated.png");
}

void make_folders(const io::Place& output) {
  if (!output.path.has_parent_path()) return;
  std::error_code error;
  std::filesystem::create_directories(output.path.parent_path(), error);
  if (error) fail(Error::Kind::file, "{}: cannot make its folder: {}", output.name, error.message());
}

/// Gathers what `results` hold now, and after each `compute_next`, into a batch for each.
std::vector<Image> stack(std::span<const Image> results, const std::function<bool()>& compute_next) {
  std::vector<std::string> bytes(results.size());
  int frames = 0;
  do {
    for (int i = 0; i < count(results); ++i) {
      bytes[i].append(static_cast<const char*>(results[i].data()), results[i].bytes());
    }
    ++frames;
  } while (compute_next());

  std::vector<Image> batches;
  for (int i = 0; i < count(results); ++i) {
    ConstView batch = results[i].view();
    batch.data = bytes[i].data();
    batch.batch *= frames;
    batches.push_back(Image::copy_of(batch));
  }
  return batches;
}

void check_frames(const Job& job, const RunArgs& args) {
  if (job.frame || args.frames != 0) return;
  const auto is_numbered = [](const Named<std::string>& given) { return has_frame_field(given.value); };
  if (!args.job.fps.empty() || has_frame_field(args.output) ||
      std::ranges::any_of(job.further, is_numbered)) {
    refuse("--fps and {{frame}} go with an animation or a raw input; add --frames N");
  }
}

/// Does `work`, and puts the input's name and the number of a later frame before any error's message.
auto naming_frame(const Task& task, const Footage& footage, const auto& work) {
  std::string name = task.input ? task.input->name : "";
  if (footage.number() > 0) name += fmt::format("{}frame {}", name.empty() ? "" : ", ", footage.number());
  return name.empty() ? work() : io::naming({{}, name}, work);
}

class Runner {
 public:
  Runner(const Job& job, const RunArgs& args, Tasks& tasks)
      : job_(job),
        args_(args.job),
        frames_(args.frames),
        tasks_(tasks),
        chooser_(job.pipeline, job.options),
        timeline_(job) {}

  void perform(const Task& task, std::size_t tasks_left) {
    Footage footage(task.input, job_.frame, args_, frames_);
    chooser_.forget();
    if (job_.frame) note_assumption(*task.input, *job_.frame, "--");
    do {
      write_files(task, footage, tasks_left);
    } while (task.is_numbered && footage.advance());
  }

 private:
  /// One file for each output. It takes the present frame if files are numbered, and otherwise all.
  void write_files(const Task& task, Footage& footage, std::size_t tasks_left) {
    const Shape from = footage.input().view.shape();
    const RunOptions first = options_at(task, footage);
    std::vector<Named<Shape>> shapes =
        naming_frame(task, footage, [&] { return job_.pipeline.output_shapes(from, first); });
    const std::vector<io::Place> places = tasks_.claim_outputs(task, footage.number(), shapes);
    const io::Codec* codec = output_codec(task, footage.input());
    std::vector<Image> results;
    std::vector<Named<View>> further_outputs;
    for (int i = 0; i < count(shapes); ++i) {
      auto& [name, shape] = shapes[i];
      shape.format = stored_format(task, footage.number(), places[i], codec, from, shape);
      io::naming(places[i], [&] { results.emplace_back(shapes[i].value); });
      if (i + 1 < count(shapes)) further_outputs.push_back({name, results.back()});
    }

    const auto compute = [&] {
      RunOptions options = options_at(task, footage);
      options.outputs = further_outputs;
      options.device = chooser_.choose(from, shapes.back().value, footage.frames_left(tasks_left));
      const auto start = std::chrono::steady_clock::now();
      naming_frame(task, footage, [&] { job_.pipeline.run(footage.input().view, results.back(), options); });
      // A first frame includes planning. Under --fast, a clock would decide the bits.
      if (footage.number() > 0 && !options.fast)
        chooser_.learn(*options.device, std::chrono::steady_clock::now() - start);
    };
    const auto compute_next = [&] {
      if (task.is_numbered || !footage.advance()) return false;
      compute();
      return true;
    };
    compute();
    if (is_array(codec) && footage.moves() && !task.is_numbered) {
      results = stack(results, compute_next);
    } else if (!task.is_numbered && holds_one_frame(codec, places.front()) && footage.advance()) {
      fail(Error::Kind::file, "{}: it has several frames, and {} holds one; {}", task.input->name,
           codec->name, ways_to_write_frames);
    }
    if (task.makes_folders) std::ranges::for_each(places, make_folders);
    write_together(places, [&](std::span<const Draft> drafts) {
      do {
        append(drafts, results, codec, footage.input().file.axes);
      } while (compute_next());
    });
  }

  RunOptions options_at(const Task& task, const Footage& footage) {
    RunOptions options = job_.options;
    options.inputs = further_.load(further_places(job_, task.input_path(), footage.number()));
    if (footage.moves())
      timeline_.set(options, static_cast<double>(footage.number()) / job_.fps, footage.number());
    return options;
  }

  static void append(std::span<const Draft> drafts, std::span<const Image> results, const io::Codec* codec,
                     std::string_view source_axes) {
    for (int i = 0; i < count(drafts); ++i) {
      drafts[i].write([&](std::FILE* file) {
        if (codec != nullptr) return codec->encode(results[i].view().resolved(), source_axes, file);
        std::fwrite(results[i].data(), 1, results[i].bytes(), file);
      });
    }
  }

  /// The pipeline stores straight into the file's format, so samples are rounded once.
  Format stored_format(const Task& task, std::int64_t frame, const io::Place& place, const io::Codec* codec,
                       const Shape& input, Shape output) {
    if (codec == nullptr) {
      output.format = frame_format(output.format, settle_tags(input), args_);
      note_assumption(place, output, "--out-");
      return output.format;
    }
    // A generator's floats are no depth that the user had, and so need no note.
    output.format = without_yuv(output.format);
    const bool is_drawn =
        !task.input && output.format.type == SampleType::f32 && output.format.channels() % 2 == 1;
    const bool is_quiet = is_drawn || frame > 0;
    return io::stored_format(place, *codec, output, is_quiet ? [](const std::string&) {} : NoteHandler());
  }

  /// Once, however many files it holds for.
  void note_assumption(const io::Place& place, const Shape& shape, std::string_view prefix) {
    const std::string note = assumption(shape, prefix);
    if (note.empty() || !noted_.insert(note).second) return;
    std::fprintf(stderr, "pixfuse: note: %s: %s\n", place.name.c_str(), note.c_str());
  }

  const Job& job_;
  const JobArgs& args_;
  int frames_;
  Tasks& tasks_;
  DeviceChooser chooser_;
  Timeline timeline_;
  FurtherImages further_;
  std::set<std::string> noted_;
};

}  // namespace

int run(const RunArgs& args) {
  const Job job = make_job(args.job, pipeline_source(args.job));
  check_inputs(job, args.job);
  check_frames(job, args);
  Tasks tasks(job, args);
  Runner runner(job, args, tasks);

  const std::size_t total = tasks.all().size();
  int status = 0;
  int failures = 0;
  for (std::size_t i = 0; i < total; ++i) {
    try {
      runner.perform(tasks.all()[i], total - i);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::device) throw;  // The next input would fare no better.
      status = std::max(status, report(error));
      ++failures;
    }
  }
  if (failures > 0 && total > 1) std::fprintf(stderr, "pixfuse: %d of %zu inputs failed\n", failures, total);
  return status;
}

}  // namespace pf::cli
