// Times contenders on the GPU. One graph calls a contender once on each buffer set; its time is the
// median replay over the number of sets.
#include <algorithm>
#include <functional>

#include "inputs.hpp"
#include "measure.hpp"
#include "npp.hpp"
#include "rotation.hpp"
#include "subject.hpp"

namespace pf::bench {
namespace {

/// Buffer sets, and what a job must leave in each.
struct Course {
  Frame out;
  Rotation rotation;
  const Bytes& expected;
};

/// A contender whose variants have been captured.
struct Entrant {
  struct Run {
    std::string variant;
    std::function<void()> play;  ///< Calls the variant on each set, as a rule by replaying a graph.
    std::vector<double> microseconds{};
  };

  const Course& course;
  Score& score;
  Contender contender{};  // Keeps alive what the graphs point to.
  std::vector<Run> runs{};
};

/// Runs `step` for a variant. If that throws, it notes the reason, so that the other variants can go on.
bool attempt_variant(Entrant& entrant, const std::string& variant, const std::function<void()>& step) {
  Score trial;
  if (attempt(trial, step)) return true;
  entrant.score.dropped.push_back(variant.empty() ? trial.problem : variant + ": " + trial.problem);
  return false;
}

/// Warms each variant and captures it. One that fails is left out.
void capture(Entrant& entrant, const cuda::Stream& stream) {
  for (const Variant& variant : entrant.contender.variants) {
    attempt_variant(entrant, variant.name, [&] {
      const auto enqueue = [&rotation = entrant.course.rotation, &variant] {
        rotation.call_on_each(variant.call);
      };
      enqueue();
      stream.wait();
      if (!variant.captured) return entrant.runs.push_back({variant.name + " (no graph)", enqueue});
      const auto graph = std::make_shared<cuda::Graph>(stream.capture(enqueue));
      entrant.runs.push_back({variant.name, [&stream, graph] { stream.replay(*graph); }});
    });
  }
}

void time_once(Entrant& entrant, const cuda::Stream& stream) {
  const Rotation& rotation = entrant.course.rotation;
  for (Entrant::Run& run : entrant.runs) {
    rotation.restore_inputs();
    run.microseconds.push_back(stream.time(run.play) / rotation.sets());
  }
}

/// Scores the fastest variant that is right, by checking the very graph that was timed. If none is, the
/// contender has a problem.
void judge(Entrant& entrant) {
  const auto typical = [](const Entrant::Run& run) { return median(run.microseconds); };
  const Course& course = entrant.course;
  const auto is_right = [&](const Entrant::Run& run) {
    return attempt_variant(entrant, run.variant, [&] {
      check_result(course.out, course.rotation.output_of(run.play), course.expected,
                   entrant.contender.tolerance);
    });
  };
  std::ranges::sort(entrant.runs, {}, typical);
  const auto right = std::ranges::find_if(entrant.runs, is_right);

  Score& score = entrant.score;
  if (!entrant.runs.empty()) {
    const Entrant::Run& shown = right == entrant.runs.end() ? entrant.runs.front() : *right;
    score.microseconds = typical(shown);
    score.variant = shown.variant;
  }
  if (right == entrant.runs.end() && score.problem.empty()) {
    score.problem = score.dropped.front();
    score.dropped.erase(score.dropped.begin());
  }
}

/// The entrants take turns, so that a drifting clock hits all alike.
void race(std::vector<Entrant>& entrants, const cuda::Stream& stream, int replays) {
  for (Entrant& entrant : entrants) capture(entrant, stream);
  for (int replay = 0; replay < replays; ++replay) {
    for (Entrant& entrant : entrants) {
      if (!attempt(entrant.score, [&] { time_once(entrant, stream); })) entrant.runs.clear();
    }
  }
  for (Entrant& entrant : entrants) judge(entrant);
}

Contender pixfuse_contender(const Site& site, const Workload& row, const Pipeline& pipeline,
                            const Frames& frames) {
  const RunOptions options{.stream = site.stream.handle(), .fast = row.fast};
  const auto call = [=](const ConstView& in, const View& out) {
    run_once(pipeline, frames, in, out, options);
  };
  return {{{"", call}}, row.fast ? one_code : exact};
}

}  // namespace

Result measure_on_gpu(const Workload& row, const Settings& settings) {
  const cuda::Gpu& gpu = cuda::Gpu::get(0);
  const cuda::Gpu::Scope scope(gpu);
  // One stream serves all rows. On later ones, each launch of every contender took 0.35 us longer.
  static const cuda::Stream& stream = *new cuda::Stream;
  const Site site{gpu, stream};

  const Pipeline pipeline = pipeline_of(row);
  const Frames frames = frames_of(row, pipeline);
  Contender pixfuse = pixfuse_contender(site, row, pipeline, frames);
  const Bytes input = input_buffer(row, frames);
  const Bytes expected = run_on_host(pipeline, frames, input, Device::cpu());
  Result result{row, frames.bytes_moved(), settings.once ? 1 : sets_to_defeat_cache(frames, gpu.specs())};
  const Course job{frames.out, {site, frames, input, result.sets}, expected};

  if (settings.once) {
    attempt(result.scores["pixfuse"], [&] {
      const auto enqueue = [&] { job.rotation.call_on_each(pixfuse.variants.front().call); };
      check_result(frames.out, job.rotation.output_of(enqueue), expected, pixfuse.tolerance);
    });
    return result;
  }

  const Frames halves = frames_of_copy(frames);
  const Bytes half = random_buffer(halves.in);
  const Course copy{halves.out, {site, halves, half, sets_to_defeat_cache(halves, gpu.specs())}, half};

  std::vector<Entrant> entrants;
  const auto enter = [&](const std::string& name, const Course& course,
                         const std::function<Contender()>& make) {
    if (settings.skip.contains(name)) return;
    Score score;
    Contender contender;
    if (attempt(score, [&] { contender = make(); }) && contender.variants.empty()) return;
    entrants.push_back({course, result.scores[name] = score, std::move(contender)});
  };
  enter("pixfuse", job, [&] { return pixfuse; });
  enter("copy", copy, [&] { return copy_contender(site, halves); });
  enter("naive", job, [&] { return naive_contender(site, row, frames); });
  enter("hand", job, [&] { return hand_contender(site, row, frames); });
  if (settings.npp) enter("npp", job, [&] { return npp_contender(*settings.npp, site, row, frames); });
  race(entrants, stream, settings.replays);
  attempt(result.scores["pixfuse"], [&] { check_kernels(row, pipeline, frames, Device::cuda()); });
  return result;
}

}  // namespace pf::bench
