// Finds, or traces and plans, what a run needs.
#include "api/compiler.hpp"

#include <algorithm>
#include <mutex>
#include <span>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"
#include "ops/codec.hpp"
#include "text/evaluate.hpp"

namespace pf::api {
namespace {

using ArgKind = ops::Arg::Kind;

constexpr std::size_t max_kept_plans = 256;

void check_names(const text::Script& script, const std::vector<NamedArgument>& params) {
  for (const NamedArgument& given : params) {
    if (std::ranges::count(script.params, given.name, &text::Param::name) != 0) continue;
    std::vector<std::string_view> names;
    for (const text::Param& param : script.params) names.push_back(param.name);
    fail(Error::Kind::pipeline, "the pipeline has no param '{}'{}", given.name,
         suggestion(given.name, names));
  }
}

/// Appends the param's numbers for this run, and returns its entry in Signature::list_sizes.
int append_param(const text::Param& param, const std::vector<NamedArgument>& params,
                 std::vector<double>& numbers) {
  const auto given = std::ranges::find(params.rbegin(), params.rend(), param.name, &NamedArgument::name);
  if (given == params.rend()) {
    for (const ir::Scalar& number : param.initial.numbers) numbers.push_back(number.pin());
    return param.initial.kind == ArgKind::list ? count(param.initial.numbers) : -1;
  }
  const Argument::Value& value = given->value.value();
  const bool is_flag = param.initial.kind == ArgKind::flag;
  if (const auto* list = std::get_if<std::vector<double>>(&value); list != nullptr && !is_flag) {
    numbers.insert(numbers.end(), list->begin(), list->end());
    return count(*list);
  }
  if (is_flag ? !std::holds_alternative<bool>(value) : !std::holds_alternative<double>(value)) {
    fail(Error::Kind::pipeline, "param '{}' takes {}", param.name,
         is_flag ? "true or false" : "a number or a list");
  }
  numbers.push_back(is_flag ? static_cast<double>(std::get<bool>(value)) : std::get<double>(value));
  return -1;
}

/// A power need be no better than the output can show.
ir::Precision precision_for(const Format& output) {
  return output.type == SampleType::u8 ? ir::Precision::coarse : ir::Precision::full;
}

/// `numbers` are the input's width and height, and then the params'.
std::shared_ptr<const Compiled> compile(const text::Script& script, const Signature& signature,
                                        std::span<const double> numbers) {
  auto compiled = std::make_shared<Compiled>();
  compiled->signature = signature;
  ir::HostProgram& host = compiled->host;
  auto next = numbers.begin();
  const auto input = [&] { return host.input(*next++); };
  const ir::Scalar width = input();
  const ir::Scalar height = input();
  text::Scope scope;
  for (int i = 0; i < count(script.params); ++i) {
    const int list_size = signature.list_sizes[i];
    ops::Arg& value = scope[script.params[i].name];
    value.kind = script.params[i].initial.kind == ArgKind::flag ? ArgKind::flag : ArgKind::number;
    if (list_size >= 0) value.kind = ArgKind::list;
    std::generate_n(std::back_inserter(value.numbers), list_size >= 0 ? list_size : 1, input);
  }

  ir::Graph graph(host);
  const ops::Picture source =
      takes_input(script) ? ops::load(graph, 0, signature.input, width, height) : ops::Picture{&graph};
  const ops::Picture result = build(script, scope, source);
  compiled->natural_format = result.format;
  compiled->width_slot = host.slot_of(graph[result.node].width);
  compiled->height_slot = host.slot_of(graph[result.node].height);
  if (!signature.output) return compiled;

  ops::store(result, *signature.output);
  compiled->plan = plan::make_plan(std::move(graph), {.precision = precision_for(*signature.output),
                                                      .hardware_math = signature.hardware_math,
                                                      .fuses = [&](const plan::Filter& filter) {
                                                        return signature.backend->fuses(filter);
                                                      }});
  for (const plan::Kernel& kernel : compiled->plan.kernels) {
    compiled->executables.push_back(signature.backend->load(kernel));
  }
  return compiled;
}

}  // namespace

Bound Compiler::bind(Signature signature, backend::Size input,
                     const std::vector<NamedArgument>& params) const {
  check_names(script_, params);
  std::vector<double> numbers{static_cast<double>(input.width), static_cast<double>(input.height)};
  for (const text::Param& param : script_.params)
    signature.list_sizes.push_back(append_param(param, params, numbers));

  {
    const std::shared_lock reading(mutex_);
    for (const auto& compiled : kept_) {
      if (compiled->signature != signature) continue;
      if (auto values = compiled->host.run(numbers)) return {compiled, std::move(*values)};
    }
  }
  const std::shared_ptr<const Compiled> compiled = compile(script_, signature, numbers);
  auto values = compiled->host.run(numbers);
  if (!values) internal_error("a host program disagrees with its own trace");
  const std::unique_lock writing(mutex_);
  if (kept_.size() == max_kept_plans) kept_.erase(kept_.begin());
  kept_.push_back(compiled);
  return {compiled, std::move(*values)};
}

}  // namespace pf::api
