// Groups a run's parts by plan, and finds the memory behind each port.
#include "runtime/launches.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/views.hpp"

namespace pf::api {
namespace {

using device::Job;
using device::Plane;
using plan::Buffer;

/// Rows of temporaries are aligned for the widest loads.
constexpr int row_alignment = 64;
/// More than any memory, and far from overflowing.
constexpr double max_temporary_bytes = 0x1p56;

/// A thread keeps up to this many jobs from run to run, as allocating their vectors is much of a list's cost.
constexpr std::size_t max_spare_jobs = 4096;

void set_uniforms(std::vector<std::uint32_t>& bits, const plan::Kernel& kernel, const BoundPlan& bound) {
  bits.resize(kernel.uniforms.size());
  std::ranges::transform(kernel.uniforms, bits.begin(),
                         [&](const plan::Uniform& uniform) { return bits_of(uniform, bound.values); });
}

/// Nothing if the kernel makes all of its target.
std::optional<device::Box> region_of(const BoundPlan& bound, int kernel, device::Size target) {
  if (bound.footprint.kernels.empty()) return std::nullopt;
  const device::Box& box = bound.footprint.kernels[kernel].target;
  if (box == device::Box{0, 0, target.width, target.height}) return std::nullopt;
  return box;
}

/// A view of one image serves every image of a batch.
Plane plane_in(const ConstView& view, const Buffer& buffer, const plan::Port& port) {
  const PlaneRows rows = plane_of(view, buffer.first_plane + port.plane);
  return {offset(rows.data, buffer.first_row * rows.pitch), rows.pitch * buffer.row_step,
          view.batch > 1 ? rows.batch_stride : 0};
}

/// The parts that share a plan.
struct Group {
  std::span<const int> parts;
  std::span<const BoundPlan* const> bounds;
};

void for_each_group(std::span<const BoundPlan> bounds, const auto& visit) {
  if (bounds.size() == 1) return visit(Group{std::array{0}, std::array{bounds.data()}});
  std::vector<std::pair<std::vector<int>, std::vector<const BoundPlan*>>> groups;
  for (int part = 0; part < count(bounds); ++part) {
    auto group = std::ranges::find(groups, bounds[part].compiled.get(),
                                   [](const auto& g) { return g.second.front()->compiled.get(); });
    if (group == groups.end()) group = groups.emplace(group);
    group->first.push_back(part);
    group->second.push_back(&bounds[part]);
  }
  for (const auto& [parts, members] : groups) visit(Group{parts, members});
}

/// What a part has of a temporary: under a region, only the box that is read.
struct Rows {
  int top, height, planes;
  std::ptrdiff_t pitch;
  std::ptrdiff_t left;    ///< The bytes that are missing from the start of each row.
  std::ptrdiff_t margin;  ///< At either end, for a filter to load any column of these rows, and ignore it.

  [[nodiscard]] double bytes(int batch) const {
    return static_cast<double>(pitch) * height * planes * batch + 2.0 * margin;
  }
};

Rows rows_of(const BoundPlan& bound, int index) {
  const Buffer& buffer = bound.compiled->plan.buffers[index];
  const auto [sample_bytes, samples, planar] = buffer.storage;
  const auto [width, height] = bound.size(buffer.width_slot, buffer.height_slot);
  const plan::Box box =
      bound.footprint.buffers.empty() ? plan::Box{0, 0, width, height} : bound.footprint.buffers[index];
  const int planes = planar ? samples : 1;
  const std::ptrdiff_t pixel = std::ptrdiff_t{sample_bytes} * (samples / planes);
  const std::ptrdiff_t whole = round_up(width * pixel, row_alignment);
  const std::ptrdiff_t left = box.left * pixel / row_alignment * row_alignment;
  const std::ptrdiff_t pitch = round_up(box.right * pixel, row_alignment) - left;
  if ((whole - pitch) * box.height() <= 2 * whole) return {box.top, box.height(), planes, whole, 0, 0};
  return {box.top, box.height(), planes, pitch, left, whole};
}

/// One buffer of the plan for every member of a group, in one allocation.
struct Temporary {
  struct Share {
    std::ptrdiff_t start, pitch, plane_stride, batch_stride;
  };

