// pixfuse run: each input through the pipeline and into its outputs.
#include <algorithm>
#include <climits>
#include <set>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "devices.hpp"
#include "drafts.hpp"
#include "formats.hpp"
#include "frames.hpp"
#include "io/transfer.hpp"
#include "report.hpp"
#include "tasks.hpp"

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

/// What the first run takes: one frame on its way to raw frames or a picture, and all for an array.
ConstView first_frames(FrameReader& frames, const Task& task) {
  if (task.writes_frames) return frames.read(1);
  if (task.codec == io::codec_by_extension("batch.npy")) return frames.read(INT_MAX);
  const ConstView view = frames.read(2);
  if (view.batch > 1) {
    fail(Error::Kind::file, "{}: it has several frames, and {} holds one; write raw frames or .npy",
         task.input->name, task.codec->name);
  }
  return view;
}

class Runner {
 public:
  Runner(const Job& job, const JobArgs& args, Tasks& tasks)
      : job_(job), args_(args), tasks_(tasks), chooser_(job.pipeline, job.options) {}

  void perform(const Task& task, std::size_t tasks_left) {
    std::optional<FrameReader> frames;
    Input input;
    if (job_.frame) {
      input.view = first_frames(frames.emplace(*task.input, *job_.frame), task);
      note_assumption(*task.input, *job_.frame, "--");
    } else if (task.input) {
      input = load_input(*task.input, args_);
    }
    RunOptions options = job_.options;
    options.inputs = further_.load(task.further);
    const auto about_input = [&](const auto& work) {
      return task.input ? io::naming(*task.input, work) : work();
    };

    const Shape from = input.view.shape();
    std::vector<Named<Shape>> shapes =
        about_input([&] { return job_.pipeline.output_shapes(from, options); });
    const std::vector<io::Place> places = tasks_.claim_outputs(task, shapes);
    const io::Codec* codec = output_codec(task, input);
    std::vector<Image> results;
    for (int i = 0; i < count(shapes); ++i) {
      auto& [name, shape] = shapes[i];
      shape.format = stored_format(task, places[i], codec, from, shape);
      io::naming(places[i], [&] { results.emplace_back(shapes[i].value); });
      if (i + 1 < count(shapes)) options.outputs.push_back({name, results.back()});
    }

    const bool is_streamed = frames && task.writes_frames;
    options.device = chooser_.choose(from, shapes.back().value,
                                     tasks_left * (is_streamed ? frames->expected_frames() : 1));
    const auto compute = [&] {
      about_input([&] { job_.pipeline.run(input.view, results.back(), options); });
    };
    compute();
    if (task.makes_folders) std::ranges::for_each(places, make_folders);
    write_together(places, [&](std::span<const Draft> drafts) {
      append(drafts, results, codec, input.file.axes);
      while (is_streamed && (input.view = frames->read(1)).batch > 0) {
        compute();
        append(drafts, results, codec, input.file.axes);
      }
    });
  }

 private:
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
  Format stored_format(const Task& task, const io::Place& place, const io::Codec* codec, const Shape& input,
                       Shape output) {
    if (codec == nullptr) {
      output.format = frame_format(output.format, settle_tags(input), args_);
      note_assumption(place, output, "--out-");
      return output.format;
    }
    // A generator's floats are no depth that the user had, and so need no note.
    output.format = without_yuv(output.format);
    const bool is_drawn =
        !task.input && output.format.type == SampleType::f32 && output.format.channels() % 2 == 1;
    return io::stored_format(place, *codec, output, is_drawn ? [](const std::string&) {} : NoteHandler());
  }

  /// Once, however many files it holds for.
  void note_assumption(const io::Place& place, const Shape& shape, std::string_view prefix) {
    const std::string note = assumption(shape, prefix);
    if (note.empty() || !noted_.insert(note).second) return;
    std::fprintf(stderr, "pixfuse: note: %s: %s\n", place.name.c_str(), note.c_str());
  }

  const Job& job_;
  const JobArgs& args_;
  Tasks& tasks_;
  DeviceChooser chooser_;
  FurtherImages further_;
  std::set<std::string> noted_;
};

}  // namespace

int run(const RunArgs& args) {
  const Job job = make_job(args.job);
  if (job.pipeline.takes_input() && job.inputs.empty()) {
    refuse("the pipeline needs an input file, or a generator such as testcard(640, 480) first");
  }
  if (job.inputs.empty() && !(args.job.size.empty() && args.job.format.empty())) {
    refuse("--size and --format describe a raw input, and there is none; --out-format describes the output");
  }
  for (const std::string& name : job.pipeline.input_names()) {
    if (!has_further(job, name)) refuse("the pipeline has an input '{0}'; give it with --in {0}=FILE", name);
  }
  Tasks tasks(job, args);
  Runner runner(job, args.job, tasks);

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
