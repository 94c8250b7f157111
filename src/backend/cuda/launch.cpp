// Chooses launches. The figures behind these rules are in docs/architecture.md.
#include "backend/cuda/launch.hpp"

#include <algorithm>

#include "backend/cuda/sweep.hpp"
#include "base/arithmetic.hpp"

namespace pf::cuda {
namespace {

using backend::Plane;
using std::int64_t;

/// Whether `holds` for every port, given its plane and the bytes in one of its pixels.
bool all_ports(const plan::Kernel& kernel, const backend::Job& job, const auto& holds) {
  const auto test = [&](const Plane& plane, const plan::Port& port) {
    return holds(plane, port.pixel_bytes());
  };
  return std::ranges::equal(job.inputs, kernel.inputs, test) &&
         std::ranges::equal(job.outputs, kernel.outputs, test);
}

/// The target rows for each warp of a march. More rows waste less on the rows above and below them, and
/// fewer give more warps.
int march_rows(const plan::Kernel& kernel, const plan::Filter& filter, const Launch& launch,
               const Resources& resources, const Work& work, const Specs& gpu) {
  if (sweep.rows) return sweep.rows;
  const int64_t bands = launch.grid_x * work.job.batch;
  const int64_t slots = int64_t{gpu.multiprocessors} * resident_warps(launch, resources, gpu);
  (void)kernel, (void)filter;
  return static_cast<int>(std::clamp<int64_t>(ceil_div(bands * work.job.target.height, slots), 2, 16));
}

}  // namespace

Work arrange(const plan::Kernel& kernel, const backend::Job& job) {
  Work work{job, job.source.width};
  int& height = work.job.source.height;
  const auto joins = [&](std::ptrdiff_t Plane::* stride) {
    return all_ports(kernel, job,
                     [&](const Plane& plane, int bytes) { return plane.*stride == work.width * bytes; });
  };
  if (!kernel.filter && !uses_position(kernel.head)) {
    if (joins(&Plane::pitch)) work.width *= std::exchange(height, 1);
    if (height == 1 && joins(&Plane::batch_stride)) work.width *= std::exchange(work.job.batch, 1);
    work.job.target.height = height;
  }
  for (auto* planes : {&work.job.inputs, &work.job.outputs}) {
    for (Plane& plane : *planes) {
      if (height == 1) plane.pitch = 0;
      if (work.job.batch == 1) plane.batch_stride = 0;
    }
  }
  return work;
}

int choose_form(std::span<const Form> forms, const Work& work, const Specs& gpu) {
  const int64_t pixels = work.width * work.job.source.height * work.job.batch;
  return pixels <= int64_t{2} * gpu.multiprocessors * gpu.resident_threads ? count(forms) - 1 : 0;
}

Launch choose_launch(const plan::Kernel& kernel, const Form& form, const Resources& resources,
                     const Work& work, const Specs& gpu) {
  const int warps = sweep.warps ? sweep.warps : form.skeleton == Skeleton::march ? 4 : 8;
  const auto [width, height] = work.job.target;
  Launch launch{.block_y = warps, .grid_z = work.job.batch, .shared_bytes = warps * form.stage_bytes};
  if (!kernel.filter) {
    // Warps lie one above the other, unless the image has too few rows for that.
    while (launch.block_y / 2 >= height || (launch.block_y > 1 && launch.block_x < 32 * sweep.across)) {
      launch.block_y /= 2;
      launch.block_x *= 2;
    }
    launch.grid_x = ceil_div(work.width, int64_t{launch.block_x} * form.pixels * form.depth);
  } else if (form.skeleton == Skeleton::march) {
    launch.grid_x = ceil_div(width, form.lanes * form.pixels / kernel.filter->x.step);
    launch.rows = march_rows(kernel, *kernel.filter, launch, resources, work, gpu);
  } else {
    launch.grid_x = ceil_div(width, warp_size);
  }
  launch.grid_y = ceil_div(height, launch.block_y * launch.rows);
  return launch;
}

int resident_warps(const Launch& launch, const Resources& resources, const Specs& gpu) {
  // Each of four schedulers hands out its own registers, in eights. The driver adds 1 KiB to each block.
  constexpr int schedulers = 4;
  const int warps = launch.block_x * launch.block_y / warp_size;
  const int warp_registers = round_up(std::max(resources.registers, 1), 8) * warp_size;
  const int blocks = std::min({gpu.resident_blocks, gpu.resident_threads / warp_size / warps,
                               gpu.registers / schedulers / warp_registers * schedulers / warps,
                               gpu.shared_bytes / round_up(launch.shared_bytes + 1024, 128)});
  return blocks * warps;
}

}  // namespace pf::cuda
