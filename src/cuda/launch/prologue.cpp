// Launches kernels/prologue.cuh.
#include "cuda/launch/prologue.hpp"

#include <algorithm>
#include <array>

#include "cuda/launch/upload.hpp"

namespace pf::cuda {
namespace {

constexpr std::string_view count_replays_cuh =
#include "count_replays.cuh.inc"
    ;

}  // namespace

const Function& PrologueLauncher::loaded(const Gpu& gpu) const {
  const std::lock_guard lock(mutex_);
  if (function_.handle == nullptr) function_ = load_function(gpu, emit_prologue(kernel_), "pixfuse_prologue");
  return function_;
}

std::shared_ptr<void> PrologueLauncher::run(const Gpu& gpu, std::span<const Work> works,
                                            std::span<const std::byte> arguments) const {
  using Launch = PrologueLayout::Launch;
  const std::size_t argument_bytes = arguments.size() / works.size();
  std::vector<std::byte> bytes(sizeof(Launch) + works.size() * layout_.job_bytes);
  const std::span jobs = std::span(bytes).subspan(sizeof(Launch));
  for (std::size_t i = 0; i < works.size(); ++i) {
    const auto put = [&](std::size_t at, const auto& items) {
      std::ranges::copy(std::as_bytes(std::span(items)), &jobs[i * layout_.job_bytes + at]);
    };
    const auto& [sources, given, seed, first_index, replays] = works[i].job.prologue;
    put(0, sources);
    put(layout_.given_at, given);
    put(layout_.seed_at, std::array{seed, first_index, std::bit_cast<std::uint64_t>(replays)});
    put(layout_.arguments_at, arguments.subspan(i * argument_bytes, argument_bytes));
  }

  Handle stream = works.front().job.stream;
  const std::uint64_t batch = works.front().job.batch;
  const std::shared_ptr<void> uploaded =
      works.size() == 1 && layout_.holds_job ? nullptr : upload(gpu, jobs, stream);
  std::shared_ptr<void> results = gpu.allocate_on(stream, arguments.size() * batch);
  const std::array launch{Launch{results.get(), uploaded.get(), batch}};
  std::ranges::copy(std::as_bytes(std::span(launch)), bytes.begin());
  void* argument = bytes.data();
  const Function& function = loaded(gpu);
  function.module->keep_if_captured(stream);
  check(driver().launch(function.handle, works.size() * batch, 1, 1, warp_size, 1, 1, 0, stream, &argument,
                        nullptr),
        "launching a kernel's prologue");
  return results;
}

std::shared_ptr<void> count_replays(const Gpu& gpu, Handle stream) {
  const Gpu::Scope scope(gpu);
  const Function function = load_function(gpu, std::string(count_replays_cuh), "pixfuse_count_replays");
  std::shared_ptr<void> replays = gpu.hold(std::array<std::byte, sizeof(std::uint64_t)>{});
  void* address = replays.get();
  void* argument = static_cast<void*>(&address);
  function.module->keep_if_captured(stream);
  check(driver().launch(function.handle, 1, 1, 1, 1, 1, 1, 0, stream, &argument, nullptr),
        "counting a graph's replays");
  return replays;
}

}  // namespace pf::cuda
