// Carries out a run: plans each part, bounds it to the region, stages its views, and launches it.
#include "api/executor.hpp"

#include <algorithm>

#include "api/aliasing.hpp"
#include "api/regions.hpp"
#include "api/staging.hpp"
#include "api/status.hpp"
#include "backend/cpu/cpu.hpp"
#include "backend/cuda/cuda.hpp"
#include "backend/reference/reference.hpp"
#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/float_mode.hpp"

namespace pf::api {
namespace {

void check_counts(const RunOptions& options) {
  if (options.threads < 0)
    fail(Error::Kind::pipeline, "threads is {}; give a count, or 0 for all", options.threads);
  if (options.max_steps < 1)
    fail(Error::Kind::pipeline, "max_steps is {}; it must be at least 1", options.max_steps);
}

std::vector<Bound> bind_parts(const Compiler& compiler, const Launcher& launcher, Device device,
                              const Inputs& inputs, std::span<const View> outputs) {
  const RunOptions& options = launcher.options;
  Signature signature{.output = outputs.front().format,
                      .backend = &launcher.backend,
                      .hardware_math = options.fast && on_gpu(device),
                      .max_steps = options.max_steps};
  for (const auto& [name, view] : options.outputs) signature.further_outputs.emplace_back(name, view.format);
  std::vector<Bound> bounds;
  bounds.reserve(inputs.parts());
  for (int part = 0; part < inputs.parts(); ++part) {
    bounds.push_back(bind_part(compiler, signature, inputs, part, options));
    check_sizes(bounds.back(), inputs, part, outputs);
  }
  return bounds;
}

bool any_input(const Inputs& inputs, const auto& holds) {
  return std::ranges::any_of(inputs.main, holds) || std::ranges::any_of(inputs.further, holds);
}

/// Whether the run would overwrite pixels of input number `index` that it has yet to read.
bool is_in_the_way(const ConstView& input, int index, std::span<const View> outputs,
                   std::span<const Bound> bounds) {
  if (!touches(input, outputs)) return false;
  // Parts run in any order, so whatever their plans do, each has to keep to its own pixels.
  const auto in_place = [&](const View& output) {
    return !touches(input, {&output, 1}) || same_pixels(input, output);
  };
  const auto harms = [&](const Bound& bound) {
    return clobbers(bound.compiled->plan, index, input, outputs);
  };
  return (bounds.size() > 1 && !std::ranges::all_of(outputs, in_place)) || std::ranges::any_of(bounds, harms);
}

/// Replaces by copies the inputs that live elsewhere, or are in the way.
void bring_inputs(Staging& staging, Inputs& inputs, std::span<const View> outputs,
                  std::span<const Bound> bounds, const std::optional<plan::Box>& region,
                  const text::Script& script) {
  const auto bring = [&](ConstView& input, int index, std::span<const Bound> readers, std::string_view name) {
    if (staging.reaches(input) && !touches(input, outputs)) return;
    std::optional<plan::Box> box;
    if (region) {
      box = box_read(readers, index, input);
      check_keeps_to_region(input, name, *box, outputs, *region);
      if (box->empty()) return;
    }
    if (!staging.reaches(input) || is_in_the_way(input, index, outputs, bounds))
      input = staging.bring(input, box, name);
  };
  for (int i = 0; i < count(inputs.main); ++i)
    bring(inputs.main[i], 0, inputs.main.size() > 1 ? bounds.subspan(i, 1) : bounds, "input");
  const std::vector<std::string> names = input_names(script);
  for (int i = 0; i < count(names); ++i) bring(inputs.further[i], i + 1, bounds, names[i]);
}

}  // namespace

const backend::Backend& backend_for(Device device, Purpose purpose) {
  if (!on_gpu(device)) return device.kind == Device::Kind::cpu ? cpu::backend() : reference::backend();
  return purpose == Purpose::inspect ? cuda::backend_or_model(device.index) : cuda::backend(device.index);
}

void for_each_launch(const Compiler& compiler, MainInput input, const View& output, const RunOptions& options,
                     Purpose purpose, const LaunchVisitor& visit) {
  const DefaultFloatMode float_mode;
  check_counts(options);
  const Device device = device_for(input, output, options);
  Launcher launcher{backend_for(device, purpose), options, purpose, visit};
  Inputs inputs = check_inputs(compiler.script(), input, options, purpose);
  std::vector<View> outputs = check_outputs(output, options, purpose);
  std::vector<Bound> bounds = bind_parts(compiler, launcher, device, inputs, outputs);

  Staging staging(launcher, device);
  const auto is_elsewhere = [&](const ConstView& view) { return !staging.reaches(view); };
  const std::optional<plan::Box> region = check_region(options, outputs);
  if (region) {
    const bool of_inputs = purpose == Purpose::inspect || any_input(inputs, [&](const ConstView& view) {
                             return is_elsewhere(view) || touches(view, outputs);
                           });
    for (Bound& bound : bounds)
      bound.footprint = footprint_of(bound, *region, {output.width, output.height}, of_inputs);
  }

  std::optional<OverrunWatch> watch;
  if (purpose == Purpose::run &&
      std::ranges::any_of(bounds, [](const Bound& b) { return b.compiled->may_overrun; })) {
    const bool waits =
        !on_gpu(device) || any_input(inputs, is_elsewhere) || std::ranges::any_of(outputs, is_elsewhere);
    launcher.overrun = watch.emplace(device, options, waits).word();
  }

  bring_inputs(staging, inputs, outputs, bounds, region, compiler.script());
  for (View& target : outputs) {
    if (is_elsewhere(target)) target = staging.divert(target, region);
  }
  launcher.launch(bounds, inputs, outputs);
  if (watch) watch->finish();
  staging.deliver();
}

}  // namespace pf::api
