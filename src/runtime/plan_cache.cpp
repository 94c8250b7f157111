// Finds, or traces and plans, what a run needs.
#include "runtime/plan_cache.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <span>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/fork_guard.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "ops/codec.hpp"
#include "ops/device_numbers.hpp"
#include "ops/follow.hpp"
#include "ops/unpack.hpp"
#include "plan/prologue.hpp"
#include "text/build.hpp"

namespace pf::runtime {
namespace {

using ArgKind = ops::Arg::Kind;

/// A GPU has them among a kernel's arguments.
constexpr int max_array_param = 512;

void check_names(const text::Script& script, std::span<const NamedArgument> params) {
  for (const NamedArgument& given : params) {
    if (std::ranges::count(script.params, given.name, &text::Param::name) != 0) continue;
    std::vector<std::string_view> names;
    for (const text::Param& param : script.params) names.push_back(param.name);
    fail(Error::Kind::pipeline, "the pipeline has no param '{}'{}", given.name,
         suggestion(given.name, names));
  }
}

/// The last value of that name, or null.
const Argument* find_value(std::span<const NamedArgument> params, const std::string& name) {
  const auto given = std::ranges::find(params.rbegin(), params.rend(), name, &NamedArgument::name);
  return given == params.rend() ? nullptr : &given->value;
}

/// Appends the param's numbers for this run, and returns its entry in Signature::list_sizes.
int append_param(const text::Param& param, const Argument* given, std::vector<double>& numbers) {
  if (given == nullptr) {
    for (const ir::Scalar& number : param.initial.numbers) numbers.push_back(number.pin());
    return param.initial.kind == ArgKind::list ? count(param.initial.numbers) : -1;
  }
  const Argument::Value& value = given->value();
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

/// The entry in Signature::list_sizes of a param that is that view.
int list_size_of(const text::Param& param, const Argument* given, const ConstView& view) {
  if (given != nullptr)
    fail(Error::Kind::pipeline, "param '{}' is given both as numbers and as a view", param.name);
  if (view.height != 1 || view.format.channels() != 1 || view.width > max_array_param) {
    fail(Error::Kind::view, "param '{}' takes one row of at most {} numbers, in one channel, not {}",
         param.name, with_commas(max_array_param), describe(view.shape()));
  }
  if (param.initial.kind == ArgKind::flag && view.width > 1)
    fail(Error::Kind::pipeline, "param '{}' takes true or false", param.name);
  return view.width == 1 && param.initial.kind != ArgKind::list ? -1 : view.width;
}

/// A power need be no better than the finest output can show.
ir::Precision precision_for(const std::vector<Format>& outputs) {
  const bool all_u8 = std::ranges::count(outputs, SampleType::u8, &Format::type) == count(outputs);
  return all_u8 ? ir::Precision::coarse : ir::Precision::full;
}

/// For each of the plan's outputs, its index among the script's.
std::vector<int> choose_outputs(const std::vector<Result>& results, const Signature& signature) {
  std::vector<int> chosen{count(results) - 1};
  for (const auto& [name, format] : signature.further_outputs) {
    const auto index = static_cast<int>(std::ranges::find(results, name, &Result::name) - results.begin());
    if (index == count(results)) {
      std::vector<std::string_view> names;
      for (const Result& result : std::span(results).first(results.size() - 1)) names.push_back(result.name);
      fail(Error::Kind::pipeline, "the pipeline has no further output '{}'{}", name, suggestion(name, names));
    }
    if (std::ranges::count(chosen, index) != 0) {
      fail(Error::Kind::pipeline, "output '{}' is given twice{}", name,
           index == chosen[0] ? "; it is the main output" : "");
    }
    chosen.push_back(index);
  }
  return chosen;
}

/// Video holds colours that RGB does not, such as those above white. They stay unless an op changes colours.
ops::Gamut gamut_for(const text::Script& script, const Signature& signature) {
  const auto keeps_colors = [](const text::Stage* stage) { return stage->op->keeps_colors; };
  const auto is_yuv = [](const auto& output) { return output.second.is_yuv(); };
  const bool stays = ops::unpacked(signature.input).is_yuv() && signature.output &&
                     signature.output->is_yuv() && std::ranges::all_of(signature.further_outputs, is_yuv) &&
                     std::ranges::all_of(all_stages(script), keeps_colors);
  return stays ? ops::Gamut::yuv : ops::Gamut::rgb;
}

Orientation orientation_of(const Signature& signature, int input) {
  return Orientation::numbered(input == 0 ? signature.orientation : 1);
}

std::optional<plan::Unpacked> unpack(const Signature& signature, ir::Graph& graph, const ir::Node& input) {
  const int index = std::get<ir::Input>(input.work).index;
  const Format& stored = index == 0 ? signature.input : signature.further_inputs[index - 1];
  if (!is_of_jpeg(stored) && (index > 0 || signature.orientation == 1)) return std::nullopt;
  const Orientation orientation = orientation_of(signature, index);
  return plan::Unpacked{ops::unpack(graph, input, stored, orientation), orientation.transposes};
}

plan::Prologue numbers_of(const ops::Trail& trail, ir::HostProgram& host) {
  std::vector<ir::Scalar> numbers;
  for (const ops::Step* step : steps_of(trail)) {
    for (const auto& row : step->to_before) numbers.insert(numbers.end(), row.begin(), row.end());
    numbers.insert(numbers.end(), {step->size.width, step->size.height});
  }
  return plan::prologue_of(host, numbers, {});
}

/// `numbers` are the width and height of each input, the main one first, and then the params' values.
std::shared_ptr<const CompiledPlan> compile(const text::Script& script, const Signature& signature,
                                            std::span<const double> numbers) {
  auto compiled = std::make_shared<CompiledPlan>();
  static std::atomic<std::uint64_t> made = 0;
  compiled->serial = ++made;
  compiled->signature = signature;
  compiled->input_names = input_names(script);
  ir::HostProgram& host = compiled->host;
  auto next = numbers.begin();
  const auto input = [&] { return host.input(*next++); };
  ir::Graph graph(host);
  const ops::Gamut gamut = gamut_for(script, signature);
  const auto load = [&](int index, const Format& format) {
    ir::Scalar width = input();
    ir::Scalar height = input();
    if (orientation_of(signature, index).transposes) std::swap(width, height);
    return index > 0 || takes_input(script)
               ? ops::load(graph, index, ops::unpacked(format), width, height, gamut)
               : ops::Picture{&graph};
  };
  ops::Picture source = load(0, signature.input);
  const ops::Picture masks = source;
  if (source.node >= 0) {
    const ops::Extent size = extent_of(source);
    // Nothing is going to read those images.
    if (signature.masks)
      source = ops::load(graph, 0, ops::unpacked(signature.masks->of_images), size.width, size.height, gamut);
    source.trail = std::make_shared<ops::Step>(ops::Step{size});
  }
  source.is_only_moved = true;
  text::Scope scope;
  for (int index = 0; const std::string& name : compiled->input_names) {
    scope[name] = {.kind = ArgKind::image, .picture = load(index + 1, signature.further_inputs[index])};
    ++index;
  }
  for (const int param : signature.array_params) {
    compiled->input_names.push_back(script.params[param].name);
    const int index = count(compiled->input_names);
    const ir::Scalar width = input();
    const ops::Extent size{width, input()};
    const int length = std::max(signature.list_sizes[param], 1);
    scope[script.params[param].name].numbers =
        ops::numbers_in_row(graph, index, signature.further_inputs[index - 1], size, length);
  }
  for (int i = 0; i < count(script.params); ++i) {
    const int list_size = signature.list_sizes[i];
    ops::Arg& value = scope[script.params[i].name];
    value.kind = script.params[i].initial.kind == ArgKind::flag ? ArgKind::flag : ArgKind::number;
    if (list_size >= 0) value.kind = ArgKind::list;
    if (value.numbers.empty()) {
      std::generate_n(std::back_inserter(value.numbers), list_size >= 0 ? list_size : 1, input);
    } else if (value.kind == ArgKind::flag) {
      value.numbers = {abs(value.numbers[0]) > 0};
    }
  }

  const int sources_of_params = signature.wants_steps ? 0 : count(graph.sources);
  std::vector<ops::NamedPicture> pictures = build_outputs(script, scope, source, signature.flattens);
  for (auto& [name, picture] : pictures) {
    if (signature.masks || signature.wants_steps) check_can_follow(picture, name, sources_of_params);
    if (signature.masks) picture = follow(picture.trail, as_labels(masks), signature.masks->fill);
    picture.format = inherit_tags(picture.format, source.format);
    const ir::Node& node = graph[picture.node];
    compiled->results.push_back({name, picture.format, host.slot_of(node.width), host.slot_of(node.height),
                                 traced_matrix(picture.trail), picture.is_only_moved, picture.color_space});
    if (signature.wants_steps) compiled->results.back().steps = numbers_of(picture.trail, host);
  }
  for (const auto& [width, height] : graph.unpadded_sizes)
    compiled->unpadded_slots.insert(compiled->unpadded_slots.end(),
                                    {host.slot_of(width), host.slot_of(height)});
  const auto prune = [&] {
    std::vector<int> slots = slots_of(compiled->plan);
    slots.insert(slots.end(), compiled->unpadded_slots.begin(), compiled->unpadded_slots.end());
    for (const Result& result : compiled->results) {
      slots.insert(slots.end(), {result.width_slot, result.height_slot});
      for (const plan::Uniform& given : result.steps.given) slots.push_back(given.slot);
    }
    host.prune(slots);
    return compiled;
  };
  if (!signature.output) return prune();
  if (const text::Stage* native = find_native(script); native != nullptr && !on_gpu(signature.device->id()))
    native->where.fail("{} runs on a GPU alone, and this run is on {}; map runs anywhere", native->op->name,
                       signature.device->id().name());

  std::vector<Format> formats{*signature.output};
  for (const auto& [name, format] : signature.further_outputs) formats.push_back(format);
  const std::vector<int> chosen = choose_outputs(compiled->results, signature);
  for (int i = 0; i < count(chosen); ++i) {
    const ops::Picture& picture = pictures[chosen[i]].picture;
    const bool flattens = signature.flattens && !has_channel_a(formats[i]);
    ops::store(flattens ? flatten(picture) : picture,
               inherit_tags(inherit_tags(formats[i], picture.format), source.format), i, gamut);
    compiled->stored.push_back(compiled->results[chosen[i]]);
  }
  compiled->plan = plan::make_plan(
      std::move(graph), {.precision = precision_for(formats),
                         .hardware_math = signature.hardware_math,
                         .max_steps = signature.max_steps,
                         .fuses = [&](const plan::Filter& filter) { return signature.device->fuses(filter); },
                         .interleaves_bytes = signature.device->id() == Device::cpu(),
                         .max_port_samples = signature.device->max_port_samples(),
                         .unpack = std::bind_front(unpack, std::cref(signature))});
  for (const plan::Kernel& kernel : compiled->plan.kernels) {
    compiled->executables.push_back(signature.device->load(kernel));
    compiled->may_overrun |= contains(kernel.head, ir::Op::overrun) || contains(kernel.tail, ir::Op::overrun);
    compiled->has_filter |= kernel.filter.has_value();
    compiled->has_reduction |= kernel.reduction.has_value();
    const auto is_draw = [](const auto& step) { return std::holds_alternative<ir::Draw>(step); };
    compiled->draws |= kernel.prologue && std::ranges::any_of(kernel.prologue->steps, is_draw);
    compiled->size_slots.insert(compiled->size_slots.end(), {kernel.width_slot, kernel.height_slot});
  }
  for (const plan::Table& table : compiled->plan.tables)
    compiled->builders.push_back(table.taps ? signature.device->load_builder(*table.taps) : nullptr);
  for (const plan::Buffer& buffer : compiled->plan.buffers)
    compiled->size_slots.insert(compiled->size_slots.end(), {buffer.width_slot, buffer.height_slot});
  return prune();
}

/// About what a plan takes, with its executables but without its tables.
std::size_t bytes_of(const CompiledPlan& compiled) {
  constexpr std::size_t slot_bytes = 48, instruction_bytes = 512, kernel_bytes = 16 << 10;
  std::size_t bytes = compiled.host.slots() * slot_bytes;
  for (const plan::Kernel& kernel : compiled.plan.kernels)
    bytes += kernel_bytes + (kernel.head.code.size() + kernel.tail.code.size()) * instruction_bytes;
  return bytes;
}

void append_format(std::string& key, const Format& f) {
  append_key(key, f.type, f.order, f.layout, f.alpha, f.bits, f.masks, f.subsampling, f.high_bits, f.matrix,
             f.range, f.siting, f.chroma, f.channel_count, f.labels);
}

std::string_view key_of(const Signature& signature) {
  thread_local std::string key;
  key.clear();
  append_key(key, signature.device, signature.hardware_math, signature.flattens, signature.max_steps,
             signature.orientation, signature.wants_steps, signature.masks.has_value());
  if (signature.masks) {
    append_key(key, signature.masks->fill);
    append_format(key, signature.masks->of_images);
  }
  append_format(key, signature.input);
  if (signature.output) append_format(key, *signature.output);
  for (const Format& format : signature.further_inputs) append_format(key, format);
  for (const int size : signature.list_sizes) append_key(key, size);
  for (const int param : signature.array_params) append_key(key, param);
  for (const auto& [name, format] : signature.further_outputs) {
    append_key(key, name.size());
    append_format(key += name, format);
  }
  return key;
}

}  // namespace

BoundPlan PlanCache::bind(Signature signature, device::Size input, const std::vector<NamedArgument>& params,
                          std::span<const NamedArgument> own_params,
                          std::span<const ConstView> further_inputs) const {
  BoundPlan bound;
  rebind(bound, signature, input, params, own_params, further_inputs);
  return bound;
}

void PlanCache::rebind(BoundPlan& bound, Signature& signature, device::Size input,
                       const std::vector<NamedArgument>& params, std::span<const NamedArgument> own_params,
                       std::span<const ConstView> further_inputs) const {
  signature.further_inputs.clear();
  signature.list_sizes.clear();
  check_names(script_, params);
  check_names(script_, own_params);
  thread_local std::vector<double> numbers;  // To spare a warm run the allocation.
  numbers.clear();
  const auto add_size = [&](double width, double height) { numbers.insert(numbers.end(), {width, height}); };
  add_size(input.width, input.height);
  for (const ConstView& view : further_inputs) {
    signature.further_inputs.push_back(view.format);
    add_size(view.width, view.height);
  }
  signature.list_sizes.reserve(script_.params.size());
  for (const text::Param& param : script_.params) {
    const Argument* const own = find_value(own_params, param.name);
    const Argument* const given = own != nullptr ? own : find_value(params, param.name);
    const auto array = std::ranges::find(signature.array_params, count(signature.list_sizes));
    signature.list_sizes.push_back(
        array == signature.array_params.end()
            ? append_param(param, given, numbers)
            : list_size_of(param, given, further_inputs.end()[array - signature.array_params.end()]));
  }

  const auto suits = [&](const CompiledPlan& plan) { return plan.host.run(numbers, bound.values); };
  if (bound.compiled && bound.compiled->signature == signature && suits(*bound.compiled)) return;
  bound.compiled = kept_.get(key_of(signature), suits, [&] {
    const ForkGuard fork_guard;
    const std::shared_ptr<const CompiledPlan> made = compile(script_, signature, numbers);
    ensure(suits(*made), "a host program disagrees with its own trace");
    return LruCache<const CompiledPlan>::Made{made, bytes_of(*made)};
  });
}

}  // namespace pf::runtime
