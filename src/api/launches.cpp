// Groups a run's parts by plan, and finds the memory behind each port.
#include "api/launches.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/views.hpp"

namespace pf::api {
namespace {

using backend::Plane;
using plan::Buffer;

/// Rows of temporaries are aligned for the widest loads.
constexpr int row_alignment = 64;
/// More than any memory, and far from overflowing.
constexpr double max_temporary_bytes = 0x1p56;

/// As numbers, because a dry run's null is offset too.
std::byte* offset(void* data, std::ptrdiff_t bytes) {
  return std::bit_cast<std::byte*>(reinterpret_cast<std::intptr_t>(data) + bytes);
}

std::vector<std::uint32_t> uniforms_of(const plan::Kernel& kernel, const Bound& bound) {
  std::vector<std::uint32_t> bits(kernel.uniforms.size());
  std::ranges::transform(kernel.uniforms, bits.begin(), [&](const plan::Uniform& uniform) {
    const double value = bound.values[uniform.slot];
    return uniform.kind == ir::Kind::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                         : std::bit_cast<std::uint32_t>(static_cast<std::int32_t>(value));
  });
  return bits;
}

/// The parts that share a plan.
struct Group {
  std::vector<int> parts;
  std::vector<const Bound*> bounds;
};

std::vector<Group> group_by_plan(std::span<const Bound> bounds) {
  std::vector<Group> groups;
  for (int part = 0; part < count(bounds); ++part) {
    auto group = std::ranges::find(groups, bounds[part].compiled.get(),
                                   [](const Group& g) { return g.bounds.front()->compiled.get(); });
    if (group == groups.end()) group = groups.emplace(group);
    group->parts.push_back(part);
    group->bounds.push_back(&bounds[part]);
  }
  return groups;
}

/// One buffer of the plan for every member of a group, in one allocation.
struct Temporary {
  struct Share {
    std::ptrdiff_t start, pitch, plane_stride, batch_stride;
  };

  std::shared_ptr<void> memory;
  std::vector<Share> shares;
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

  void operator()(std::string_view copy_of) {
    const plan::Plan& plan = compiled_.plan;
    std::vector<backend::Job> jobs(group_.parts.size());
    for (int k = 0; k < count(plan.kernels); ++k) {
      for (int member = 0; member < count(jobs); ++member) jobs[member] = job_of(plan.kernels[k], member);
      launcher_.visit({compiled_, k, jobs, group_.bounds, inputs_.image_by_image, copy_of});
      for (const auto* ports : {&plan.kernels[k].inputs, &plan.kernels[k].gathered}) {
        for (const plan::Port& port : *ports) {
          const Buffer& read = plan.buffers[port.buffer];
          if (read.role == Buffer::Role::temporary && read.last_reader == k) temporaries_[port.buffer] = {};
        }
      }
    }
  }

 private:
  backend::Job job_of(const plan::Kernel& kernel, int member) {
    const Bound& bound = *group_.bounds[member];
    const auto planes = [&](const std::vector<plan::Port>& ports) {
      std::vector<Plane> all(ports.size());
      std::ranges::transform(ports, all.begin(), [&](const plan::Port& port) { return plane(port, member); });
      return all;
    };
    const Buffer& result = compiled_.plan.buffers[kernel.outputs.front().buffer];
    return {.inputs = planes(kernel.inputs),
            .outputs = planes(kernel.outputs),
            .gathered = planes(kernel.gathered),
            .source = bound.size(kernel.width_slot, kernel.height_slot),
            .target = bound.size(result.width_slot, result.height_slot),
            .batch = batch_,
            .uniforms = uniforms_of(kernel, bound),
            .stream = launcher_.options.stream,
            .threads = launcher_.options.threads};
  }

