// The text of `explain`: a summary, then each kernel with its traffic, its launch and its programs.
#include "api/explain.hpp"

#include <fmt/core.h>

#include "api/executor.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"

namespace pf::api {
namespace {

std::uint64_t bytes_through(const std::vector<plan::Port>& ports, backend::Size size, int batch) {
  std::uint64_t pixel = 0;
  for (const plan::Port& port : ports) pixel += port.pixel_bytes();
  return pixel * size.width * size.height * batch;
}

}  // namespace

std::string explain(const Compiler& compiler, const ConstView& input, const View& output,
                    const RunOptions& options) {
  std::string kernels;
  int launches = 0;
  std::uint64_t moved = 0;
  const auto add_kernel = [&](const Bound& bound, int index, const backend::Job& job) {
    const plan::Kernel& kernel = bound.compiled->plan.kernels[index];
    const std::uint64_t read = bytes_through(kernel.inputs, job.source, job.batch);
    const std::uint64_t written = bytes_through(kernel.outputs, job.target, job.batch);
    moved += read + written;
    kernels += fmt::format("\nkernel {}: {}\n", ++launches, route(bound.compiled->plan, kernel));
    kernels += fmt::format("  reads {} bytes, writes {} bytes\n", with_commas(read), with_commas(written));
    for (const std::string& line : bound.compiled->executables[index]->describe(job))
      kernels += "  " + line + "\n";
    kernels += "  program:\n" + to_text(kernel, "    ");
  };
  for_each_job(compiler, input, output, options, Purpose::inspect, add_kernel);

  return fmt::format("{} -> {} on {}\n{} kernel{}, {} bytes moved\n{}",
                     takes_input(compiler.script()) ? describe(input.shape()) : "nothing",
                     describe(output.shape()), device_for(input, output, options).name(), launches,
                     launches == 1 ? "" : "s", with_commas(moved), kernels);
}

}  // namespace pf::api
