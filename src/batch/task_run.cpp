// Takes a still, an animation or a video through the pipeline, frame by frame.
#include <algorithm>
#include <chrono>
#include <set>

#include "api/internal.hpp"
#include "base/arithmetic.hpp"
#include "batch/batch.hpp"
#include "batch/frame_loop.hpp"
#include "batch/patterns.hpp"
#include "io/frame_formats.hpp"
#include "pixfuse/encoded.hpp"

namespace pf::batch {
namespace {

/// The first frame plans and compiles, and the second shows what a frame takes. The rest overlap.
constexpr int frames_in_turn = 2;

void make_folders(const io::Place& output) {
  if (!output.path.has_parent_path()) return;
  std::error_code error;
  std::filesystem::create_directories(output.path.parent_path(), error);
  if (error) fail(Error::Kind::file, "{}: cannot make its folder: {}", output.name, error.message());
}

/// Does `work`, and puts the input's name and the number of a later frame before any error's message.
auto naming_frame(const Task& task, std::int64_t number, const auto& work) {
  std::string name = task.input ? task.input->name : "";
  if (number > 0) name += fmt::format("{}frame {}", name.empty() ? "" : ", ", number);
  return name.empty() ? work() : io::naming({{}, name}, work);
}

class TaskRun {
 public:
  TaskRun(Batch& batch, std::size_t index)
      : batch_(batch),
        job_(batch.job),
        task_(batch.tasks.all()[index]),
        tasks_left_(batch.tasks.all().size() - index),
        reserve_([&batch, index](std::size_t bytes) { batch.scheduler.reserve(index, bytes); }),
        reader_(task_.input, job_.read, main_decoding(), job_.frames),
        further_(batch.further) {
    report_progress();
  }

  bool operator()() {
    if (job_.frames == 0 && (job_.fps || has_frame_field(job_.output) || has_numbered_input(job_))) {
      reader_.expect_frames();
      if (!reader_.moves()) refuse("--fps and {{frame}} go with an animation or a video; add --frames N");
    }
    if (!reader_.moves() && batch_.timeline.moves()) reader_.look_ahead();  // A still keeps its params.
    if (reader_.is_video()) batch_.note_once(*task_.input, io::assumption(reader_.frame_shape(), "--"));
    bool has_written = false;
    do {
      has_written |= write_files();
    } while (task_.is_numbered && reader_.advance());
    if (unreadable_) std::rethrow_exception(unreadable_);
    return has_written;
  }

 private:
  /// A still's pixels are read once, by the run, which then knows which of them it needs and where.
  [[nodiscard]] io::Decoding main_decoding() const {
    io::Decoding decoding = decoding_for(job_, reserve_);
    decoding.defers = job_.frames == 0 && !job_.read.alpha && task_.input && !io::is_stream(*task_.input);
    decoding.takes_inks = !task_.kind.holds_numbers() || !job_.read.profile.empty();
    decoding.options.all_frames =
        task_.is_numbered || task_.kind.is_y4m || task_.kind.is_raw || !task_.kind.muxer.empty();
    decoding.options.indices = api::takes_labels(job_.pipeline);
    decoding.prefers_indices = [this](int width, int height, bool has_alpha) {
      const io::OutputKind& kind = task_.kind;
      const bool can_store =
          kind.follows_input() || (kind.codec != nullptr && holds_palette(*kind.codec, has_alpha));
      // A param that changes may turn a move into a blend.
      return can_store && job_.frames == 0 && !batch_.timeline.moves() && !job_.read.alpha &&
             api::keeps_palette(job_.pipeline, width, height, run_options(job_));
    };
    return decoding;
  }

