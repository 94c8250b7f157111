// The public face of a pipeline.
#include "pixfuse/pipeline.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "base/host_shortage.hpp"
#include "base/views.hpp"
#include "cuda/driver/memory.hpp"
#include "measure/explain.hpp"
#include "measure/tune.hpp"
#include "runtime/executor.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/status.hpp"

namespace pf {
namespace {

using api::Launch;
using api::MainInput;
using api::Purpose;
using api::reporting_shortage;
using api::run_launch;

/// Those of the first image; a run checks that the rest agree.
std::vector<Named<Shape>> shapes_of(const api::PlanCache& compiler, MainInput input,
                                    const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const api::Inputs inputs = check_inputs(compiler.script(), input, options, Purpose::inspect);
  const api::BoundPlan bound = bind_part(compiler, {}, inputs, 0, options);
  std::vector<Named<Shape>> shapes;
  for (const api::Result& result : bound.compiled->results) {
    const auto [width, height] = bound.size(result.width_slot, result.height_slot);
    shapes.push_back({result.name, {width, height, result.format, inputs.batch}});
  }
  return shapes;
}

void prepare_launch(const Launch& launch) {
  launch.is_list ? launch.executable().prepare_list(launch.jobs)
                 : launch.executable().prepare(launch.jobs[0]);
}

/// A new image would have nothing outside the region.
void refuse_region(const RunOptions& options) {
  if (options.region)
    fail(Error::Kind::view, "a region is a part of an image that exists; give `run` an output view");
}

/// Where results are allocated: with the input or, without one, on the device that runs.
Device home_of(const ConstView& input, const RunOptions& options) {
  return input.width != 0 ? input.device : api::device_for(input, {}, options);
}

}  // namespace

struct Pipeline::State : api::PlanCache {
  using PlanCache::PlanCache;
};

class PipelineAccess {
 public:
  static const api::PlanCache& plans_of(const Pipeline& pipeline) { return *pipeline.state_; }
};

const api::PlanCache& api::plans_of(const Pipeline& pipeline) { return PipelineAccess::plans_of(pipeline); }

std::vector<std::optional<Matrix>> api::source_matrices(const Pipeline& pipeline, const Shape& input,
                                                        const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const PlanCache fresh(plans_of(pipeline).script());
  const ConstView view = dense_view(input);
  const BoundPlan bound =
      bind_part(fresh, {}, check_inputs(fresh.script(), view, options, Purpose::inspect), 0, options);
  std::vector<std::optional<Matrix>> matrices;
  for (const Result& result : bound.compiled->results) matrices.push_back(result.to_input);
  return matrices;
}

Pipeline::Pipeline() : state_(reporting_shortage([] { return std::make_shared<State>(); })) {}

Pipeline::Pipeline(std::shared_ptr<State> state) : state_(std::move(state)) {}

Pipeline Pipeline::parse(std::string_view text, std::string_view origin, const text::Files& files) {
  return reporting_shortage([&] {
    const DefaultFloatMode float_mode;
    return Pipeline(std::make_shared<State>(text::parse(text, origin, files)));
  });
}

Pipeline Pipeline::op(std::string_view name, const std::vector<NamedArgument>& arguments) {
  return reporting_shortage([&] { return parse(text::call_text(name, arguments)); });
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
  for_each_launch(*state_, input, output, options, Purpose::run, run_launch);
}

void Pipeline::run(const ViewList& list, const View& batch, const RunOptions& options) const {
  for_each_launch(*state_, list, batch, options, Purpose::run, run_launch);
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
  for_each_launch(*state_, input, output, options, Purpose::prepare, prepare_launch);
}

void Pipeline::prepare(const ViewList& list, const View& batch, const RunOptions& options) const {
  for_each_launch(*state_, list, batch, options, Purpose::prepare, prepare_launch);
}

TuneResult Pipeline::tune(const ConstView& input, const View& output, const RunOptions& options) const {
  return reporting_shortage([&] { return api::tune(*state_, {input, output, options}); });
}

TuneResult Pipeline::tune(const ViewList& list, const View& batch, const RunOptions& options) const {
  return reporting_shortage([&] { return api::tune(*state_, {list, batch, options}); });
}

std::string Pipeline::explain(const ConstView& input, const View& output, const RunOptions& options) const {
  return reporting_shortage([&] { return api::explain(*state_, input, output, options); });
}

std::string Pipeline::explain(const ViewList& list, const View& batch, const RunOptions& options) const {
  return reporting_shortage([&] { return api::explain(*state_, list, batch, options); });
}

std::string Pipeline::cuda_source(const ConstView& input, const View& output,
                                  const RunOptions& options) const {
  return reporting_shortage([&] {
    RunOptions on_cuda = options;
    if (!on_gpu(api::device_for(input, output, options))) on_cuda.device = Device::cuda();
    std::string source;
    for_each_launch(*state_, input, output, on_cuda, Purpose::inspect, [&](const Launch& launch) {
      source += (source.empty() ? "" : "\f\n") + launch.executable().source(launch.jobs[0]);
    });
    return source;
  });
}

void wait(Device device, void* stream) {
  if (!on_gpu(device)) return;
  reporting_shortage([&] {
    cuda::wait(device.index, stream);
    api::report_earlier_overrun(device);
  });
}

void release_temporaries(Device device) {
  reporting_shortage([&] { backend_for(device, Purpose::run).release_scratch(); });
}

}  // namespace pf
