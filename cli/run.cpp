// pixfuse run: each input through the pipeline and into its outputs.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <set>

#include "base/arithmetic.hpp"
#include "conveyor.hpp"
#include "devices.hpp"
#include "drafts.hpp"
#include "footage.hpp"
#include "formats.hpp"
#include "io/transfer.hpp"
#include "outlet.hpp"
#include "patterns.hpp"
#include "progress.hpp"
#include "report.hpp"
#include "tasks.hpp"
#include "timeline.hpp"

namespace pf::cli {
namespace {

/// The first frame plans and compiles, and the second shows what a frame takes. The rest overlap.
constexpr int frames_in_turn = 2;

/// Then an interrupted run leaves no hidden file, and a closed pipe is an error that can be told from others.
void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  const auto clean_up = [](int signal) {
    io::remove_drafts();  // NOLINT(bugprone-signal-handler): it only unlinks.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, clean_up) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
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

void check_is_still(const Job& job, const RunArgs& args) {
  const auto is_numbered = [](const Named<std::string>& given) { return has_frame_field(given.value); };
  if (!args.job.fps.empty() || has_frame_field(args.output) ||
      std::ranges::any_of(job.further, is_numbered)) {
    refuse("--fps and {{frame}} go with an animation or a video; add --frames N");
  }
}

/// Does `work`, and puts the input's name and the number of a later frame before any error's message.
auto naming_frame(const Task& task, std::int64_t number, const auto& work) {
  std::string name = task.input ? task.input->name : "";
  if (number > 0) name += fmt::format("{}frame {}", name.empty() ? "" : ", ", number);
  return name.empty() ? work() : io::naming({{}, name}, work);
}

/// What lasts from one task to the next.
struct Shared {
  const Job& job;
  const RunArgs& args;
  Tasks tasks{job, args};
  DeviceChooser chooser{job.options.device};
  Timeline timeline{job};
  FurtherImages further{};
  std::set<std::string> noted{};
};

class TaskRun {
 public:
  TaskRun(Shared& shared, const Task& task, std::size_t tasks_left)
      : shared_(shared),
        job_(shared.job),
        task_(task),
        tasks_left_(tasks_left),
        footage_(task.input, job_.frame, shared.args.job, shared.args.frames),
        progress_(footage_.total()) {}

  void operator()() {
    if (!footage_.moves()) check_is_still(job_, shared_.args);
    if (footage_.is_video()) note(*task_.input, assumption(footage_.input().view.shape(), "--"));
    if (footage_.y4m() && footage_.y4m()->is_interlaced())
      note(*task_.input, "it is interlaced, and its fields are taken together as one picture");
    do {
      write_files();
    } while (task_.is_numbered && footage_.advance());
    if (unreadable_) std::rethrow_exception(unreadable_);
  }

 private:
  /// One file for each output. It takes the present frame if files are numbered, and otherwise all.
  void write_files() {
    Outlet outlet(task_, footage_, job_, shared_.args.job);
    const std::vector<io::Place> places = plan_outputs(outlet);
    const io::Codec* const codec = outlet.codec();
    compute();
    if (is_array(codec) && footage_.moves() && !task_.is_numbered) {
      results_ = stack(results_, [&] {
        progress_.count_frame();
        return compute_next();
      });
    } else if (!task_.is_numbered && holds_one_frame(codec, places.front()) && footage_.advance()) {
      fail(Error::Kind::file, "{}: it has several frames, and {} holds one; {}", task_.input->name,
           codec->name, ways_to_write_frames);
    }
    if (task_.makes_folders) std::ranges::for_each(places, make_folders);
    write_together(places, [&](std::span<const Draft> drafts) {
      const auto write = [&](std::span<const Image> results) {
        outlet.append(drafts, results);
        if (task_.is_numbered || !is_array(codec)) progress_.count_frame();
      };
      write(results_);
      if (!task_.is_numbered && !is_array(codec)) write_rest(write);
      // The frames that could be read must not take the place of the only copy of the others.
      const auto replaces_input = [&](const io::Place& place) { return shared_.tasks.is_input(place); };
      if (unreadable_ && std::ranges::any_of(places, replaces_input)) std::rethrow_exception(unreadable_);
    });
  }

  /// Names the outputs of the present frame, and allocates them.
  std::vector<io::Place> plan_outputs(const Outlet& outlet) {
    const std::int64_t number = footage_.number();
    const RunOptions options = present_options();
    shapes_ = naming_frame(
        task_, number, [&] { return job_.pipeline.output_shapes(footage_.input().view.shape(), options); });
    std::vector<io::Place> places = shared_.tasks.claim_outputs(task_, number, shapes_);
    results_.clear();
    for (int i = 0; i < count(shapes_); ++i) {
      Shape& shape = shapes_[i].value;
      shape.format = outlet.stored_format(places[i], shape);
      for (const std::string& text : outlet.notes(places[i], shape)) note(places[i], text);
      io::naming(places[i], [&] { results_.emplace_back(shape); });
    }
    return places;
  }

  void write_rest(const std::function<void(std::span<const Image>)>& write) {
    while (footage_.number() + 1 < frames_in_turn) {
      if (!compute_next()) return;
      write(results_);
    }
    convey(footage_, job_.pipeline, shapes_,
           {.choose_device = [&] { return choose_device(); },
            .advance = [&](Image buffer) { return advance(std::move(buffer)); },
            .options =
                [&] {
                  RunOptions options = present_options();
                  return std::pair(std::move(options), shared_.further.images());
                },
            .deliver =
                [&](std::int64_t number, const std::exception_ptr& error, std::span<const Image> results) {
                  if (error) naming_frame(task_, number, [&] { std::rethrow_exception(error); });
                  write(results);
                }});
  }

  void compute() {
    const ConstView& input = footage_.input().view;
    RunOptions options = present_options();
    for (int i = 0; i + 1 < count(shapes_); ++i) options.outputs.push_back({shapes_[i].name, results_[i]});
    naming_frame(task_, footage_.number(), [&] {
      if (footage_.number() == 0)
        shared_.chooser.expect([&] { return estimate(job_.pipeline, input, results_.back(), options); });
      options.device = choose_device();
      const auto start = std::chrono::steady_clock::now();
      job_.pipeline.run(input, results_.back(), options);
      // Under --fast, a clock would decide the bits.
      if (footage_.number() + 1 == frames_in_turn && !options.fast)
        shared_.chooser.learn(*options.device, std::chrono::steady_clock::now() - start);
    });
  }

  bool compute_next() {
    if (!advance(footage_.input().file.image)) return false;
    compute();
    return true;
  }

  /// A frame that cannot be read ends the footage. Its error waits until the whole ones are written.
  bool advance(Image buffer) try { return footage_.advance(std::move(buffer)); } catch (const Error&) {
    unreadable_ = std::current_exception();
    return false;
  }

  Device choose_device() { return shared_.chooser.choose(footage_.frames_left(tasks_left_)); }

  RunOptions present_options() {
    const std::int64_t number = footage_.number();
    RunOptions options = job_.options;
    options.inputs = shared_.further.load(further_places(job_, task_.input_path(), number));
    if (footage_.moves())
      shared_.timeline.set(options, static_cast<double>(number) / footage_.fps(job_), number);
    return options;
  }

  /// Once, however many files it holds for.
  void note(const io::Place& place, const std::string& text) {
    if (text.empty() || !shared_.noted.insert(text).second) return;
    std::fprintf(stderr, "pixfuse: note: %s: %s\n", place.name.c_str(), text.c_str());
  }

  Shared& shared_;
  const Job& job_;
  const Task& task_;
  std::size_t tasks_left_;
  Footage footage_;
  Progress progress_;
  std::vector<Named<Shape>> shapes_;
  std::vector<Image> results_;
  std::exception_ptr unreadable_;
};

}  // namespace

int run(const RunArgs& args) {
  const Job job = make_job(args.job, pipeline_source(args.job));
  check_inputs(job, args.job);
  Shared shared{job, args};
  handle_signals();

  const std::size_t total = shared.tasks.all().size();
  int status = 0;
  int failures = 0;
  for (std::size_t i = 0; i < total; ++i) {
    try {
      TaskRun(shared, shared.tasks.all()[i], total - i)();
    } catch (const PipeClosed&) {
      continue;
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
