// pixfuse-bench: times pixfuse beside a copy, a naive kernel, hand-written kernels and NPP.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "base/fail.hpp"
#include "base/views.hpp"
#include "measure.hpp"
#include "npp.hpp"
#include "report.hpp"
#include "tuning.hpp"

namespace pf::bench {
namespace {

struct Options {
  std::vector<std::string> patterns;
  std::string device = "auto";
  std::string json;
  std::string npp_folder;
  bool list = false, host = false, tune = false;
  Settings settings;
};

void declare(CLI::App& app, Options& options) {
  app.add_option("rows", options.patterns,
                 "Names or shell patterns, such as 'matrix-*'; all rows by default");
  app.add_flag("--list", options.list, "Name the rows, and run nothing");
  app.add_flag("--host", options.host,
               "In place of the rows: first use, launching, and frames in host memory");
  app.add_flag("--tune", options.tune, "Set each row's untuned time beside the best that tuning finds");
  app.add_option("--device", options.device, "auto takes cuda:0 if it is usable")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  app.add_option("--json", options.json, "Also write the results to this file");
  app.add_option("--replays", options.settings.replays, "How many times to take the median of")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  app.add_option("--skip", options.settings.skip, "Contenders to leave out, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"naive", "hand", "npp"}));
  app.add_option("--npp", options.npp_folder, "The folder of NPP's libraries")->check(CLI::ExistingDirectory);
  app.add_flag("--once", options.settings.once,
               "Run and check pixfuse once a row, with no graph: for a profiler");
}

DeviceInfo choose_device(const std::string& wanted) {
  const std::vector<DeviceInfo> all = devices();
  const auto info = [&](Device device) { return *std::ranges::find(all, device, &DeviceInfo::device); };
  if (wanted == "cpu") return info(Device::cpu());
  DeviceInfo gpu = info(Device::cuda());
  if (gpu.usable) return gpu;
  if (wanted == "cuda") fail(Error::Kind::device, "{}", gpu.description);
  fmt::print("Timing the CPU. cuda:0: {}\n", gpu.description);
  return info(Device::cpu());
}

std::shared_ptr<const Npp> find_npp(const std::string& folder) try {
  return open_npp(folder);
} catch (const Error& error) {
  fmt::print("{}\n", error.what());
  return nullptr;
}

/// A row that cannot even be set up counts as a failure of pixfuse.
Result measure(const Workload& row, Device device, const Settings& settings) try {
  return on_gpu(device) ? measure_on_gpu(row, settings) : measure_on_cpu(row, settings);
} catch (const std::exception& error) {
  return {.row = row, .scores = {{"pixfuse", {.problem = error.what()}}}};
}

void save(const auto& report, const std::string& path) {
  if (path.empty()) return;
  std::ofstream file(path);
  file << to_json(report) << std::flush;
  if (!file) fail(Error::Kind::file, "{}: cannot be written; check the folder given to --json", path);
}

int run_host(const Options& options) {
  std::vector<HostResult> results = measure_first_use();
  std::ranges::copy(measure_host_frames(options.settings.replays), std::back_inserter(results));
  fmt::print("cuda:0: {}\n", choose_device("cuda").description);
  print(results);
  save(results, options.json);
  return 0;
}

int run(Options options) {
  if (options.host) return run_host(options);
  std::vector<Workload> rows = select_workloads(options.patterns);
  if (options.list) {
    for (const Workload& row : rows)
      fmt::print("{:<24} {:<20} {}\n", row.name, input_text(row), row.pipeline);
    return 0;
  }
  if (options.tune) {
    compare_with_tuned(rows);
    return 0;
  }
  Settings& settings = options.settings;
  Report report{choose_device(options.device), settings.replays};
  const Device device = report.device.device;
  fmt::print("{}: {}\n", device.name(), report.device.description);
  if (!settings.once) rows = with_baselines(rows);
  if (on_gpu(device) && !settings.once && !settings.skip.contains("npp"))
    settings.npp = find_npp(options.npp_folder);

  save(report, options.json);  // A bad path fails now, and a run that is cut short keeps its rows.
  for (const Workload& row : rows) {
    report.results.push_back(measure(row, device, settings));
    print_newest(report);
    save(report, options.json);
  }
  return std::ranges::all_of(report.results, is_right) ? 0 : 1;
}

}  // namespace
}  // namespace pf::bench

int main(int argc, char** argv) try {
  CLI::App app("Times pixfuse beside a copy of as many bytes, a naive kernel, hand-written kernels and NPP.");
  app.footer(
      "/copy is pixfuse's time over the copy's; /base is its time per pixel over the plain row's\n"
      "(the aligned one, or invert), or for a scene over the hand-written code's.\n"
      "'must' limits the latter where there is one, else the former; '<npp' is to be ahead of NPP.\n"
      "Exits 1 if a pixfuse result is wrong.");
  pf::bench::Options options;
  pf::bench::declare(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return pf::bench::run(options);
} catch (const std::exception& error) {
  fmt::print(stderr, "pixfuse-bench: {}\n", error.what());
  return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
}