  std::shared_ptr<void> memory;
  std::vector<Share> shares;

  [[nodiscard]] Plane plane(int member, int index) const {
    const Share& share = shares[member];
    return {offset(memory.get(), share.start + index * share.plane_stride), share.pitch, share.batch_stride};
  }
};

class GroupRun {
 public:
  GroupRun(const Launcher& launcher, const Group& group, const Inputs& inputs, std::span<const View> outputs)
      : launcher_(launcher),
        group_(group),
        inputs_(inputs),
        outputs_(outputs),
        compiled_(*group.bounds.front()->compiled),
        batch_(inputs.image_by_image ? 1 : inputs.batch),
        temporaries_(compiled_.plan.kernels.size() > 1 ? compiled_.plan.buffers.size() : 0) {}

  void operator()(std::vector<Job>& jobs, std::string_view copy_of) {
    const plan::Plan& plan = compiled_.plan;
    jobs.resize(std::max(jobs.size(), group_.parts.size()));
    const std::span<Job> used(jobs.data(), group_.parts.size());
    for (int k = 0; k < count(plan.kernels); ++k) {
      const std::vector<plan::Footprint::Work>& needed = group_.bounds.front()->footprint.kernels;
      if (!needed.empty() && needed[k].target.empty()) continue;
      fill(used, k);
      launcher_.visit({compiled_, k, used, group_.bounds, inputs_.image_by_image, copy_of});
      for (const auto* ports : {&plan.kernels[k].inputs, &plan.kernels[k].gathered}) {
        for (const plan::Port& port : *ports) {
          const Buffer& read = plan.buffers[port.buffer];
          if (read.role == Buffer::Role::temporary && read.last_reader == k) temporaries_[port.buffer] = {};
        }
      }
    }
  }

 private:
  void fill(std::span<Job> jobs, int index) {
    const plan::Kernel& kernel = compiled_.plan.kernels[index];
    const Buffer& result = compiled_.plan.buffers[kernel.outputs.front().buffer];
    for (int member = 0; member < count(jobs); ++member) {
      const BoundPlan& bound = *group_.bounds[member];
      Job& job = jobs[member];
      job.source = bound.size(kernel.width_slot, kernel.height_slot);
      job.target = bound.size(result.width_slot, result.height_slot);
      job.region = region_of(bound, index, job.target);
      job.batch = batch_;
      job.stream = launcher_.stream;
      job.threads = launcher_.threads;
      job.overrun = launcher_.overrun;
      job.interruption = launcher_.interruption;
      set_uniforms(job.uniforms, kernel, bound);
      for (const auto planes : {&Job::inputs, &Job::outputs, &Job::gathered}) (job.*planes).clear();
    }
    for (const plan::Port& port : kernel.inputs) add_port(jobs, &Job::inputs, port);
    for (const plan::Port& port : kernel.outputs) add_port(jobs, &Job::outputs, port);
    for (const plan::Port& port : kernel.gathered) add_port(jobs, &Job::gathered, port);
  }

  void add_port(std::span<Job> jobs, std::vector<Plane> Job::* planes, const plan::Port& port) {
    const Buffer& buffer = compiled_.plan.buffers[port.buffer];
    const auto add_each = [&](const auto& plane_for) {
      for (int member = 0; member < count(jobs); ++member)
        (jobs[member].*planes).push_back(plane_for(member));
    };
    if (buffer.role == Buffer::Role::table) {
      add_each([&](int member) { return table(buffer, *group_.bounds[member]); });
    } else if (buffer.role == Buffer::Role::temporary) {
      Temporary& temporary = temporaries_[port.buffer];
      if (temporary.shares.empty()) temporary = allocate(port.buffer);
      add_each([&](int member) { return temporary.plane(member, port.plane); });
    } else if (buffer.role == Buffer::Role::input && buffer.index == 0 && inputs_.main.size() > 1) {
      add_each([&](int member) { return plane_in(inputs_.main[group_.parts[member]], buffer, port); });
    } else {
      const Plane first = plane_in(buffer.role == Buffer::Role::input ? inputs_.view(buffer.index, 0)
                                                                      : ConstView(outputs_[buffer.index]),
                                   buffer, port);
      add_each([&](int member) {
        return Plane{offset(first.data, group_.parts[member] * first.batch_stride), first.pitch,
                     first.batch_stride};
      });
    }
  }

