// Carries out a run: plans each part, bounds it to the region, stages its views, and launches it.
#include "runtime/executor.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "base/host_shortage.hpp"
#include "cpu/cpu.hpp"
#include "cuda/cuda.hpp"
#include "cuda/driver/memory.hpp"
#include "device/interruption.hpp"
#include "reference/reference.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/bands.hpp"
#include "runtime/regions.hpp"
#include "runtime/relay.hpp"
#include "runtime/staging.hpp"
#include "runtime/status.hpp"
#include "runtime/transfer_size.hpp"

namespace pf::api {
namespace {

void check_counts(const RunOptions& options) {
  if (options.threads < 0)
    fail(Error::Kind::pipeline, "threads is {}; give a count, or 0 for all", options.threads);
  if (options.slices < 0 || options.slices > max_slices)
    fail(Error::Kind::pipeline, "slices is {}; give a count up to {}, or 0 to have it chosen", options.slices,
         max_slices);
  if (options.max_steps < 1)
    fail(Error::Kind::pipeline, "max_steps is {}; it must be at least 1", options.max_steps);
}

bool any_view(const Run& run, const auto& holds) {
  return std::ranges::any_of(run.inputs.main, holds) || std::ranges::any_of(run.inputs.further, holds) ||
         std::ranges::any_of(run.outputs, holds);
}

/// Whether the run would overwrite pixels of that input that it has yet to read.
bool is_in_the_way(const Run& run, int number) {
  const ConstView& input = run.inputs[number];
  // Parts run in any order, so whatever their plans do, each has to keep to its own pixels.
  const auto in_place = [&](const View& output) {
    return !touches(input, {&output, 1}) || same_pixels(input, output);
  };
  const auto harms = [&](const BoundPlan& bound) {
    return clobbers(bound.compiled->plan, run.inputs.plan_index(number), input, run.outputs);
  };
  return (run.bounds.size() > 1 && !std::ranges::all_of(run.outputs, in_place)) ||
         std::ranges::any_of(run.bounds, harms);
}

/// Replaces by copies the inputs that live elsewhere, or are in the way, but for those that a relay takes.
void bring_inputs(Staging& staging, Run& run, const std::optional<plan::Box>& region, bool is_relayed,
                  const text::Script& script) {
  for (int i = 0; i < run.inputs.size(); ++i) {
    ConstView& input = run.inputs[i];
    if (staging.reaches(input) && !touches(input, run.outputs)) continue;
    const int index = run.inputs.plan_index(i);
    const std::string name = index == 0 ? "input" : input_names(script)[index - 1];
    const plan::Box box = region ? box_read(run.readers_of(i), index, input) : all_of(input.shape());
    if (region) check_keeps_to_region(input, name, box, run.outputs, *region);
    if (box.empty() || (is_relayed && !on_gpu(input.device))) continue;
    if (!staging.reaches(input) || is_in_the_way(run, i)) input = staging.bring(input, box, name);
  }
}

void bound_to_region(Run& run, const plan::Box& region, bool of_inputs) {
  for (int i = 0; i < run.inputs.size(); ++i) of_inputs = of_inputs || touches(run.inputs[i], run.outputs);
  const std::vector boxes(run.outputs.size(), region);
  for (BoundPlan& bound : run.bounds) bound.footprint = footprint_of(bound, boxes, run.outputs, of_inputs);
}

}  // namespace

const device::Backend& backend_for(Device device, Purpose purpose) {
  if (!on_gpu(device)) return device.kind == Device::Kind::cpu ? cpu::backend() : reference::backend();
  return purpose == Purpose::inspect ? cuda::backend_or_model(device.index) : cuda::backend(device.index);
}

Run plan_run(const PlanCache& compiler, MainInput input, const View& output, const RunOptions& options,
             Purpose purpose) {
  check_counts(options);
  const Device device = device_for(input, output, options);
  Signature signature{.output = output.format,
                      .backend = &backend_for(device, purpose),
                      .hardware_math = options.fast && on_gpu(device),
                      .flattens = options.flatten,
                      .max_steps = options.max_steps};
  for (const auto& [name, view] : options.outputs) signature.further_outputs.emplace_back(name, view.format);
  Run run{
      check_inputs(compiler.script(), input, options, purpose), check_outputs(output, options, purpose), {}};
  run.bounds.reserve(run.inputs.parts());
  for (int part = 0; part < run.inputs.parts(); ++part) {
    run.bounds.push_back(bind_part(compiler, signature, run.inputs, part, options));
    check_sizes(run.bounds.back(), run.inputs, part, run.outputs);
  }
  return run;
}

void for_each_launch(const PlanCache& compiler, MainInput input, const View& output,
                     const RunOptions& options, Purpose purpose, const LaunchVisitor& visit,
                     RunFlags manner) try {
  const DefaultFloatMode float_mode;
  Run run = plan_run(compiler, input, output, options, purpose);
  const Device device = device_for(input, output, options);
  const bool may_be_late = on_gpu(device) && purpose == Purpose::run;
  if (may_be_late) report_earlier_overrun(device);
  Launcher launcher{.backend = *run.bounds.front().compiled->signature.backend,
                    .options = options,
                    .purpose = purpose,
                    .visit = visit,
                    .kept = manner.kept};
  Staging staging(launcher, device);
  const bool crosses = any_view(run, [&](const ConstView& view) { return !staging.reaches(view); });
  const bool is_relayed = on_gpu(device) && purpose != Purpose::inspect &&
                          any_view(run, [](const ConstView& view) { return !on_gpu(view.device); });
  const std::optional<plan::Box> region = check_region(options, run.outputs);
  if (region) bound_to_region(run, *region, crosses || purpose == Purpose::inspect);

  std::optional<device::Interruption> interruption;
  if (options.interrupt && !on_gpu(device)) launcher.interruption = &interruption.emplace(options.interrupt);
  std::optional<OverrunWatch> watch;
  if (purpose == Purpose::run &&
      std::ranges::any_of(run.bounds, [](const BoundPlan& b) { return b.compiled->may_overrun; }))
    launcher.overrun = watch.emplace(device, options, !on_gpu(device) || crosses || manner.waits).word();

  bring_inputs(staging, run, region, is_relayed, compiler.script());
  for (View& target : run.outputs) {
    if (!staging.reaches(target) && (on_gpu(target.device) || !is_relayed))
      target = staging.divert(target, region.value_or(all_of(target.shape())));
  }
  const plan::Box box = region.value_or(all_of(output.shape()));
  const bool may_band =
      device == Device::cpu() && purpose == Purpose::run && manner.kept == nullptr && !crosses;
  if (is_relayed) {
    relay(run, box, launcher, staging, device, manner.has_company);
  } else if (!may_band || !run_in_bands(run, box, launcher)) {
    launcher.launch(run.bounds, run.inputs, run.outputs);
    if (manner.waits && on_gpu(device)) cuda::wait(device.index, options.stream);
  }
  if (watch) watch->finish();
  staging.deliver();
  if (may_be_late && (crosses || manner.waits)) report_earlier_overrun(device);
} catch (const std::bad_alloc&) {
  throw Error(host_shortage);
}

}  // namespace pf::api
