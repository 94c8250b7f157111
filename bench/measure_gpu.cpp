// Times contenders on the GPU. One graph calls a contender once on each buffer set; its time is the
// median replay over the number of sets.
#include <algorithm>
#include <functional>

#include "measure.hpp"
#include "npp.hpp"
#include "rotation.hpp"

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
    Graph graph;
    std::vector<double> microseconds{};
  };

  const Course& course;
  Score& score;
  Contender contender{};  // Keeps alive what the graphs point to.
  std::vector<Run> runs{};
};

/// Warms each variant and captures it. One that fails is left out.
void capture(Entrant& entrant, const Stream& stream) {
  for (const Variant& variant : entrant.contender.variants) {
    attempt(entrant.score, [&] {
      const auto enqueue = [&] { entrant.course.rotation.call_on_each(variant.call); };
      enqueue();
      stream.wait();
      entrant.runs.push_back({variant.name, stream.capture(enqueue)});
    });
  }
}

void time_once(Entrant& entrant, const Stream& stream) {
  const Rotation& rotation = entrant.course.rotation;
  for (Entrant::Run& run : entrant.runs) {
    rotation.restore_inputs();
    run.microseconds.push_back(stream.time(run.graph) / rotation.sets());
  }
}

/// Scores the fastest variant, and checks the very graph that was timed.
void judge(const Entrant& entrant, const Stream& stream) {
  const auto typical = [](const Entrant::Run& run) { return median(run.microseconds); };
  const Entrant::Run& best = *std::ranges::min_element(entrant.runs, {}, typical);
  entrant.score.microseconds = typical(best);
  entrant.score.variant = best.variant;
  const Course& course = entrant.course;
  check_result(course.out, course.rotation.output_of([&] { stream.replay(best.graph); }), course.expected,
               entrant.contender.tolerance);
}

/// The entrants take turns, so that a drifting clock hits all alike.
void race(std::vector<Entrant>& entrants, const Stream& stream, int replays) {
  for (Entrant& entrant : entrants) capture(entrant, stream);
  for (int replay = 0; replay < replays; ++replay) {
    for (Entrant& entrant : entrants) {
      if (!attempt(entrant.score, [&] { time_once(entrant, stream); })) entrant.runs.clear();
    }
  }
  for (const Entrant& entrant : entrants) {
    if (!entrant.runs.empty()) attempt(entrant.score, [&] { judge(entrant, stream); });
  }
}

Contender pixfuse_contender(const Site& site, const Workload& row, const Pipeline& pipeline) {
  const RunOptions options{.stream = site.stream.handle(), .fast = row.fast};
  const auto call = [=](const ConstView& in, const View& out) { pipeline.run(in, out, options); };
  return {{{"", call}}, row.fast ? one_code : exact};
}

}  // namespace

Result measure_on_gpu(const Workload& row, const Settings& settings) {
  const cuda::Gpu& gpu = cuda::Gpu::get(0);
  const cuda::Gpu::Scope scope(gpu);
  // One stream serves all rows. On later ones, each launch of every contender took 0.35 us longer.
  static const Stream& stream = *new Stream;
  const Site site{gpu, stream};

  const Pipeline pipeline = Pipeline::parse(row.pipeline);
  Contender pixfuse = pixfuse_contender(site, row, pipeline);
  const Frames frames = frames_of(row, pipeline);
  const Bytes input = random_buffer(frames.in);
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
  return result;
}

}  // namespace pf::bench
