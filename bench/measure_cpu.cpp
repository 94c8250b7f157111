// Times the cpu back end and memcpy in turns, on one set of buffers.
#include <cstring>

#include "inputs.hpp"
#include "measure.hpp"
#include "scenes.hpp"
#include "subject.hpp"

namespace pf::bench {
namespace {

/// Times a scene as scalar C++, in turns with pixfuse.
void race_scalar(Result& result, const Frame& out, const auto& run, const Bytes& expected, int replays) {
  const std::vector<float> numbers = scene_numbers(result.row);
  Bytes output(out.buffer_bytes(), unwritten);
  std::vector<double> runs;
  std::vector<double> draws;
  for (int replay = 0; replay < replays; ++replay) {
    runs.push_back(microseconds_of(run));
    draws.push_back(microseconds_of([&] { draw_scalar(result.row.job, numbers, out.view(output.data())); }));
  }
  result.scores["pixfuse"].microseconds = median(runs);
  Score& hand = result.scores["hand"] = {median(draws), "scalar C++"};
  attempt(hand, [&] { check_result(out, output, expected, one_code); });
}

}  // namespace

Result measure_on_cpu(Workload row, const Settings& settings) {
  row.input.batch = 1;
  const Pipeline pipeline = pipeline_of(row);
  const Frames frames = frames_of(row, pipeline);
  const Bytes input = input_buffer(row, frames);
  Bytes output = frames.in_place ? input : Bytes(frames.out.buffer_bytes(), unwritten);
  const auto run = [&] {
    run_once(pipeline, frames, frames.in.view(frames.in_place ? output.data() : input.data()),
             frames.out.view(output.data()), {});
  };

  Result result{row, frames.bytes_moved()};
  Score& pixfuse = result.scores["pixfuse"];
  run();
  attempt(pixfuse, [&] {
    check_result(frames.out, output, run_on_host(pipeline, frames, input, Device::reference()), exact);
    check_kernels(row, pipeline, frames, Device::cpu());
  });
  if (settings.once) return result;
  if (is_scene(row.job) && !settings.skip.contains("hand")) {
    race_scalar(result, frames.out, run, output, settings.replays);
    return result;
  }

  const Bytes from = random_buffer(frames_of_copy(frames).in);
  Bytes to(from.size());
  std::vector<double> runs;
  std::vector<double> copies;
  for (int replay = 0; replay < settings.replays; ++replay) {
    if (frames.in_place) output = input;
    runs.push_back(microseconds_of(run));
    copies.push_back(microseconds_of([&] { std::memcpy(to.data(), from.data(), from.size()); }));
  }
  pixfuse.microseconds = median(runs);
  Score& copy = result.scores["copy"] = {median(copies), "memcpy"};
  // Reading the copy also keeps the compiler from dropping it.
  attempt(copy, [&] { check_result(frames_of_copy(frames).out, to, from, exact); });
  return result;
}

}  // namespace pf::bench
