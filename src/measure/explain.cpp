// A summary of the schedule, then each kernel with its traffic over all tiles, its launch and its programs.
#include "measure/explain.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/float_mode.hpp"
#include "base/strings.hpp"
#include "measure/traffic.hpp"

namespace pf::measure {
namespace {

std::string counted(std::size_t number, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", with_commas(number), number == 1 ? one : many);
}

std::string images_text(const Runner& runner, const Call& call) {
  const auto& [input, output, options] = call;
  std::vector<std::string> from;
  if (takes_input(runner.script())) {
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

/// A line for each input that is set aside, and one on the tiles if there are several.
std::string schedule_text(const ScheduledRun& run) {
  const auto& [device, views, operands, plans, region] = run.request();
  const std::vector<runtime::Phase>& phases = run.schedule().phases;
  std::map<std::string, bool> is_overlapped;
  for (const runtime::Phase& phase : std::span(phases).first(phases.size() - 1)) {
    for (const runtime::Tile& tile : phase.tiles) {
      const int input = std::get<runtime::Copy>(tile.steps.front()).operand;
      is_overlapped[name_of(input, operands, *plans.front().compiled)] =
          std::ranges::count(operands.overlaps, input, &runtime::Overlap::input) != 0;
    }
  }
  std::string text;
  for (const auto& [name, overlapped] : is_overlapped)
    text += fmt::format("first, a copy of {}, which {}\n", name,
                        overlapped ? "an output overlaps" : "each slice reads much of");

  const auto& [tiles, lanes] = phases.back();
  if (tiles.size() == 1) return text;
  const bool is_gpu = on_gpu(device->id());
  return fmt::format("{}in {} {}, on {}; the launches below are those of the first\n", text,
                     with_commas(tiles.size()), is_gpu ? "slices" : "bands",
                     is_gpu ? counted(lanes, "stream", "streams") : counted(lanes, "thread", "threads"));
}

/// Visits each launch with the number of its kernel, in the order in which the kernels first come.
void for_each_numbered(const ScheduledRun& run, const auto& visit) {
  std::map<std::pair<const runtime::CompiledPlan*, int>, int> numbers;
  run.for_each_launch([&](const ScheduledLaunch& launch) {
    visit(launch, numbers.try_emplace({&launch.plan(), launch.launch.kernel}, count(numbers)).first->second);
  });
}

std::string launch_text(const ScheduledLaunch& launch, bool is_list, bool is_on_lane) {
  device::Job job = launch.jobs.front();
  if (is_on_lane) job.threads = 1;
  std::string text;
  const int layers = launch.kernel().layers;
  if (layers > 1) text += fmt::format("  runs for each of {} channels\n", with_commas(layers));
  if (is_list) {
    text += fmt::format("  takes {}; the first by itself:\n",
                        counted(launch.jobs.size() / layers, "image", "images"));
  }
  if (const std::optional<device::Box>& box = job.region)
    text +=
        fmt::format("  makes {}x{} pixels at ({}, {})\n", box->width(), box->height(), box->left, box->top);
  for (const std::string& line : launch.executable().describe(job)) text += "  " + line + "\n";
  return text + "  program:\n" + to_text(launch.kernel(), "    ");
}

}  // namespace

std::string explain(const Runner& runner, const Call& call, Device device) {
  const DefaultFloatMode float_mode;
  const ScheduledRun run(runner, call, device);
  const bool is_list = call.input.is_list || !call.options.item_params.empty();

  struct Kernel {
    std::string route, launch;
    Traffic traffic{};
  };
  std::vector<Kernel> kernels;
  std::size_t launches = 0;
  for_each_numbered(run, [&](const ScheduledLaunch& launch, int number) {
    launch.jobs.front().threads = call.options.threads;
    if (number == count(kernels))
      kernels.push_back(
          {route_of(launch), launch_text(launch, is_list, run.schedule().phases.back().lanes > 0)});
    const auto [read, written] = traffic_of(launch);
    kernels[number].traffic.read += read;
    kernels[number].traffic.written += written;
    ++launches;
  });

  std::string details;
  std::uint64_t moved = 0;
  for (int number = 0; const auto& [route, launch, traffic] : kernels) {
    moved += traffic.read + traffic.written;
    details += fmt::format("\nkernel {}: {}\n  reads {} bytes, writes {} bytes\n{}", ++number, route,
                           with_commas(traffic.read), with_commas(traffic.written), launch);
  }
  std::string summary =
      fmt::format("{}, {} bytes moved", counted(kernels.size(), "kernel", "kernels"), with_commas(moved));
  if (is_list)
    summary += fmt::format(", {} for {}", counted(launches, "launch", "launches"),
                           counted(call.output.batch, "image", "images"));
  return fmt::format("{} on {}\n{}\n{}{}", images_text(runner, call), device.name(), summary,
                     schedule_text(run), details);
}

std::string kernel_sources(const Runner& runner, const Call& call, Device device) {
  const DefaultFloatMode float_mode;
  std::vector<std::string> sources;
  for_each_numbered(ScheduledRun(runner, call, device), [&](const ScheduledLaunch& launch, int number) {
    if (number == count(sources)) sources.push_back(launch.executable().source(launch.jobs.front()));
  });
  return fmt::format("{}", fmt::join(sources, "\f\n"));
}

}  // namespace pf::measure
