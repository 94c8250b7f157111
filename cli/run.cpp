// pixfuse run: each input through the pipeline and into its output.
#include <algorithm>

#include "devices.hpp"
#include "io/transfer.hpp"
#include "job.hpp"
#include "report.hpp"
#include "tasks.hpp"

namespace pf::cli {
namespace {

const io::Codec& output_codec(const Task& task, const Input& input) {
  if (task.codec != nullptr) return *task.codec;
  return task.input ? *input.file.codec : *io::codec_by_extension("generated.png");
}

void make_folders(const io::Place& output) {
  if (!output.path.has_parent_path()) return;
  std::error_code error;
  std::filesystem::create_directories(output.path.parent_path(), error);
  if (error) fail(Error::Kind::file, "{}: cannot make its folder: {}", output.name, error.message());
}

void perform(const Task& task, const Job& job, const JobArgs& args, DeviceChooser& chooser,
             std::size_t remaining) {
  const Input input = task.input ? load_input(*task.input, args) : Input{};
  const auto natural_shape = [&] { return job.pipeline.output_shape(input.view.shape(), job.options); };
  Shape shape = task.input ? io::naming(*task.input, natural_shape) : natural_shape();

  // The pipeline stores straight into the file's format, so samples are rounded once. A generator's
  // floats are no depth that the user had, and so need no note.
  const io::Codec& codec = output_codec(task, input);
  const bool is_drawn =
      !task.input && shape.format.type == SampleType::f32 && shape.format.channels() % 2 == 1;
  const NoteHandler on_note = is_drawn ? [](const std::string&) {} : NoteHandler();
  shape.format = io::stored_format(task.output, codec, shape, on_note);

  const Image result = io::naming(task.input.value_or(task.output), [&] {
    RunOptions options = job.options;
    options.device = chooser.choose(input.view.shape(), shape, remaining);
    Image image(shape);
    job.pipeline.run(input.view, image, options);
    return image;
  });
  if (task.makes_folders) make_folders(task.output);
  io::save(task.output, codec, result, input.file.axes);
}

}  // namespace

int run(const RunArgs& args) {
  const Job job = make_job(args.job);
  if (job.pipeline.takes_input() && job.inputs.empty()) {
    refuse("the pipeline needs an input file, or a generator such as testcard(640, 480) first");
  }
  const std::vector<Task> tasks = plan_tasks(job.inputs, args.output);
  DeviceChooser chooser(job.pipeline, job.options);

  int status = 0;
  int failures = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    try {
      perform(tasks[i], job, args.job, chooser, tasks.size() - i);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::device) throw;  // The next input would fare no better.
      status = std::max(status, report(error));
      ++failures;
    }
  }
  if (failures > 0 && tasks.size() > 1) {
    std::fprintf(stderr, "pixfuse: %d of %zu inputs failed\n", failures, tasks.size());
  }
  return status;
}

}  // namespace pf::cli
