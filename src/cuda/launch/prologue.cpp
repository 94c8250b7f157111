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

std::vector<std::string> PrologueLauncher::modules() const {
  return {emit_prologue(kernel_), std::string(count_replays_cuh)};
}

std::shared_ptr<void> PrologueLauncher::run(const Gpu& gpu, int jobs,
                                            const std::function<const device::Job&(int)>& job_at,
                                            std::span<const std::byte> arguments) const {
  using Launch = PrologueLayout::Launch;
  Handle stream = job_at(0).stream;
  const std::uint64_t batch = job_at(0).batch;
  const std::span<const int> offsets = job_at(0).prologue.offsets;  // All layers have the same.
  const std::shared_ptr<void> own_offsets =
      offsets.empty() ? nullptr : upload(gpu, std::as_bytes(offsets), stream);

  const std::size_t argument_bytes = arguments.size() / jobs;
  std::vector<std::byte> bytes(sizeof(Launch) + jobs * layout_.job_bytes);
  const std::span records = std::span(bytes).subspan(sizeof(Launch));
  for (int i = 0; i < jobs; ++i) {
    const auto put = [&](std::size_t at, const auto& items) {
      std::ranges::copy(std::as_bytes(std::span(items)), &records[i * layout_.job_bytes + at]);
    };
    const device::PrologueInput& input = job_at(i).prologue;
    put(0, input.sources);
    put(layout_.given_at, input.given);
    put(layout_.seed_at,
        std::array{input.seed, input.first_index, std::bit_cast<std::uint64_t>(input.replays)});
    put(layout_.arguments_at, arguments.subspan(i * argument_bytes, argument_bytes));
  }
  const std::shared_ptr<void> uploaded =
      jobs == 1 && layout_.holds_job ? nullptr : upload(gpu, records, stream);
  std::shared_ptr<void> results = gpu.allocate_on(stream, arguments.size() * batch);
  const std::array launch{Launch{results.get(), uploaded.get(), own_offsets.get(), batch}};
  std::ranges::copy(std::as_bytes(std::span(launch)), bytes.begin());
  void* argument = bytes.data();
  const Function& function = loaded(gpu);
  function.module->keep_if_captured(stream);
  check(driver().launch(function.handle, jobs * batch, 1, 1, warp_size, 1, 1, 0, stream, &argument, nullptr),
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
