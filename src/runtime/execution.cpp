// Takes the steps of each tile, on the caller's queue or on lanes.
#include "runtime/execution.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "base/interruption.hpp"
#include "base/worker_pool.hpp"
#include "runtime/devices.hpp"
#include "runtime/status.hpp"

namespace pf::runtime {
namespace {

using device::Job;
using device::Pageable;
using device::Queue;

/// A thread keeps up to this many jobs from run to run, as allocating their vectors is much of a list's cost.
constexpr std::size_t max_spare_jobs = 4096;

/// Null if the table is to come from the cache. A list of many sizes, such as random crops, would seldom find
/// its tables there, and would wait for the host to build and send each.
const device::Executable* builder_of(const Request& request, int plan, int table) {
  constexpr int few_plans = 4;
  return count(request.plans) > few_plans ? request.plans[plan].compiled->builders[table].get() : nullptr;
}

/// It reuses the memory of `job`, and gives its output no address yet.
void describe_table(const plan::Table& table, std::span<const double> values, Job& job) {
  job.uniforms.resize(2 * table.argument_slots.size());
  for (int i = 0; i < count(table.argument_slots); ++i)
    std::memcpy(&job.uniforms[std::size_t{2} * i], &values[table.argument_slots[i]], sizeof(double));
  job.target = {static_cast<int>(values[table.argument_slots[0]]),
                static_cast<int>(values[table.argument_slots[1]])};
  job.outputs.assign(1, {nullptr, std::ptrdiff_t{4} * job.target.width});
}

/// From the system each time, since a forked child would repeat its parent's generator.
std::uint64_t fresh_seed() {
  std::uint64_t seed = 0;
  ensure(getentropy(&seed, sizeof seed) == 0, "the system gives no random bytes");
  return seed;
}

class Execution {
 public:
  Execution(const Schedule& schedule, const Request& request, const RunOptions& options, Queue& queue,
            std::uint32_t* overrun)
      : request_(request), options_(options), addresses_(request), overrun_(overrun) {
    if (options.interrupt && !on_gpu(request.device->id())) interruption_.emplace(options.interrupt);
    addresses_.add_tables(queue);
    addresses_.add_workspaces(schedule, queue);
    if (std::ranges::none_of(request.plans, [](const BoundPlan& bound) { return bound.compiled->draws; }))
      return;
    seed_ = options.seed ? *options.seed : fresh_seed();
    if (options.seed || !queue.is_captured()) return;
    replays_ = request.device->count_replays(options.stream);
    queue.retain(replays_);
  }

  void run(const Phase& phase, Queue& queue) {
    const std::size_t bytes = phase.workspace_bytes();
    if (phase.lanes > 0)
      return queue.spread(count(phase.tiles), phase.lanes,
                          [&](int i, Queue& lane) { run(phase.tiles[i], bytes, lane); });
    for (const Tile& tile : phase.tiles) run(tile, bytes, queue);
  }

 private:
  void run(const Tile& tile, std::size_t workspace_bytes, Queue& queue) {
    const std::shared_ptr<void> workspace = workspace_bytes > 0 ? queue.allocate(workspace_bytes) : nullptr;
    // Taken out while in use, because a caller's `interrupt` may start another run.
    thread_local std::vector<Job> spare;
    std::vector<Job> jobs = std::move(spare);
    for (const Step& step : tile.steps) {
      if (const auto* launch = std::get_if<Launch>(&step)) {
        const std::span<Job> filled = addresses_.fill(jobs, *launch, workspace.get());
        for (Job& job : filled) {
          job.overrun = overrun_;
          job.prologue.seed = seed_;
          job.prologue.first_index += options_.first_index;
          job.prologue.replays = static_cast<const std::uint64_t*>(replays_.get());
          job.interruption = interruption_ ? &*interruption_ : nullptr;
        }
        queue.launch(executable_of(request_, *launch), filled);
      } else {
        copy(std::get<Copy>(step), workspace.get(), queue);
      }
    }
    if (jobs.size() <= max_spare_jobs) spare = std::move(jobs);
  }

  /// A copy that does not involve the run's device, or involves another GPU, goes by a queue that can make
  /// it.
  void copy(const Copy& copy, void* workspace, Queue& queue) const {
    const Device own = request_.device->id();
    const Device far = reaches(own, copy.from.device) ? copy.to.device : copy.from.device;
    const bool is_on_host = !on_gpu(copy.from.device) && !on_gpu(copy.to.device);
    if (reaches(own, far) || (!on_gpu(far) && !is_on_host)) return copy_on(queue, copy, workspace);
    const std::unique_ptr<Queue> other =
        open_device(far).queue(on_gpu(own) ? nullptr : options_.stream, options_.threads);
    queue.wait();
    copy_on(*other, copy, workspace);
    other->wait();
  }