  /// One file for each output. It takes the present frame if files are numbered, and otherwise all.
  bool write_files() {
    settle_colors();
    const std::vector<io::Place>& places = places_ =
        batch_.tasks.claim_outputs(task_, reader_.number(), shapes_);
    if (job_.skip_existing && std::ranges::all_of(places, is_written)) {
      count_frame();
      return false;
    }
    const std::vector<io::Target> targets = targets_for(places);
    io::FrameWriter& writer = writer_.emplace(batch_.writing, task_.kind, reader_, targets);
    const io::Codec* const codec = writer.codec();
    flattens_ = !io::is_array(codec);
    if (codec == nullptr) {
      reader_.split_fields();
    } else if (reader_.y4m() && reader_.y4m()->is_interlaced()) {
      batch_.note_once(*task_.input, "it is interlaced, and each picture holds both fields of a frame");
    }
    plan_results();
    compute();
    const bool takes_all = !task_.is_numbered;
    if (takes_all && io::is_array(codec)) reader_.look_ahead();
    if (takes_all && holds_one_frame(codec, places.front()) && reader_.advance()) {
      fail(Error::Kind::file, "{}: it has several frames, and {} holds one; {}", task_.input->name,
           codec->name, ways_to_write_frames);
    }
    if (task_.makes_folders) std::ranges::for_each(places, make_folders);
    writer.open(takes_all && reader_.moves());
    write(results_, reader_.tag());
    if (takes_all) write_rest();
    // The frames that could be read must not take the place of the only copy of the others.
    if (unreadable_ && std::ranges::any_of(targets, &io::Target::replaced))
      std::rethrow_exception(unreadable_);
    writer.commit();
    return true;
  }

  /// As if the outputs could hold the input's.
  void settle_colors() {
    colors_ = naming_frame(task_, reader_.number(), [&] { return batch_.colors.carrying(reader_); });
    settle_shapes();
  }

  void settle_shapes() {
    const RunOptions options = present_options();
    shapes_ = naming_frame(task_, reader_.number(),
                           [&] { return colors_.pipeline.output_shapes(reader_.frame_shape(), options); });
  }

  std::vector<io::Target> targets_for(const std::vector<io::Place>& places) {
    std::vector<io::Target> targets;
    for (const io::Place& place : places) {
      // Each note is given once for an output, however many frames it holds for.
      const auto note = [this, place, index = targets.size()](const std::string& text) {
        if (noted_.emplace(index, text).second) io::notes_about(place, job_.on_note)(text);
      };
      targets.push_back({place, input_at(place), note});
    }
    return targets;
  }

  /// Null unless the output takes the place of an input.
  const io::Decoded* input_at(const io::Place& output) {
    if (!job_.overwrite) return nullptr;
    if (task_.input && replaces(output, *task_.input)) {
      reader_.look_ahead();
      if (reader_.is_video() && job_.frames != 0) {
        fail(Error::Kind::file,
             "{}: its result would keep only the frames that --frames takes; name another output",
             task_.input->name);
      }
      return &reader_.decoded();
    }
    for (const auto& [name, place] : further_places(job_, task_.input, reader_.number())) {
      if (replaces(output, place)) return &further_.file(name);
    }
    return nullptr;
  }

  /// Gives the shapes their stored formats, and allocates the results unless they have those shapes already.
  void plan_results() {
    if (auto other = writer_->holds_colors(colors_, shapes_) ? std::nullopt
                                                             : batch_.colors.in_srgb(reader_, colors_)) {
      colors_ = *std::move(other);
      settle_shapes();
    }
    writer_->plan(shapes_, colors_, present_options());
    for (auto& [name, shape] : shapes_) shape.batch *= reader_.has_split_fields() ? 2 : 1;
    if (results_.empty()) {
      if (!api::runner_of(job_.pipeline).needs_gpu())
        estimate_ = naming_frame(task_, reader_.number(), [&] { return estimate_frame(); });
      reserve_(working_bytes());
    }
    results_.resize(shapes_.size());
    for (int i = 0; i < count(shapes_); ++i) {
      if (results_[i].shape() != shapes_[i].value)
        io::naming(places_[i], [&] { results_[i] = Image(shapes_[i].value); });
    }
  }

  measure::Estimate estimate_frame() {
    RunOptions options = present_options();
    for (const auto& [name, shape] : shapes_) options.outputs.push_back({name, dense_view(shape)});
    const View output = options.outputs.back().value;
    options.outputs.pop_back();
    return with_jpegs(measure::estimate(api::runner_of(colors_.pipeline), {reader_.view(), output, options}),
                      reader_.decoded().file.size());
  }

  /// Beside what the input has taken. An encoder may keep a copy of its picture.
  [[nodiscard]] std::size_t working_bytes() const {
    const std::size_t frame = reader_.is_video() ? dense_bytes(reader_.view().shape()) : 0;
    std::size_t results = 0;
    for (const auto& [name, shape] : shapes_) results += dense_bytes(shape);
    return estimate_.workspace_bytes + results + (frame + results) * (reader_.moves() ? frames_in_flight : 1);
  }

