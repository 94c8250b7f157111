// Counts each byte that a kernel needs once, as if caches were perfect.
#include "measure/traffic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/arithmetic.hpp"

namespace pf::measure {
namespace {

using Role = plan::Buffer::Role;

std::uint64_t pixels(device::Size size) { return std::uint64_t{1} * size.width * size.height; }

std::uint64_t pixels(const plan::Box& box) { return pixels(device::Size{box.width(), box.height()}); }

/// What a launch covers of one of its parts.
plan::Footprint::Work work_of(const ScheduledLaunch& launch, int part) {
  const device::Job& job = launch.jobs[part];
  if (const plan::Footprint* footprint = launch.tile.footprint_of(launch.launch.parts[part].plan))
    return footprint->kernels[launch.launch.kernel];
  return {{0, 0, job.source.width, job.source.height}, job.box()};
}

std::uint64_t bytes_through(const std::vector<plan::Port>& ports, const plan::Box& box, int batch) {
  std::uint64_t pixel = 0;
  for (const plan::Port& port : ports) {
    const auto is_same = [&](const plan::Port& other) {
      return other.buffer == port.buffer && other.plane == port.plane;
    };
    if (!port.origin || &*std::ranges::find_if(ports, is_same) == &port) pixel += port.pixel_bytes();
  }
  return pixel * pixels(box) * batch;
}

/// How many loads the program has from `samples` samples that are numbered from `first`.
std::uint64_t loads(const ir::Program& program, int first, int samples) {
  return std::ranges::count_if(program.code, [&](const ir::Instruction& instruction) {
    const auto sample = static_cast<int>(instruction.imm);
    return instruction.op == ir::Op::load && sample >= first && sample < first + samples;
  });
}

/// A gathered port counts as what its loads can reach, but as no more than its whole plane, once.
std::uint64_t gathered_bytes(const ScheduledLaunch& launch, int part, const plan::Footprint::Work& work) {
  const plan::Kernel& kernel = launch.kernel();
  const int batch = launch.launch.images;
  const runtime::BoundPlan& bound = launch.request.plans[launch.launch.parts[part].plan];
  const plan::Footprint* const footprint = launch.tile.footprint_of(launch.launch.parts[part].plan);
  std::uint64_t bytes = 0;
  int first = 0;
  for (const plan::Port& port : kernel.gathered) {
    const plan::Buffer& buffer = bound.compiled->plan.buffers[port.buffer];
    const bool is_table = buffer.role == Role::table;
    const std::uint64_t plane = is_table || footprint == nullptr
                                    ? pixels(bound.size(buffer.width_slot, buffer.height_slot))
                                    : pixels(footprint->buffers[port.buffer]);
    const std::uint64_t whole = plane * port.samples * (is_table ? 1 : batch);
    const std::uint64_t loaded = batch * (loads(kernel.head, first, port.samples) * pixels(work.source) +
                                          loads(kernel.tail, first, port.samples) * pixels(work.target));
    const bool counted = std::ranges::any_of(kernel.inputs, [&](const plan::Port& input) {
      return input.buffer == port.buffer && input.plane == port.plane;
    });
    // Without a load in the head or the tail, it holds the taps of a window.
    if (!counted) bytes += port.sample_bytes * (loaded == 0 ? whole : std::min(whole, loaded));
    first += port.samples;
  }
  return bytes;
}

}  // namespace

Traffic traffic_of(const ScheduledLaunch& launch) {
  const plan::Kernel& kernel = launch.kernel();
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  for (int i = 0; i < count(launch.jobs); ++i) {
    const plan::Footprint::Work work = work_of(launch, i);
    const int batch = launch.jobs[i].batch;
    if (kernel.relayout != plan::Relayout::none) {
      written = read += bytes_through({kernel.interleaved()}, work.target, batch);
      continue;
    }
    read += bytes_through(kernel.inputs, work.source, batch) + gathered_bytes(launch, i, work);
    written += bytes_through(kernel.outputs, work.target, batch);
  }
  return {read, written};
}

std::string route_of(const ScheduledLaunch& launch) {
  const auto names_of = [&](const std::vector<plan::Port>& ports, const std::vector<plan::Port>& more) {
    std::vector<std::string> names;
    for (const auto* list : {&ports, &more}) {
      for (const plan::Port& port : *list) {
        const plan::Buffer& buffer = launch.plan().plan.buffers[port.buffer];
        const std::string name = buffer.role == Role::input    ? launch.plan().input_name(buffer.index)
                                 : buffer.role == Role::output ? launch.plan().output_name(buffer.index)
                                                               : plan::name(buffer);
        if (std::ranges::count(names, name) == 0) names.push_back(name);
      }
    }
    return names.empty() ? "nothing" : fmt::format("{}", fmt::join(names, ", "));
  };
  const plan::Kernel& kernel = launch.kernel();
  std::vector<plan::Port> further = kernel.gathered;
  further.insert(further.end(), kernel.sources.begin(), kernel.sources.end());
  return fmt::format("{} -> {}", names_of(kernel.inputs, further), names_of(kernel.outputs, {}));
}

double instructions_of(const ScheduledLaunch& launch) {
  const plan::Kernel& kernel = launch.kernel();
  const double head =
      kernel.relayout != plan::Relayout::none ? 8 * kernel.interleaved().samples : cost(kernel.head);
  const double tail = cost(kernel.tail);
  double instructions = 0;
  for (int i = 0; i < count(launch.jobs); ++i) {
    const auto [source, target] = work_of(launch, i);
    const auto taps = [&](const plan::Taps& axis) -> double {
      return axis.window ? launch.jobs[i].uniforms[axis.window->reach] : axis.count;
    };
    double image = head * source.width() * source.height();
    if (const auto& filter = kernel.filter) {
      const double products = taps(filter->y) * source.width() + taps(filter->x) * target.width();
      const double sums = filter->is_stencil ? 0 : products / (filter->rounding ? 2 : 1);
      image += (sums * filter->channels + tail * target.width()) * target.height();
    }
    instructions += image * launch.jobs[i].batch;
  }
  return instructions;
}

}  // namespace pf::measure
