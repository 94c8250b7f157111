// The public face of a pipeline.
#include "pixfuse/pipeline.hpp"

#include <utility>

#include "api/internal.hpp"
#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "base/host_shortage.hpp"
#include "base/views.hpp"
#include "base/worker_pool.hpp"
#include "measure/compile_ahead.hpp"
#include "measure/estimate.hpp"
#include "measure/explain.hpp"
#include "measure/tune.hpp"
#include "runtime/batch_parts.hpp"
#include "runtime/compiled_file.hpp"
#include "runtime/devices.hpp"
#include "runtime/runner.hpp"
#include "runtime/status.hpp"

namespace pf {
namespace {

using runtime::Call;
using runtime::MainInput;

std::vector<Named<Shape>> shapes_of(const runtime::Runner& runner, MainInput input,
                                    const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const auto [plan, images] = trace(runner.plans(), input, options);
  std::vector<Named<Shape>> shapes;
  for (const runtime::Result& result : plan.compiled->results) {
    const auto [width, height] = plan.size(result.width_slot, result.height_slot);
    shapes.push_back({result.name, {width, height, result.format, images}});
  }
  return shapes;
}

/// A new image would have nothing outside the region.
void refuse_region(const RunOptions& options) {
  if (options.region)
    fail(Error::Kind::view, "a region is a part of an image that exists; give `run` an output view");
}

/// The one that the options or the views choose. Where neither does, native code takes the first GPU.
Device named_device(const runtime::Runner& runner, const Call& call) {
  const Device device = device_for(call);
  const bool is_open = call.options.device.value_or(Device::automatic()) == Device::automatic();
  return runner.needs_gpu() && is_open && !on_gpu(device) ? Device::cuda() : device;
}

/// Where results are allocated: with the input or, without one, on the device that runs.
Device home_of(const ConstView& input, const RunOptions& options) {
  return input.width != 0 ? input.device : device_for(Call{input, {}, options});
}

RunOptions options_for_files(const Pipeline& pipeline, const api::EncodedRun& run,
                             const RunOptions& options) {
  std::vector<Shape> shapes(run.images());
  for (int i = 0; i < run.images(); ++i) shapes[i] = run.shape(i).value_or(Shape{});
  return api::options_for_list(pipeline, shapes, options);
}

}  // namespace

struct Pipeline::State : runtime::Runner {
  using Runner::Runner;

