// The text of `explain`: a summary, then each kernel with its traffic, its launch and its programs.
#include "measure/explain.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "base/views.hpp"
#include "measure/traffic.hpp"
#include "runtime/executor.hpp"

namespace pf::api {
namespace {

std::string counted(std::size_t number, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", with_commas(number), number == 1 ? one : many);
}

std::string images_text(const PlanCache& compiler, MainInput input, const View& output,
                        const RunOptions& options) {
  std::vector<std::string> from;
  if (takes_input(compiler.script())) {
    from.push_back(input.is_list ? "a list of " + counted(input.views.size(), "image", "images")
                                 : describe(input.views[0].shape()));
  }
  for (const auto& [name, view] : options.inputs)
    from.push_back(fmt::format("{} {}", name, describe(view.shape())));
  if (from.empty()) from.emplace_back("nothing");
  std::vector<std::string> to{describe(output.shape())};
  for (const auto& [name, view] : options.outputs)
    to.push_back(fmt::format("{} {}", name, describe(view.shape())));
  return fmt::format("{} -> {}", fmt::join(from, ", "), fmt::join(to, ", "));
}

}  // namespace

std::string explain(const PlanCache& compiler, MainInput input, const View& output,
                    const RunOptions& options) {
  const std::vector<std::string> further_inputs = input_names(compiler.script());
  std::string kernels;
  int launches = 0;
  std::uint64_t moved = 0;
  const auto add_kernel = [&](const Launch& launch) {
    const auto [read, written] = traffic_of(launch);
    moved += read + written;
    kernels += fmt::format("\nkernel {}: {}\n", ++launches, route_of(launch, further_inputs));
    kernels += fmt::format("  reads {} bytes, writes {} bytes\n", with_commas(read), with_commas(written));
    if (launch.is_list) {
      kernels +=
          fmt::format("  takes {}; the first by itself:\n", counted(launch.jobs.size(), "image", "images"));
    }
    if (const std::optional<device::Box>& box = launch.jobs[0].region) {
      kernels +=
          fmt::format("  makes {}x{} pixels at ({}, {})\n", box->width(), box->height(), box->left, box->top);
    }
    for (const std::string& line : launch.executable().describe(launch.jobs[0]))
      kernels += "  " + line + "\n";
    if (launch.copy_of.empty()) kernels += "  program:\n" + to_text(launch.kernel(), "    ");
  };
  for_each_launch(compiler, input, output, options, Purpose::inspect, add_kernel);

  std::string summary =
      fmt::format("{}, {} bytes moved", counted(launches, "kernel", "kernels"), with_commas(moved));
  if (input.is_list || !options.item_params.empty()) {
    summary += fmt::format(", {} for {}", counted(launches, "launch", "launches"),
                           counted(output.batch, "image", "images"));
  }
  return fmt::format("{} on {}\n{}\n{}", images_text(compiler, input, output, options),
                     device_for(input, output, options).name(), summary, kernels);
}

}  // namespace pf::api
