// A schedule is kept by its plan, its policy, and the shapes, strides and overlaps of its operands.
#include "runtime/runner.hpp"

#include <algorithm>
#include <bit>

#include "base/float_mode.hpp"
#include "base/host_shortage.hpp"
#include "base/worker_pool.hpp"
#include "device/compiled_kernel.hpp"
#include "runtime/execution.hpp"
#include "runtime/transfer_size.hpp"

namespace pf::runtime {
namespace {

/// Asking how much memory is free takes as long as moving a frame, so a run that needs less does not ask.
constexpr std::size_t surely_free = std::size_t{128} << 20U;

/// A thread keeps a request of up to so many numbers, as allocating them is much of a list's cost.
constexpr std::size_t max_spare_values = 1 << 19;

std::string_view key_of(const Request& request, const Policy& policy) {
  thread_local std::string key;
  key.clear();
  append_key(key, request.plans.front().compiled->serial, request.region, policy.threads, policy.slices,
             policy.insists_on_slices, policy.max_device_bytes, policy.bounds_inputs, policy.is_repeatable);
  for (const auto& [shape, device, is_pinned, planes] : request.operands.all) {
    append_key(key, shape.width, shape.height, shape.batch, device.kind, device.index, is_pinned,
               planes.stride);
    for (const Place& place : planes.places) {
      if (place.pitch != 0) append_key(key, place.pitch, place.batch_stride);
    }
  }
  for (const Overlap& overlap : request.operands.overlaps) append_key(key, overlap);
  return key;
}

/// A schedule holds sizes. If it has footprints, it may depend on any other number too.
bool holds_for(const Schedule& schedule, std::span<const double> values, const BoundPlan& bound) {
  const auto is_same = [&](std::size_t slot) {
    return std::bit_cast<std::uint64_t>(values[slot]) == std::bit_cast<std::uint64_t>(bound.values[slot]);
  };
  return schedule.phases.back().tiles.front().footprints.empty()
             ? std::ranges::all_of(bound.compiled->size_slots, is_same)
             : std::ranges::all_of(std::views::iota(std::size_t{0}, values.size()), is_same);
}

std::size_t bytes_of(const Schedule& schedule) {
  constexpr std::size_t usual_step_bytes = 1024;  // With its places and its share of a footprint.
  std::size_t steps = 0;
  for (const Phase& phase : schedule.phases) steps += phase.tiles.size() * phase.tiles.front().steps.size();
  return steps * usual_step_bytes;
}

/// The options of `pixfuse compile` that describe the run.
std::string compile_options_for(const Request& request, const RunOptions& options) {
  const ConstView& input = request.views.front();
  const Format& output = request.views[request.operands.output(0)].format;
  std::string words = input.width == 0 ? ""
                                       : fmt::format("--format '{}' --size {}x{} ", input.format.name(),
                                                     input.width, input.height);
  words += fmt::format("--out-format '{}' --arch sm_{}", output.name(), request.device->architecture());
  if (request.plans.size() > 1) words += " --lists";
  if (options.fast) words += " --fast";
  for (const NamedArgument& param : options.params)
    words += fmt::format(" --set '{}={}'", param.name, text::constant_text(param.value));
  for (const auto& [name, view] : options.inputs) words += fmt::format(" --in {}=FILE", name);
  return words;
}

}  // namespace

void Runner::with_advice(const Request& request, const RunOptions& options, const auto& work) const try {
  work();
} catch (const device::MissingCompiler&) {
  if (compiled_file_.empty()) throw;
  fail(Error::Kind::device,
       "{} lacks a kernel for this run, and there is no NVRTC to compile it; run this release's pixfuse "
       "compile with: {}",
       compiled_file_, compile_options_for(request, options));
}

Policy policy_for(const Request& request, const RunOptions& options, bool has_company) {
  Policy policy{.device = request.device->id(),
                .threads = threads_up_to(available_threads(), options.threads)};
  if (!on_gpu(policy.device) ||
      std::ranges::all_of(request.views, [](const ConstView& view) { return on_gpu(view.device); }))
    return policy;

  const TransferSize size = transfer_size_of(request.operands, request.region);
  const int for_speed =
      has_company && size.pageable == 0 ? 1 : usual_slices(*request.plans.front().compiled, size);
  policy.insists_on_slices = options.slices != 0;
  policy.slices = policy.insists_on_slices ? options.slices : std::max(for_speed, least_slices(size));
  if (options.max_gpu_bytes != 0) policy.max_device_bytes = options.max_gpu_bytes;
  return policy;
}

std::shared_ptr<const Schedule> Runner::schedule_for(const Request& request, const Policy& policy) const {
  const BoundPlan& first = request.plans.front();
  const auto make = [&](const Policy& rules) {
    return std::make_shared<const Kept>(
        Kept{schedule(request.plans, request.operands, request.region, rules), first.values});
  };
  // The images of a list are seldom the same twice.
  const std::shared_ptr<const Kept> found =
      request.plans.size() > 1 ? make(policy)
                               : schedules_.get(
                                     key_of(request, policy),
                                     [&](const Kept& kept) { return holds_for(kept, kept.values, first); },
                                     [&] {
                                       const std::shared_ptr<const Kept> made = make(policy);
                                       return LruCache<const Kept>::Made{
                                           made, bytes_of(*made) + sizeof(double) * first.values.size()};
                                     });
  if (found->phases.back().lanes == 0 || found->device_bytes() <= surely_free) return found;

  Policy frugal = policy;
  frugal.max_device_bytes = std::min(policy.max_device_bytes, request.device->free_bytes() / 8 * 7);
  return found->device_bytes() <= frugal.max_device_bytes ? found : make(frugal);
}

void Runner::run(const Call& call, Device device, RunFlags flags) const {
  reporting_shortage([&] {
    const DefaultFloatMode float_mode;
    // Taken out while in use, because a caller's `interrupt` may start another run.
    thread_local Request spare;
    Request request = check_request(plans_, call, device, Purpose::run, std::move(spare));
    run(request, call.options, flags);
    for (BoundPlan& bound : request.plans) bound.compiled = nullptr;
    if (request.plans.size() * request.plans.front().values.capacity() <= max_spare_values)
      spare = std::move(request);
  });
}

void Runner::run(const Request& request, const RunOptions& options, RunFlags flags) const {
  with_advice(request, options, [&] {
    execute(*schedule_for(request, policy_for(request, options, flags.has_company)), request, options,
            flags.waits);
  });
}

void Runner::prepare(const Call& call, Device device) const {
  reporting_shortage([&] {
    const DefaultFloatMode float_mode;
    const Request request = check_request(plans_, call, device, Purpose::prepare);
    with_advice(request, call.options, [&] {
      runtime::prepare(*schedule_for(request, policy_for(request, call.options)), request);
    });
  });
}

}  // namespace pf::runtime
