// Prices the instructions and bytes of the CPU's plan. docs/streams.md says how the prices were measured.
#include "estimate.hpp"

#include <algorithm>

#include "base/views.hpp"
#include "cpu/threads.hpp"
#include "measure/traffic.hpp"
#include "runtime/executor.hpp"

namespace pf::cli {
namespace {

constexpr double core_instruction = 0.02e-9;
constexpr double core_byte = 0.04e-9;
/// What all cores together can move.
constexpr double host_byte = 0.02e-9;

constexpr double gpu_instruction = 0.05e-12;
constexpr double link_byte = 0.035e-9;
constexpr double gpu_run = 30e-6;
constexpr double driver_start = 0.6;
constexpr double kernel_start = 0.3;

}  // namespace

Estimate estimate(const Pipeline& pipeline, const ConstView& input, const View& output, RunOptions options) {
  options.device = Device::cpu();
  Estimate seconds{.gpu = gpu_run,
                   .gpu_start = driver_start,
                   .threads = cpu::threads_up_to(cpu::available_threads(), options.threads)};
  for_each_launch(
      api::plans_of(pipeline), input, output, options, api::Purpose::inspect, [&](const api::Launch& launch) {
        const double instructions = instructions_of(launch);
        const auto [read, written] = traffic_of(launch);
        const auto bytes = static_cast<double>(read + written);
        seconds.cpu += std::max((instructions * core_instruction + bytes * core_byte) / seconds.threads,
                                bytes * host_byte);
        seconds.gpu += instructions * gpu_instruction;
        seconds.gpu_start += kernel_start;
        seconds.bytes_written += written;
      });

  std::size_t bytes = dense_bytes(output.shape()) + dense_bytes(input.shape());
  for (const auto& [name, view] : options.inputs) bytes += dense_bytes(view.shape());
  for (const auto& [name, view] : options.outputs) bytes += dense_bytes(view.shape());
  seconds.gpu += static_cast<double>(bytes) * link_byte;
  return seconds;
}

}  // namespace pf::cli