  mutable measure::DeviceChooser chooser;
};

class PipelineAccess {
 public:
  static const Pipeline::State& state_of(const Pipeline& pipeline) { return *pipeline.state_; }
};

const runtime::Runner& api::runner_of(const Pipeline& pipeline) { return PipelineAccess::state_of(pipeline); }

Device api::device_for(const Pipeline& pipeline, const Call& call) {
  const Device by_views = named_device(runner_of(pipeline), call);
  if (call.options.device != Device::automatic() || on_gpu(by_views)) return by_views;
  const auto& state = PipelineAccess::state_of(pipeline);
  return reporting_shortage([&] { return state.chooser.choose(measure::estimate(state, call)); });
}

std::unique_ptr<api::EncodedRun> api::start_run(const Pipeline& pipeline, const EncodedList& files,
                                                const View& output, const RunOptions& options) {
  auto run = std::make_unique<EncodedRun>(files, options.threads);
  const ConstView none;
  Device device = named_device(runner_of(pipeline), Call{none, output, options});
  if (options.device == Device::automatic() && !on_gpu(device)) {
    const measure::Estimate rest{
        .threads = threads_up_to(std::min(available_threads(), run->images()), std::max(options.threads, 0))};
    device = PipelineAccess::state_of(pipeline).chooser.choose(with_jpegs(rest, run->jpeg_bytes()));
  }
  run->start(device, options);
  return run;
}

Pipeline::Pipeline() : state_(reporting_shortage([] { return std::make_shared<State>(); })) {}

Pipeline::Pipeline(std::shared_ptr<State> state) : state_(std::move(state)) {}

Pipeline Pipeline::parse(std::string_view text, std::string_view origin, const text::Files& files,
                         NativeCode native) {
  return reporting_shortage([&] {
    const DefaultFloatMode float_mode;
    return Pipeline(std::make_shared<State>(text::parse(text, origin, files, native)));
  });
}

Pipeline Pipeline::load(const std::filesystem::path& path) {
  return reporting_shortage([&] {
    ops::TextFile file(path.string(), "the compiled pipeline");
    runtime::check_compiled_signature(file.next_piece(), file.path());
    while (!file.next_piece().empty()) {
    }
    return load_bytes(std::move(file).bytes(), path.string());
  });
}

Pipeline Pipeline::load_bytes(std::string_view bytes, std::string_view name) {
  return reporting_shortage([&] {
    const DefaultFloatMode float_mode;
    runtime::CompiledFile file = runtime::read_compiled(bytes, name);
    Pipeline loaded(std::make_shared<State>(text::parse(file.text, name, file.files, NativeCode::allowed),
                                            std::string(name)));
    runtime::add_compiled(file.kernels);
    return loaded;
  });
}

std::string Pipeline::compile(const CompileOptions& options) const {
  return reporting_shortage([&] {
    // From the text, as `load` will see it.
    const std::string own = text();
    const Pipeline stored = parse(own, {}, files(), NativeCode::allowed);
    return runtime::to_bytes({own, files(), measure::compile_ahead(*stored.state_, options)});
  });
}

Pipeline Pipeline::op(std::string_view name, const std::vector<NamedArgument>& arguments) {
  return reporting_shortage([&] { return parse(text::call_text(name, arguments)); });
}

Pipeline Pipeline::when(const Argument& condition) const {
  return reporting_shortage(
      [&] { return parse(conditional_text(state_->script(), condition), {}, files(), NativeCode::allowed); });
}

Pipeline operator|(const Pipeline& first, const Pipeline& second) {
  return reporting_shortage([&] {
    return Pipeline(std::make_shared<Pipeline::State>(join(first.state_->script(), second.state_->script())));
  });
}

std::string Pipeline::text() const {
  return reporting_shortage([&] { return to_text(state_->script()); });
}

text::Files Pipeline::files() const {
  return reporting_shortage([&] { return files_of(state_->script()); });
}

bool Pipeline::takes_input() const { return text::takes_input(state_->script()); }

std::vector<std::string> Pipeline::input_names() const {
  return reporting_shortage([&] { return text::input_names(state_->script()); });
}

std::vector<NamedArgument> Pipeline::params() const {
  return reporting_shortage([&] {
    std::vector<NamedArgument> params;
    for (const text::Param& param : state_->script().params)
      params.push_back({param.name, text::to_argument(param.initial)});
    return params;
  });
}

std::vector<Named<Shape>> Pipeline::output_shapes(const Shape& input, const RunOptions& options) const {
  return reporting_shortage([&] {
    const ConstView view = dense_view(input);
    return shapes_of(*state_, view, options);
  });
}

Shape Pipeline::output_shape(const Shape& input, const RunOptions& options) const {
  return output_shapes(input, options).back().value;
}

Shape Pipeline::output_shape(const ViewList& list, const RunOptions& options) const {
  return reporting_shortage([&] { return shapes_of(*state_, list, options).back().value; });
}

void Pipeline::run(const ConstView& input, const View& output, const RunOptions& options) const {
  const Call call{input, output, options};
  state_->run(call, api::device_for(*this, call));
}

void Pipeline::run(const ViewList& list, const View& batch, const RunOptions& options) const {
  const Call call{list, batch, options};
  state_->run(call, api::device_for(*this, call));
}

void Pipeline::run(const EncodedList& files, const View& batch, const RunOptions& options) const {
  reporting_shortage([&] {
    const std::unique_ptr<api::EncodedRun> run = api::start_run(*this, files, batch, options);
    const RunOptions own = options_for_files(*this, *run, options);
    run->finish(*state_, {{{0, run->images(), batch, &own}}});
  });
}

Image Pipeline::operator()(const EncodedList& files, const RunOptions& options) const {
  return reporting_shortage([&] {
    refuse_region(options);
    const std::unique_ptr<api::EncodedRun> run = api::start_run(*this, files, {}, options);
    const int first = run->first_good();
    runtime::check_batch_sizes(options, run->images());
    const RunOptions own = options_for_files(*this, *run, options);
    Shape shape = output_shape(*run->shape(first), runtime::options_for_images(own, first, 1));
    shape.batch = run->images();
    Image result(shape, home_of({}, options));
    run->finish(*state_, {{{0, run->images(), result, &own}}});
    return result;
  });
}

Image Pipeline::operator()(const ConstView& input, const RunOptions& options) const {
  refuse_region(options);
  Image result(output_shape(input.shape(), options), home_of(input, options));
  run(input, result, options);
  return result;
}

Image Pipeline::operator()(const ViewList& list, const RunOptions& options) const {
  refuse_region(options);
  const Shape shape = output_shape(list, options);  // First, as it refuses an empty list.
  Image result(shape, MainInput(list).views.front().device);
  run(list, result, options);
  return result;
}

std::vector<Named<Image>> Pipeline::all_outputs(const ConstView& input, const RunOptions& options) const {
  return reporting_shortage([&] {
    refuse_region(options);
    std::vector<Named<Image>> images;
    for (const auto& [name, shape] : output_shapes(input.shape(), options)) {
      images.push_back({name, Image(shape, home_of(input, options))});
    }
    RunOptions with_all = options;
    for (auto& [name, image] : std::span(images).first(images.size() - 1))
      with_all.outputs.push_back({name, image});
    run(input, images.back().value, with_all);
    return images;
  });
}

void Pipeline::prepare(const ConstView& input, const View& output, const RunOptions& options) const {
  const Call call{input, output, options};
  state_->prepare(call, named_device(*state_, call));
}

void Pipeline::prepare(const ViewList& list, const View& batch, const RunOptions& options) const {
  const Call call{list, batch, options};
  state_->prepare(call, named_device(*state_, call));
}

TuneResult Pipeline::tune(const ConstView& input, const View& output, const RunOptions& options) const {
  return reporting_shortage([&] { return measure::tune(*state_, {input, output, options}); });
}

TuneResult Pipeline::tune(const ViewList& list, const View& batch, const RunOptions& options) const {
  return reporting_shortage([&] { return measure::tune(*state_, {list, batch, options}); });
}

std::string Pipeline::explain(const ConstView& input, const View& output, const RunOptions& options) const {
  const Call call{input, output, options};
  return reporting_shortage([&] { return measure::explain(*state_, call, named_device(*state_, call)); });
}

std::string Pipeline::explain(const ViewList& list, const View& batch, const RunOptions& options) const {
  const Call call{list, batch, options};
  return reporting_shortage([&] { return measure::explain(*state_, call, named_device(*state_, call)); });
}

std::string Pipeline::cuda_source(const ConstView& input, const View& output,
                                  const RunOptions& options) const {
  const Call call{input, output, options};
  const Device device = device_for(call);
  return reporting_shortage(
      [&] { return measure::kernel_sources(*state_, call, on_gpu(device) ? device : Device::cuda()); });
}

void wait(Device device, void* stream) {
  if (!on_gpu(device)) return;
  reporting_shortage([&] {
    runtime::open_device(device).queue(stream, 0)->wait();
    runtime::report_earlier_overrun(device);
  });
}

void release_temporaries(Device device) {
  reporting_shortage([&] { runtime::open_device(device).release_memory(); });
}

}  // namespace pf