  void copy_on(Queue& queue, const Copy& copy, void* workspace) const {
    const auto& [box, first_image, images] = copy.extent;
    const auto is_pageable = [](const Operand& operand) {
      return !on_gpu(operand.device) && !operand.is_pinned;
    };
    const Pageable pageable = is_pageable(copy.from) ? Pageable::source
                              : is_pageable(copy.to) ? Pageable::target
                                                     : Pageable::neither;
    for (int p = 0; p < copy.from.shape.format.planes(); ++p) {
      const PlaneLayout layout = layout_of(copy.from.shape.format, p);
      const std::ptrdiff_t left = layout.bytes_before(box.left);
      const int top = layout.rows_before(box.top);
      const device::Plane from = addresses_.at(copy.from.planes[p].at(first_image, top, left), workspace);
      const device::Plane to = addresses_.at(copy.to.planes[p].at(first_image, top, left), workspace);
      for_each_slab({from.data, to.data, from.pitch, to.pitch, layout.bytes_before(box.right) - left,
                     layout.rows_before(box.bottom) - top},
                    images, from.batch_stride, to.batch_stride,
                    [&](const Slab& slab) { queue.copy(slab, pageable); });
    }
  }

  const Request& request_;
  const RunOptions& options_;
  Addresses addresses_;
  std::uint32_t* overrun_;
  std::optional<Interruption> interruption_;
  std::uint64_t seed_ = 0;
  std::shared_ptr<void> replays_;
};

}  // namespace

Addresses::Addresses(const Request& request) : request_(request) {
  std::size_t tables = 0;
  for (const BoundPlan& bound : request.plans) tables = std::max(tables, bound.compiled->plan.tables.size());
  bases_.resize(Operands::base_of(count(request.views), 0) + tables * request.plans.size());
  for (int number = 0; const ConstView& view : request.views) {
    bases_[Operands::base_of(number, 0)] = view.data;
    for (int p = 1; view.format.is_yuv() && p < view.format.planes(); ++p)
      bases_[Operands::base_of(number, p)] = plane_of(view, p).data;
    ++number;
  }
}

void Addresses::add_tables(Queue& queue) {
  const int plans = count(request_.plans);
  std::vector<std::pair<const device::Executable*, std::vector<int>>> builds;  // With the plans of each.
  for (int i = 0; i < plans; ++i) {
    const auto& [compiled, values] = request_.plans[i];
    for (int index = 0; index < count(compiled->plan.tables); ++index) {
      if (const device::Executable* builder = builder_of(request_, i, index)) {
        const auto build = std::ranges::find(builds, builder, [](const auto& each) { return each.first; });
        (build != builds.end() ? *build : builds.emplace_back(builder, 0)).second.push_back(i);
        continue;
      }
      std::shared_ptr<void> table = compiled->tables.on(*request_.device, compiled->plan, index, values);
      bases_[request_.operands.base_of_table(index, i, plans)] = table.get();
      queue.retain(held_.emplace_back(std::move(table)));
    }
  }
  for (const auto& [builder, members] : builds) build_tables(*builder, members, queue);
}

void Addresses::build_tables(const device::Executable& builder, std::span<const int> plans, Queue& queue) {
  const CompiledPlan& compiled = *request_.plans[plans.front()].compiled;
  const auto index = static_cast<int>(
      std::ranges::find(compiled.builders, &builder, &std::unique_ptr<device::Executable>::get) -
      compiled.builders.begin());
  thread_local std::vector<Job> jobs;
  jobs.resize(std::max(jobs.size(), plans.size()));
  const auto bytes_of = [](const Job& job) { return job.outputs[0].pitch * job.target.height; };
  std::size_t bytes = 0;
  for (int i = 0; i < count(plans); ++i) {
    describe_table(compiled.plan.tables[index], request_.plans[plans[i]].values, jobs[i]);
    bytes += bytes_of(jobs[i]);
  }
  auto* next = static_cast<std::byte*>(held_.emplace_back(queue.allocate(bytes)).get());
  for (int i = 0; i < count(plans); ++i) {
    bases_[request_.operands.base_of_table(index, plans[i], count(request_.plans))] =
        jobs[i].outputs[0].data = next;
    next += bytes_of(jobs[i]);
  }
  queue.launch(builder, std::span(jobs).first(plans.size()));
  if (jobs.size() > max_spare_jobs) jobs = {};
}

void Addresses::add_workspaces(const Schedule& schedule, Queue& queue) {
  if (schedule.run_bytes > 0)
    bases_[run_workspace] = held_.emplace_back(queue.allocate(schedule.run_bytes)).get();
  if (schedule.host_bytes > 0)
    bases_[host_workspace] =
        held_.emplace_back(open_device(Device::cpu()).allocate(schedule.host_bytes)).get();
}

device::Plane Addresses::at(const Place& place, void* workspace) const {
  void* const base = place.base == tile_workspace ? workspace : const_cast<void*>(bases_[place.base]);
  return device::Plane{static_cast<std::byte*>(base), place.pitch, place.batch_stride}.moved(place.offset);
}

std::span<Job> Addresses::fill(std::vector<Job>& jobs, const Launch& launch, void* workspace) const {
  jobs.resize(std::max(jobs.size(), launch.parts.size()));
  auto place = launch.places.begin();
  const auto take = [&](std::vector<device::Plane>& planes, const std::vector<plan::Port>& ports) {
    planes.resize(ports.size());
    for (device::Plane& plane : planes) plane = at(*place++, workspace);
  };
  for (auto job = jobs.begin(); const Launch::Part& part : launch.parts) {
    const BoundPlan& bound = request_.plans[part.plan];
    const plan::Kernel& kernel = bound.compiled->plan.kernels[launch.kernel];
    take(job->inputs, kernel.inputs);
    for (auto plane = job->inputs.begin(); const plan::Port& port : kernel.inputs) {
      const auto [x, y] = origin_of(port, bound.values);
      *plane = plane->from(x, y, port);
      ++plane;
    }
    take(job->outputs, kernel.outputs);
    take(job->gathered, kernel.gathered);
    take(job->prologue.sources, kernel.sources);
    job->prologue.first_index = part.first_image;
    job->prologue.offsets = launch.offsets;
    job->prologue.given.clear();
    if (kernel.prologue) {
      for (const plan::Uniform& number : kernel.prologue->given)
        job->prologue.given.push_back(bound.values[number.slot_of(part.layer)]);
    }
    job->source = part.source;
    job->target = part.target;
    job->region = part.region;
    job->batch = launch.images;
    job->uniforms.resize(kernel.uniforms.size());
    std::ranges::transform(kernel.uniforms, job->uniforms.begin(), [&](const plan::Uniform& uniform) {
      return bits_of(uniform, bound.values, part.layer);
    });
    ++job;
  }
  return {jobs.data(), launch.parts.size()};
}

void execute(const Schedule& schedule, const Request& request, const RunOptions& options, bool waits) {
  const Device id = request.device->id();
  waits = waits || !on_gpu(id) ||
          std::ranges::any_of(request.views, [&](const ConstView& view) { return view.device != id; });
  report_earlier_overrun(id);
  // Otherwise its kernels would be compiled one after another.
  const CompiledPlan& first = *request.plans.front().compiled;
  if (on_gpu(id) && first.executables.size() > 1 && !first.has_run.test_and_set()) prepare(schedule, request);

  const std::unique_ptr<Queue> queue = request.device->queue(options.stream, options.threads);
  std::optional<OverrunWatch> watch;
  if (std::ranges::any_of(request.plans, [](const BoundPlan& bound) { return bound.compiled->may_overrun; }))
    watch.emplace(*request.device, *queue, options, waits);
  Execution execution(schedule, request, options, *queue, watch ? watch->word() : nullptr);
  for (const Phase& phase : schedule.phases) execution.run(phase, *queue);
  if (!waits) return;

  if (schedule.phases.back().lanes == 0) queue->wait();
  if (watch) watch->check();
  report_earlier_overrun(id);
}

void prepare(const Schedule& schedule, const Request& request) {
  const Addresses addresses(request);
  for (int i = 0; i < count(request.plans); ++i) {
    const auto& [compiled, values] = request.plans[i];
    for (int index = 0; index < count(compiled->plan.tables); ++index) {
      const device::Executable* const builder = builder_of(request, i, index);
      builder != nullptr ? builder->prepare({})
                         : void(compiled->tables.on(*request.device, compiled->plan, index, values));
    }
  }
  for (const Tile& tile : schedule.phases.back().tiles) {
    for_each_index(count(tile.steps), available_threads(), [&](int step) {
      std::vector<Job> jobs;
      if (const auto* launch = std::get_if<Launch>(&tile.steps[step]))
        executable_of(request, *launch).prepare(addresses.fill(jobs, *launch));
    });
  }
}

}  // namespace pf::runtime
