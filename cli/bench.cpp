// pixfuse bench and pixfuse tune: lays timings out for people, and for programs.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

using measure::Sweep;
using measure::Timing;
using Json = nlohmann::ordered_json;

/// Differences up to this are not to be trusted.
constexpr double noise = 0.02;

std::string description_of(Device device) {
  const std::vector<DeviceInfo> all = devices();
  return std::ranges::find(all, device, &DeviceInfo::device)->description;
}

double gigabytes_a_second(const Timing& timing) {
  return static_cast<double>(timing.bytes) / timing.time / 1000;
}

double time_used(const Sweep& sweep) {
  const auto used = std::ranges::find_if(sweep.points, &Sweep::Point::is_used);
  return (used != sweep.points.end() ? *used : sweep.points.front()).time;
}

std::string verdict_of(const Sweep& sweep) {
  const auto [best, worst] = std::ranges::minmax(sweep.points, {}, &Sweep::Point::time);
  if (worst.time <= (1 + noise) * best.time) return "makes no difference";
  const std::string spread = fmt::format("the worst takes {:.2f} times the best", worst.time / best.time);
  if (time_used(sweep) <= (1 + noise) * best.time) return spread + ", and there is nothing to gain";
  return fmt::format("{}, and {} saves {:.0f}%", spread, best.setting,
                     100 * (1 - best.time / time_used(sweep)));
}

std::string sweeps_text(const Timing& timing, const std::string& title) {
  if (timing.sweeps.empty() && timing.note.empty()) return "";
  std::string text = fmt::format("\n{}\n", title);
  for (const Sweep& sweep : timing.sweeps) {
    text += fmt::format("  {}: {}\n", sweep.knob, verdict_of(sweep));
    for (const auto& [setting, time, is_used] : sweep.points)
      text += fmt::format("    {:<16}{:>10.2f} µs{:>+7.1f}%{}\n", setting, time,
                          100 * (time / time_used(sweep) - 1), is_used ? "  in use" : "");
  }
  return timing.note.empty() ? text : fmt::format("{}  {}\n", text, timing.note);
}

Json json_of(const Timing& timing, const char* subject) {
  Json json{{subject, timing.subject},
            {"bytes", timing.bytes},
            {"microseconds", timing.time},
            {"gigabytes_per_second", gigabytes_a_second(timing)},
            {"copy_microseconds", timing.copy},
            {"ratio_to_copy", timing.time / timing.copy},
            {"bound", timing.bound},
            {"sweeps", Json::object()}};
  for (const Sweep& sweep : timing.sweeps) {
    for (const auto& [setting, time, is_used] : sweep.points)
      json["sweeps"][std::string(sweep.knob)].push_back(
          {{"setting", setting}, {"microseconds", time}, {"in_use", is_used}});
  }
  if (!timing.note.empty()) json["note"] = timing.note;
  return json;
}

std::string heading(Device device, const std::string& images) {
  return fmt::format("{} on {}: {}\n\n", images, device.name(), description_of(device));
}

std::string to_table(const measure::Profile& profile, const std::string& images) {
  std::vector<std::pair<std::string, const Timing*>> rows;
  for (const Timing& kernel : profile.kernels)
    rows.emplace_back(fmt::format("kernel {}: {}", rows.size() + 1, kernel.subject), &kernel);
  for (const Timing& run : profile.runs) rows.emplace_back("run in " + run.subject, &run);
  std::size_t width = 0;
  for (const auto& [title, timing] : rows) width = std::max(width, title.size());

  std::string table = heading(profile.device, images) +
                      fmt::format("{:<{}}{:>12}{:>9}{:>9}  bound by\n", "", width, "µs", "GB/s", "× copy");
  std::string sweeps;
  for (const auto& [title, timing] : rows) {
    table += fmt::format("{:<{}}{:>12.2f}{:>9.1f}{:>9.2f}  {}\n", title, width, timing->time,
                         gigabytes_a_second(*timing), timing->time / timing->copy, timing->bound);
    sweeps += sweeps_text(*timing, title);
  }
  return table + sweeps;
}

std::string to_json(const measure::Profile& profile, const std::string& images) {
  Json json{
      {"device", profile.device.name()}, {"description", description_of(profile.device)}, {"images", images}};
  for (const Timing& kernel : profile.kernels) json["kernels"].push_back(json_of(kernel, "route"));
  for (const Timing& run : profile.runs) json["runs"].push_back(json_of(run, "memory"));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Shape parse_block(const std::string& given) {
  constexpr int max_threads = 1024;
  const Shape size = parse_size(given, "--block", "32x8");
  if (size.width > max_threads / size.height)
    refuse("--block {} has more than the {} threads that a block can have", given, max_threads);
  return size;
}

}  // namespace

std::string bench(const JobArgs& job_args, const BenchArgs& args) {
  const Shape block = args.block.empty() ? Shape{} : parse_block(args.block);
  const auto [device, images, profile] =
      batch::profile(make_dry_job(job_args), args.sweep, block.width, block.height);
  return args.json ? to_json(profile, images) : to_table(profile, images);
}

std::string tune(const JobArgs& args) {
  const auto [device, images, results] = batch::tune(make_dry_job(args));
  std::size_t width = 0;
  for (const measure::Tuned& result : results) width = std::max(width, result.subject.size());
  std::string table = heading(device, images) +
                      fmt::format("{:<{}}{:>12}{:>12}  saved\n", "", width, "untuned µs", "tuned µs");
  for (const auto& [subject, times, choice] : results) {
    table += fmt::format("{:<{}}{:>12.2f}{:>12.2f}  {}\n", subject, width, times.untuned, times.tuned,
                         choice.empty() ? "nothing beats the rules" : choice);
  }
  return table;
}

}  // namespace pf::cli