  Plane plane(const plan::Port& port, int member) {
    const Buffer& buffer = compiled_.plan.buffers[port.buffer];
    const int part = group_.parts[member];
    switch (buffer.role) {
      case Buffer::Role::input: return plane_in(inputs_.view(buffer.index, part), buffer, port.plane, part);
      case Buffer::Role::output: return plane_in(outputs_[buffer.index], buffer, port.plane, part);
      case Buffer::Role::table: return table(buffer, *group_.bounds[member]);
      case Buffer::Role::temporary: break;
    }
    Temporary& temporary = temporaries_[port.buffer];
    if (temporary.shares.empty()) temporary = allocate(buffer);
    const Temporary::Share& share = temporary.shares[member];
    return {offset(temporary.memory.get(), share.start + port.plane * share.plane_stride), share.pitch,
            share.batch_stride};
  }

  /// A view of one image serves every image of a batch.
  [[nodiscard]] Plane plane_in(const ConstView& view, const Buffer& buffer, int index, int part) const {
    const PlaneRows rows = plane_of(view, buffer.first_plane + index);
    const std::ptrdiff_t step = view.batch > 1 ? rows.batch_stride : 0;
    return {offset(rows.data, part * step + buffer.first_row * rows.pitch), rows.pitch * buffer.row_step,
            batch_ > 1 ? step : rows.batch_stride};
  }

  /// Preparing builds it too, because a run that is being captured cannot upload one.
  Plane table(const Buffer& buffer, const Bound& bound) {
    const std::ptrdiff_t width = bound.size(buffer.width_slot, buffer.height_slot).width;
    const std::ptrdiff_t pitch = width * buffer.storage.samples * buffer.storage.sample_bytes;
    if (launcher_.purpose == Purpose::inspect) return {nullptr, pitch};
    std::shared_ptr<void> memory =
        compiled_.tables.get(compiled_.plan, buffer.index, bound.values, launcher_.backend);
    if (launcher_.purpose == Purpose::prepare) return {nullptr, pitch};
    if (tables_.empty() || tables_.back() != memory) {
      launcher_.backend.retain(memory, launcher_.options.stream);
      tables_.push_back(std::move(memory));
    }
    return {static_cast<std::byte*>(tables_.back().get()), pitch};
  }

  [[nodiscard]] Temporary allocate(const Buffer& buffer) const {
    const auto [sample_bytes, samples, planar] = buffer.storage;
    const int planes = planar ? samples : 1;
    Temporary temporary;
    temporary.shares.reserve(group_.bounds.size());
    std::ptrdiff_t bytes = 0;
    for (const Bound* bound : group_.bounds) {
      const auto [width, height] = bound->size(buffer.width_slot, buffer.height_slot);
      const auto pitch = round_up(std::ptrdiff_t{width} * sample_bytes * (samples / planes), row_alignment);
      if (static_cast<double>(bytes) + static_cast<double>(pitch) * height * planes * batch_ >
          max_temporary_bytes) {
        fail(Error::Kind::memory, "a temporary of {}x{} pixels is larger than any memory", width, height);
      }
      temporary.shares.push_back({bytes, pitch, pitch * height, pitch * height * planes});
      bytes += temporary.shares.back().batch_stride * batch_;
    }
    temporary.memory = launcher_.scratch(bytes);
    return temporary;
  }

  const Launcher& launcher_;
  const Group& group_;
  const Inputs& inputs_;
  std::span<const View> outputs_;
  const Compiled& compiled_;
  int batch_;                                  // Of each job.
  std::vector<Temporary> temporaries_;         // By buffer.
  std::vector<std::shared_ptr<void>> tables_;  // Held here, as the memo may drop them before they are read.
};

}  // namespace

void Launcher::launch(std::span<const Bound> bounds, const Inputs& inputs, std::span<const View> outputs,
                      std::string_view copy_of) const {
  for (const Group& group : group_by_plan(bounds)) GroupRun(*this, group, inputs, outputs)(copy_of);
}

}  // namespace pf::api
