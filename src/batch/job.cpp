// Checks a job, and turns its fields into the options of the layers below.
#include "batch/job.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "batch/patterns.hpp"
#include "io/color_conversion.hpp"
#include "io/frame_formats.hpp"
#include "runtime/devices.hpp"

namespace pf::batch {
namespace {

void check_further_inputs(const BatchJob& job) {
  const std::vector<std::string> names = job.pipeline.input_names();
  for (const auto& [name, pattern] : job.further_inputs) {
    if (names.empty())
      refuse("--in {0}: the pipeline has no further input; declare one with 'input {0};'", name);
    if (std::ranges::count(names, name) == 0)
      refuse("--in {}: the pipeline has no such input; use {}", name, one_of({names.begin(), names.end()}));
    if (std::ranges::count(job.further_inputs, name, &Named<std::string>::name) > 1)
      refuse("--in {} is given twice", name);
  }
}

}  // namespace

void check_options(const BatchJob& job) {
  const InputOptions& read = job.read;
  if (job.frames < 0 || job.threads < 0) refuse("--frames and --threads cannot be negative");
  if (job.fps && !(*job.fps >= 1e-6 && *job.fps <= 1e6))
    refuse("--fps takes a number from 1e-6 to 1e6, not {}", *job.fps);
  if (job.write.codec == "copy") refuse("--codec copy would leave the frames as they are; name an encoder");
  if (!read.profile.empty()) io::color_tags_named(read.profile);
  std::ranges::for_each(job.inputs, input_place);
  if (!job.pipeline.takes_input() && !job.inputs.empty())
    refuse("the pipeline makes an image of its own, so it takes no input; leave out {}",
           first_input(job)->name);
  check_further_inputs(job);
  if (read.raw && !job.inputs.empty()) io::raw_shape(read);
  if (!job.pipeline.takes_input() && (io::has_tags(read) || read.chroma)) {
    refuse(
        "--matrix, --range and --chroma describe an input, and there is none; see --out-matrix and "
        "--out-range");
  }
  if ((job.inputs.empty() || read.raw) && (!read.layout.empty() || read.order))
    refuse(
        "--layout and --order describe a .npy input, and there is none; to(planar, bgr) shapes the output");
}

void check_inputs(const BatchJob& job) {
  if (job.inputs.empty() && job.pipeline.takes_input())
    refuse("the pipeline needs an input file, or a generator such as testcard(640, 480) first");
  if (job.inputs.empty() && job.read.raw)
    refuse("--size and --format describe a raw input, and there is none; --out-format describes the output");
  for (const std::string& name : job.pipeline.input_names()) {
    if (!has_further_input(job, name))
      refuse("the pipeline has an input '{0}'; give it with --in {0}=FILE", name);
  }
}

void require_usable(Device device) try {
  if (device != Device::automatic()) runtime::open_device(device);
} catch (const Error& error) {
  fail(error.kind(), "{} is not usable: {}; --device cpu gives the same result", device.name(), error.what());
}

bool has_further_input(const BatchJob& job, std::string_view name) {
  return std::ranges::count(job.further_inputs, name, &Named<std::string>::name) != 0;
}

bool has_numbered_input(const BatchJob& job) {
  return std::ranges::any_of(job.further_inputs, has_frame_field, &Named<std::string>::value);
}

io::Place input_place(const std::filesystem::path& name) {
  if (name.empty()) refuse("an input's name is empty");
  return name.native() == "-" ? io::Place{{}, "standard input"} : io::Place{name};
}

std::optional<io::Place> first_input(const BatchJob& job) {
  return job.inputs.empty() ? std::nullopt : std::optional(input_place(job.inputs.front()));
}

io::Decoding decoding_for(const BatchJob& job, io::Reserve reserve) {
  return {.options = {.on_note = job.on_note,
                      .orient = job.read.orient,
                      .shrink_to = job.read.shrink_to,
                      .max_pixels = job.read.max_pixels},
          .reserve = std::move(reserve),
          .threads = job.threads};
}

RunOptions run_options(const BatchJob& job) {
  return {.threads = job.threads,
          .fast = job.fast,
          .params = job.params,
          .max_steps = job.max_steps,
          .max_gpu_bytes = job.max_gpu_bytes,
          .seed = job.seed};
}

}  // namespace pf::batch
