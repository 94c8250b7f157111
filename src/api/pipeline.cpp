// The public face of a pipeline.
#include "pixfuse/pipeline.hpp"

#include <utility>

#include "api/compiler.hpp"
#include "api/executor.hpp"
#include "api/explain.hpp"
#include "base/float_mode.hpp"
#include "base/views.hpp"

namespace pf {

struct Pipeline::State : api::Compiler {
  using Compiler::Compiler;
};

Pipeline::Pipeline() : state_(std::make_shared<State>()) {}

Pipeline::Pipeline(std::shared_ptr<State> state) : state_(std::move(state)) {}

Pipeline Pipeline::parse(std::string_view text, std::string_view origin) {
  const DefaultFloatMode float_mode;
  return Pipeline(std::make_shared<State>(text::parse(text, origin)));
}

Pipeline Pipeline::op(std::string_view name, const std::vector<NamedArgument>& arguments) {
  return parse(text::call_text(name, arguments));
}

Pipeline operator|(const Pipeline& first, const Pipeline& second) {
  return Pipeline(std::make_shared<Pipeline::State>(join(first.state_->script(), second.state_->script())));
}

std::string Pipeline::text() const { return to_text(state_->script()); }

bool Pipeline::takes_input() const { return text::takes_input(state_->script()); }

Shape Pipeline::output_shape(const Shape& input, const RunOptions& options) const {
  const DefaultFloatMode float_mode;
  api::check_input(*state_, input);
  if (takes_input()) validate(input);
  const api::Bound bound = state_->bind({.input = input.format}, {input.width, input.height}, options.params);
  const auto [width, height] = bound.output_size();
  return {width, height, bound.compiled->natural_format, takes_input() ? input.batch : 1};
}

void Pipeline::run(const ConstView& input, const View& output, const RunOptions& options) const {
  for_each_job(*state_, input, output, options, api::Purpose::run,
               [](const api::Bound& bound, int k, const backend::Job& job) {
                 bound.compiled->executables[k]->run(job);
               });
}

Image Pipeline::operator()(const ConstView& input, const RunOptions& options) const {
  Image result(output_shape(input.shape(), options),
               takes_input() ? input.device : options.device.value_or(Device{}));
  run(input, result, options);
  return result;
}

void Pipeline::prepare(const ConstView& input, const View& output, const RunOptions& options) const {
  for_each_job(*state_, input, output, options, api::Purpose::prepare,
               [](const api::Bound& bound, int k, const backend::Job& job) {
                 bound.compiled->executables[k]->prepare(job);
               });
}

std::string Pipeline::explain(const ConstView& input, const View& output, const RunOptions& options) const {
  return api::explain(*state_, input, output, options);
}

std::string Pipeline::cuda_source(const ConstView& input, const View& output,
                                  const RunOptions& options) const {
  RunOptions on_cuda = options;
  if (!on_gpu(api::device_for(input, output, options))) on_cuda.device = Device::cuda();
  std::string source;
  for_each_job(*state_, input, output, on_cuda, api::Purpose::inspect,
               [&](const api::Bound& bound, int k, const backend::Job& job) {
                 source += (source.empty() ? "" : "\f\n") + bound.compiled->executables[k]->source(job);
               });
  return source;
}

}  // namespace pf