  void write(std::span<const Image> results, const io::FrameTag& tag) {
    writer_->append(results, tag);
    count_frame();
  }

  void write_rest() {
    while (reader_.number() + 1 < frames_in_turn || reader_.is_picture_stream()) {
      if (!advance(reader_.decoded().image)) return;
      compute();
      write(results_, reader_.tag());
    }
    frame_loop(reader_, colors_.pipeline, shapes_,
               {.choose_device = [&] { return choose_device(); },
                .advance = [&](Image buffer) { return advance(std::move(buffer)); },
                .options =
                    [&] {
                      RunOptions options = present_options();
                      return std::pair(std::move(options), further_.images());
                    },
                .deliver =
                    [&](std::int64_t number, const io::FrameTag& tag, const std::exception_ptr& error,
                        std::span<const Image> results) {
                      if (error) naming_frame(task_, number, [&] { std::rethrow_exception(error); });
                      write(results, tag);
                    }});
  }

  void compute() {
    const ConstView& input = reader_.view();
    RunOptions options = present_options();
    for (int i = 0; i + 1 < count(shapes_); ++i) options.outputs.push_back({shapes_[i].name, results_[i]});
    naming_frame(task_, reader_.number(), [&] {
      options.threads = batch_.scheduler.threads_each();
      options.device = choose_device();
      const auto start = std::chrono::steady_clock::now();
      if (const io::Decoded& still = reader_.decoded(); still.is_deferred) {
        const auto ignore = [](const std::string&) {};  // The reader has given each note.
        const EncodedList file({{.bytes = still.file}}, {ignore, job_.read.orient, job_.read.max_pixels});
        return colors_.pipeline.run(file, results_.back(), options);
      }
      colors_.pipeline.run(input, results_.back(), options);
      // Under --fast, a clock would decide the bits.
      if (reader_.number() + 1 == frames_in_turn && !options.fast && options.device == Device::cpu())
        estimate_.cpu = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    });
  }

  /// A frame that cannot be read, or does not suit the output, ends the input. Its error waits until the
  /// whole ones are written.
  bool advance(Image buffer) try {
    if (!reader_.advance(std::move(buffer))) return false;
    if (reader_.is_picture_stream()) {
      settle_colors();
      plan_results();
    }
    return true;
  } catch (const Error&) {
    unreadable_ = std::current_exception();
    return false;
  }

  Device choose_device() {
    return job_.device != Device::automatic()
               ? job_.device
               : batch_.chooser.choose(estimate_, reader_.frames_left(tasks_left_));
  }

  RunOptions present_options() {
    const std::int64_t number = reader_.number();
    RunOptions options = run_options(job_);
    options.flatten = flattens_;
    options.first_index = (static_cast<std::uint64_t>(&task_ - batch_.tasks.all().data()) << 32U) + number;
    options.params.insert(options.params.begin(), colors_.params.begin(), colors_.params.end());
    options.inputs = further_.load(further_places(job_, task_.input, number),
                                   decoding_for(job_, number == 0 ? reserve_ : nullptr),
                                   [&](const std::string& name, const io::Decoded& file) {
                                     return batch_.colors.for_further(name, file, colors_);
                                   });
    if (reader_.moves()) batch_.timeline.set(options, reader_.seconds(job_.fps), number);
    return options;
  }

  void count_frame() {
    ++frames_done_;
    report_progress();
  }

  void report_progress() const {
    if (batch_.tasks.all().size() == 1)
      job_.on_progress({BatchProgress::Unit::frame, frames_done_, reader_.total()});
  }

  Batch& batch_;
  const BatchJob& job_;
  const Task& task_;
  std::size_t tasks_left_;
  io::Reserve reserve_;
  io::FrameReader reader_;
  FurtherInputs further_;
  io::ColorPlan colors_{job_.pipeline};
  std::size_t frames_done_ = 0;
  measure::Estimate estimate_;
  std::vector<io::Place> places_;
  std::optional<io::FrameWriter> writer_;
  bool flattens_ = true;
  std::set<std::pair<std::size_t, std::string>> noted_;
  std::vector<Named<Shape>> shapes_;
  std::vector<Image> results_;
  std::exception_ptr unreadable_;
};

}  // namespace

bool run_task(Batch& batch, std::size_t index) { return TaskRun(batch, index)(); }

}  // namespace pf::batch