  /// Preparing builds it too, because a run that is being captured cannot upload one.
  Plane table(const Buffer& buffer, const BoundPlan& bound) {
    const std::ptrdiff_t width = bound.size(buffer.width_slot, buffer.height_slot).width;
    const std::ptrdiff_t pitch = width * buffer.storage.samples * buffer.storage.sample_bytes;
    if (launcher_.purpose == Purpose::inspect) return {nullptr, pitch};
    std::shared_ptr<void> memory =
        compiled_.tables.get(compiled_.plan, buffer.index, bound.values, launcher_.backend);
    if (launcher_.purpose == Purpose::prepare) return {nullptr, pitch};
    if (tables_.empty() || tables_.back() != memory) {
      launcher_.backend.retain(memory, launcher_.stream);
      tables_.push_back(launcher_.keep(std::move(memory)));
    }
    return {static_cast<std::byte*>(tables_.back().get()), pitch};
  }

  [[nodiscard]] Temporary allocate(int index) const {
    Temporary temporary;
    temporary.shares.reserve(group_.bounds.size());
    std::ptrdiff_t bytes = 0;
    for (const BoundPlan* bound : group_.bounds) {
      const Rows rows = rows_of(*bound, index);
      const auto [top, height, planes, pitch, left, margin] = rows;
      if (static_cast<double>(bytes) + rows.bytes(batch_) > max_temporary_bytes) {
        const Buffer& buffer = compiled_.plan.buffers[index];
        fail(Error::Kind::memory, "a temporary of {}x{} pixels is larger than any memory",
             bound->size(buffer.width_slot, buffer.height_slot).width, height);
      }
      temporary.shares.push_back(
          {bytes + margin - top * pitch - left, pitch, pitch * height, pitch * height * planes});
      bytes += temporary.shares.back().batch_stride * batch_ + 2 * margin;
    }
    temporary.memory = launcher_.scratch(bytes);
    return temporary;
  }

  const Launcher& launcher_;
  const Group& group_;
  const Inputs& inputs_;
  std::span<const View> outputs_;
  const CompiledPlan& compiled_;
  int batch_;                                  // Of each job.
  std::vector<Temporary> temporaries_;         // By buffer.
  std::vector<std::shared_ptr<void>> tables_;  // Held here, as the memo may drop them before they are read.
};

}  // namespace

void run_launch(const Launch& launch) {
  launch.is_list ? launch.executable().run_list(launch.jobs) : launch.executable().run(launch.jobs[0]);
}

std::size_t temporary_bytes(const Run& run) {
  double bytes = 0;
  for (const BoundPlan& bound : run.bounds) {
    const std::vector<Buffer>& buffers = bound.compiled->plan.buffers;
    for (int b = 0; b < count(buffers); ++b) {
      if (buffers[b].role == Buffer::Role::temporary)
        bytes += rows_of(bound, b).bytes(run.inputs.batch / run.inputs.parts());
    }
  }
  return static_cast<std::size_t>(std::min(bytes, max_temporary_bytes));
}

void Launcher::launch(std::span<const BoundPlan> bounds, const Inputs& inputs, std::span<const View> outputs,
                      std::string_view copy_of) const {
  // Taken out while in use, because a thread that waits for a CPU kernel may start another run.
  thread_local std::vector<Job> spare;
  std::vector<Job> jobs = std::exchange(spare, {});
  for_each_group(bounds, [&](const Group& group) { GroupRun(*this, group, inputs, outputs)(jobs, copy_of); });
  if (jobs.size() <= max_spare_jobs) spare = std::move(jobs);
}

}  // namespace pf::api
