// Keeps a job's files from one pipeline to the next, so a pipe is read once and a large photo seldom.
#include <algorithm>
#include <cmath>

#include "api/internal.hpp"
#include "batch/further_inputs.hpp"
#include "batch/internal.hpp"
#include "batch/timeline.hpp"
#include "io/frame_formats.hpp"
#include "io/frame_reader.hpp"
#include "measure/estimate.hpp"

namespace pf::batch {

struct Playback::State {
  BatchJob job;
  std::optional<io::Place> input;
  std::optional<io::FrameReader> reader;
  FurtherInputs further;

  void read_from_start() {
    io::FrameReader fresh(input, job.read, decoding_for(job));
    fresh.look_ahead();
    if (const int images = fresh.view().batch; images > 1)
      fail(Error::Kind::file, "{}: it is a batch of {} images, and a window shows one", input->name, images);
    reader = std::move(fresh);
  }
};

Playback::Playback() : state_(std::make_unique<State>()) {}
Playback::~Playback() = default;

std::vector<std::filesystem::path> Playback::take(BatchJob job) {
  check_options(job);
  check_inputs(job);
  if (job.inputs.size() > 1) refuse("view takes one input, not {}", job.inputs.size());
  state_->input = first_input(job);
  state_->job = std::move(job);
  std::vector<std::filesystem::path> files;
  if (state_->input) files.push_back(state_->input->path);
  for (const auto& [name, place] : further_places(state_->job, state_->input)) files.push_back(place.path);
  return files;
}

void Playback::open() {
  if (!state_->reader) state_->read_from_start();
}

void Playback::forget(const std::filesystem::path& path) {
  if (state_->input && path == state_->input->path) state_->reader.reset();
  state_->further.forget(path);
}

const BatchJob& Playback::job() const { return state_->job; }

Device Playback::device() const {
  require_usable(job().device);
  return job().device == Device::automatic() ? measure::first_usable_gpu_or_cpu() : job().device;
}

bool Playback::moves() const { return is_video() || Timeline(job()).moves() || has_numbered_input(job()); }

bool Playback::sets(std::string_view param) const { return Timeline(job()).sets(param); }

bool Playback::is_whole(std::string_view param) const {
  const text::Param& found =
      *std::ranges::find(api::runner_of(job().pipeline).script().params, param, &text::Param::name);
  return found.text.find('.') == std::string_view::npos &&
         std::ranges::all_of(found.initial.numbers,
                             [](const auto& number) { return std::fmod(number.pin(), 1) == 0; });
}

bool Playback::has_shader() const {
  return std::ranges::any_of(all_stages(api::runner_of(job().pipeline).script()),
                             [](const text::Stage* stage) { return stage->op->name == "shader"; });
}

bool Playback::is_video() const { return state_->reader && state_->reader->is_video(); }
const ConstView& Playback::frame() const { return state_->reader->view(); }
std::int64_t Playback::number() const { return state_->reader->number(); }
double Playback::fps() const { return state_->reader->fps(job().fps); }

void Playback::note_assumptions() const {
  if (const std::string note = io::assumption(frame().shape(), "--"); !note.empty())
    io::notes_about(*state_->input, job().on_note)(note);
}

bool Playback::advance() {
  if (state_->reader->is_starved()) return false;
  if (state_->reader->advance()) return true;
  rewind();
  return !io::is_stream(*state_->input);
}

void Playback::rewind() {
  if (is_video() && !io::is_stream(*state_->input)) state_->read_from_start();
}

RunOptions Playback::options(std::int64_t frame, double seconds) {
  RunOptions options = run_options(job());
  options.inputs = state_->further.load(further_places(job(), state_->input, frame), decoding_for(job()));
  Timeline(job()).set(options, seconds, frame);
  return options;
}

}  // namespace pf::batch
