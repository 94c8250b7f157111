// Launches kernels/relayout.cuh.
#include "cuda/launch/relayout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/arithmetic.hpp"
#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/skeletons.hpp"
#include "cuda/driver/modules.hpp"
#include "device/relayout.hpp"

namespace pf::cuda {
namespace {

using device::Job;

constexpr std::string_view relayout_cuh =
#include "relayout.cuh.inc"
    ;

class Relayout final : public device::Executable {
 public:
  Relayout(plan::Kernel kernel, const Gpu* gpu) : kernel_(std::move(kernel)), gpu_(gpu) {}

  void run(const Job& job) const override {
    const Gpu::Scope scope(*gpu_);
    const Function& function = loaded(job);
    const int channels = kernel_.interleaved().samples;
    const int groups = ceil_div(channels, max_group);
    Arguments arguments{{kernel_, job}, job.box().width(), job.box().height(),
                        job.batch,      channels,          ceil_div(channels, groups)};
    void* argument = &arguments;
    function.module->keep_if_captured(job.stream);
    check(driver().launch(function.handle,
                          ceil_div(arguments.width, run_pixels) * ceil_div(channels, arguments.group),
                          std::min(arguments.height, max_grid_side), std::min(job.batch, max_grid_side),
                          threads, 1, 1, 0, job.stream, &argument, nullptr),
          "launching a kernel");
  }

  void prepare(std::span<const Job> jobs) const override {
    const Gpu::Scope scope(*gpu_);
    for (const Job& job : jobs) loaded(job);
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& /*job*/) const override {
    return {fmt::format("launch: {} pixels and up to {} channels a block, through shared memory", run_pixels,
                        max_group)};
  }

  [[nodiscard]] std::string source(const Job& job) const override { return source_for(is_aligned(job)); }
  [[nodiscard]] std::vector<std::string> modules(const Job* /*job*/, bool /*for_lists_too*/) const override {
    return {source_for(true), source_for(false)};
  }

 private:
  [[nodiscard]] std::string source_for(bool is_aligned) const {
    const int bytes = kernel_.interleaved().sample_bytes;
    return fmt::format(
        "constexpr bool whole_warps = true;\n\n{}\nconstexpr bool to_planes = {};\n"
        "constexpr int sample_bytes = {}, alignment = {}, threads = {}, run = {}, max_group = {};\n\n{}",
        files_for({}).front(), kernel_.relayout == plan::Relayout::to_planes, bytes, is_aligned ? bytes : 1,
        threads, run_pixels, max_group, relayout_cuh);
  }

  static constexpr int threads = 256, run_pixels = 128, max_group = 32;

  struct Arguments {
    device::RelayoutJob sides;
    int width, height, images;
    int channels, group;
  };

  /// The planes are a temporary, and always are.
  [[nodiscard]] bool is_aligned(const Job& job) const {
    const auto [data, pitch, batch_stride] = device::RelayoutJob(kernel_, job).pixels;
    return (std::bit_cast<std::intptr_t>(data) | pitch | batch_stride) % kernel_.interleaved().sample_bytes ==
           0;
  }

  const Function& loaded(const Job& job) const {
    const std::lock_guard lock(mutex_);
    Function& function = functions_.at(is_aligned(job) ? 1 : 0);
    if (function.handle == nullptr) function = load_function(*gpu_, source(job), "pixfuse_relayout");
    return function;
  }

  plan::Kernel kernel_;
  const Gpu* gpu_;
  mutable std::mutex mutex_;
  mutable std::array<Function, 2> functions_;
};

}  // namespace

std::unique_ptr<device::Executable> load_relayout(const plan::Kernel& kernel, const Gpu* gpu) {
  return std::make_unique<Relayout>(kernel, gpu);
}

}  // namespace pf::cuda
