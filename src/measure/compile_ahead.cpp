// A size reaches a kernel's source only through the plan that it leads to, and through the alignment of its
// rows. So this plans for sizes of every magnitude, odd and even, and takes each kernel in each class of
// alignment.
#include "measure/compile_ahead.hpp"

#include <cmath>
#include <set>

#include "base/arithmetic.hpp"
#include "base/float_mode.hpp"
#include "base/views.hpp"
#include "base/worker_pool.hpp"
#include "measure/scheduled_run.hpp"
#include "runtime/devices.hpp"

namespace pf::measure {
namespace {

constexpr std::array<std::array<int, 2>, 2> usual_sizes{{{1920, 1080}, {3840, 2160}}};

/// From 1 to 16,384, with each number's neighbour.
std::vector<int> sample_sides() {
  constexpr int steps_an_octave = 4, octaves = 14;
  std::set<int> sides;
  for (int step = 0; step <= steps_an_octave * octaves; ++step) {
    const auto side = static_cast<int>(std::exp2(1.0 * step / steps_an_octave));
    sides.insert({side, side + 1});
  }
  return {sides.begin(), sides.end()};
}

/// The sources for one architecture.
class Collector {
 public:
  Collector(const Runner& runner, const CompileOptions& options, int architecture)
      : runner_(runner), options_(options), model_(runtime::gpu_model(architecture)) {}

  void add_format(const Format& input, const std::optional<Format>& output) {
    for (const auto& [width, height] : options_.sizes) add({width, height, input}, output, true);
    bool has_any = !options_.sizes.empty();
    std::exception_ptr refusal;
    const auto attempt = [&](int width, int height, bool is_exact) {
      try {
        add({width, height, input}, output, is_exact);
        has_any = true;
      } catch (const Error&) {
        if (!refusal) refusal = std::current_exception();  // It may suit other sizes.
      }
    };
    for (const auto& [width, height] : usual_sizes) attempt(width, height, true);
    const std::vector<int> sides = takes_input(runner_.script()) ? sample_sides() : std::vector<int>();
    for (const int height : sides) {
      for (const int width : sides) attempt(width, height, false);
    }
    if (!has_any) std::rethrow_exception(refusal);
  }

  std::set<std::string> sources;

 private:
  void add(const Shape& shape, const std::optional<Format>& output_format, bool is_exact) {
    const Device gpu = Device::cuda();
    const ConstView input = takes_input(runner_.script()) ? dense_view(shape, gpu) : View{};
    RunOptions options = options_.run;
    for (auto& [name, view] : options.inputs) view = dense_view(view.shape(), gpu);
    for (const std::string& name : runner_.plans().input_names()) {
      if (std::ranges::count(options.inputs, name, &Named<ConstView>::name) == 0)
        options.inputs.push_back({name, dense_view(shape, gpu)});
    }
    const auto [plan, images] = trace(runner_.plans(), input, options);
    for (const runtime::Result& result : plan.compiled->results) {
      const auto [width, height] = plan.size(result.width_slot, result.height_slot);
      options.outputs.push_back(
          {result.name, dense_view({width, height, output_format.value_or(result.format)}, gpu)});
    }
    const View output = options.outputs.back().value;
    options.outputs.pop_back();
    add_run({input, output, options}, is_exact);
    // The command line lays what loses its alpha over white.
    options.flatten = !options.flatten;
    if (has_channel_a(shape.format)) add_run({input, output, options}, is_exact);
  }

  void add_run(const Call& call, bool is_exact) {
    const ScheduledRun run(runner_, call, model_);
    const runtime::CompiledPlan& plan = *run.request().plans.front().compiled;
    if (!plans_.insert(plan.serial).second && !is_exact) return;
    const auto take = [&](const device::Executable& executable, const device::Job* job) {
      for (std::string& source : executable.modules(job, options_.lists)) sources.insert(std::move(source));
    };
    for (const auto* executables : {&plan.executables, &plan.builders}) {
      for (const auto& executable : *executables) {
        if (executable) take(*executable, nullptr);
      }
    }
    if (is_exact)
      run.for_each_launch(
          [&](const ScheduledLaunch& launch) { take(launch.executable(), &launch.jobs.front()); });
  }

  const Runner& runner_;
  const CompileOptions& options_;
  const device::Device& model_;
  std::set<std::uint64_t> plans_;
};

}  // namespace

std::vector<device::CompiledKernel> compile_ahead(const Runner& runner, const CompileOptions& options) {
  if (options.architectures.empty())
    fail(Error::Kind::pipeline, "name an architecture to compile for, such as sm_90");
  if (options.formats.empty() && takes_input(runner.script()))
    fail(Error::Kind::pipeline, "name the input's format, such as bgr24");
  const DefaultFloatMode float_mode;
  std::vector<std::pair<int, std::string>> wanted;
  for (const int architecture : std::set(options.architectures.begin(), options.architectures.end())) {
    Collector collector(runner, options, architecture);
    for (const Format& input : options.formats.empty() ? std::vector<Format>(1) : options.formats) {
      if (options.output_formats.empty()) collector.add_format(input, std::nullopt);
      for (const Format& output : options.output_formats) collector.add_format(input, output);
    }
    for (const std::string& source : collector.sources) wanted.emplace_back(architecture, source);
  }
  std::vector<device::CompiledKernel> kernels(wanted.size());
  for_each_index(count(wanted), threads_up_to(available_threads(), options.run.threads),
                 [&](int i) { kernels[i] = runtime::compile_ahead(wanted[i].second, wanted[i].first); });
  return kernels;
}

}  // namespace pf::measure
