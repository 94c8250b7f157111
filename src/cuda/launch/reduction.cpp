// To its kernel, the memory in which blocks meet is a second output, with a row for each tile.
#include "cuda/launch/reduction.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "cuda/codegen/block_configs.hpp"
#include "cuda/launch/executable.hpp"

namespace pf::cuda {
namespace {

using device::Job;

/// The blocks for each tile of a job that is one of so many. With more than fill the GPU, or with less work
/// for each, joining them takes longer than they save.
int blocks_for(const plan::Reduction& reduction, std::int64_t pixels, int batch, int jobs, const Specs& gpu) {
  constexpr int least_pixels = 16 * reduction_threads, resident_blocks = 2;
  const std::int64_t tiles = std::int64_t{reduction.tiles()} * batch * jobs;
  const std::int64_t most = std::min(std::int64_t{resident_blocks} * gpu.multiprocessors / tiles,
                                     pixels / reduction.tiles() / least_pixels);
  return static_cast<int>(std::max<std::int64_t>(most, 1));
}

plan::Kernel with_scratch(plan::Kernel kernel) {
  kernel.outputs.push_back(kernel.outputs.front());
  return kernel;
}

class Reduction final : public device::Executable {
 public:
  Reduction(const plan::Kernel& kernel, const Gpu* gpu)
      : reduction_(kernel.reduction.value()),
        is_private_(has_private_totals(kernel)),
        tile_bytes_(
            round_up<std::ptrdiff_t>(4 * (std::ssize(kernel.head.outputs) * reduction_.words + 1), 16)),
        body_(with_scratch(kernel), gpu),
        gpu_(gpu) {}

  void run(const Job& job) const override { run_list({&job, 1}); }

  void run_list(std::span<const Job> jobs) const override {
    const Gpu::Scope scope(*gpu_);
    // The jobs of a list may have to be launched one by one, and then each gets more blocks.
    const int together = body_.takes_lists() ? count(jobs) : 1;
    const auto is_alone = [&](const Job& job) {
      return blocks_for(reduction_, std::int64_t{job.source.width} * job.source.height, job.batch, together,
                        gpu_->specs()) == 1;
    };
    std::shared_ptr<void> scratch;
    if (!is_private_ || !std::ranges::all_of(jobs, is_alone)) {
      const std::size_t bytes = jobs.size() * jobs.front().batch * reduction_.tiles() * tile_bytes_;
      scratch = gpu_->allocate_on(jobs.front().stream, bytes);
      check(driver().fill(address_of(scratch.get()), 0, bytes, jobs.front().stream),
            "clearing a reduction's totals");
    }
    body_.run_list(with_scratch_at(scratch.get(), jobs));
  }

  void prepare(std::span<const Job> jobs) const override { body_.prepare(with_scratch_at(nullptr, jobs)); }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return body_.describe(with_scratch_at(nullptr, {&job, 1}).front());
  }

  [[nodiscard]] std::string source(const Job& job) const override {
    return body_.source(with_scratch_at(nullptr, {&job, 1}).front());
  }

  [[nodiscard]] std::vector<std::string> modules(const Job* job, bool for_lists_too) const override {
    return body_.modules(job != nullptr ? with_scratch_at(nullptr, {job, 1}).data() : nullptr, for_lists_too);
  }

 private:
  [[nodiscard]] std::vector<Job> with_scratch_at(void* scratch, std::span<const Job> given) const {
    std::vector jobs(given.begin(), given.end());
    device::Plane plane{static_cast<std::byte*>(scratch), tile_bytes_, tile_bytes_ * reduction_.tiles()};
    for (Job& job : jobs)
      job.outputs.push_back(std::exchange(plane, plane.moved(job.batch * plane.batch_stride)));
    return jobs;
  }

  plan::Reduction reduction_;
  bool is_private_;
  std::ptrdiff_t tile_bytes_;
  cuda::Executable body_;
  const Gpu* gpu_;
};

}  // namespace

void shape_reduction(Launch& launch, const plan::Kernel& kernel, const Work& work, const Specs& gpu) {
  const plan::Reduction& reduction = kernel.reduction.value();
  const int height = work.job.source.height;
  launch.grid_x = launch.frame.whole_shares =
      blocks_for(reduction, work.width * height, work.job.batch, work.list_size, gpu);
  launch.grid_y = reduction.tiles();
  launch.frame.width = static_cast<int>(work.width / reduction.tiles_across);
  launch.frame.height = height / reduction.tiles_down;
  launch.frame.columns = reduction.tiles_across;
}

std::unique_ptr<device::Executable> load_reduction(const plan::Kernel& kernel, const Gpu* gpu) {
  return std::make_unique<Reduction>(kernel, gpu);
}

}  // namespace pf::cuda
