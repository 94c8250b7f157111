// Answers from a pipeline's script and its trace, and from the layers below.
#include "api/internal.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/float_mode.hpp"
#include "base/fork_guard.hpp"
#include "base/host_shortage.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "measure/explain.hpp"
#include "ops/op.hpp"
#include "runtime/devices.hpp"
#include "runtime/runner.hpp"

namespace pf::api {

void prepare(const Pipeline& pipeline, EncodedRun& run, const EncodedRun::Part& part) {
  run.inspect(part,
              [&](const runtime::Call& call, Device device) { runner_of(pipeline).prepare(call, device); });
}

std::string explain(const Pipeline& pipeline, EncodedRun& run, const EncodedRun::Part& part) {
  std::string text;
  run.inspect(part, [&](const runtime::Call& call, Device device) {
    text = measure::explain(runner_of(pipeline), call, device);
  });
  return text;
}

bool has_one_output(const Pipeline& pipeline) {
  const text::Script& script = runner_of(pipeline).script();
  const auto makes_several = [](const text::Stage* stage) { return stage->op->build_outputs != nullptr; };
  return std::ranges::none_of(all_stages(script), makes_several) &&
         std::ranges::count(script.images, text::NamedImage::Role::output, &text::NamedImage::role) == 0;
}

bool keeps_color_meaning(const Pipeline& pipeline) {
  const std::vector<const text::Stage*> stages = all_stages(runner_of(pipeline).script());
  const auto uses = [&](std::string_view op) {
    return std::ranges::count_if(stages, [&](const text::Stage* stage) { return stage->op->name == op; });
  };
  return uses("normalize") + uses("standardize") == 0 && uses("srgb_to_linear") == uses("linear_to_srgb");
}

bool uses_op(const Pipeline& pipeline, std::string_view name) {
  return std::ranges::any_of(all_stages(runner_of(pipeline).script()),
                             [&](const text::Stage* stage) { return stage->op->name == name; });
}

bool blends_input(const Pipeline& pipeline, std::string_view name) {
  const auto blends = [&](const text::Chain& chain) {
    return std::ranges::any_of(chain.stages, [&](const auto& stage) {
      const std::string_view op = stage->op->name;
      return (op == "over" || op == "overlay" || op == "mix") &&
             (chain.source == name || stage->args[0].value().name == name);
    });
  };
  const text::Script& script = runner_of(pipeline).script();
  return blends(script) || std::ranges::any_of(script.images, [&](const text::NamedImage& image) {
           return blends(image.chain) ||
                  (image.chain.source == name && image.role != text::NamedImage::Role::input &&
                   blends_input(pipeline, image.name));
         });
}

std::vector<std::optional<ColorSpace>> color_spaces_of(const Pipeline& pipeline, const Shape& input,
                                                       const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const ConstView view = dense_view(input);
  const auto compiled = trace(runner_of(pipeline).plans(), view, options).plan.compiled;
  std::vector<std::optional<ColorSpace>> spaces(compiled->results.size());
  std::ranges::transform(compiled->results, spaces.begin(), &runtime::Result::color_space);
  return spaces;
}

bool takes_labels(const Pipeline& pipeline) {
  const text::Script& script = runner_of(pipeline).script();
  const auto does = [](const text::Chain& chain) {
    return chain.source == text::main_input && !chain.stages.empty() &&
           chain.stages.front()->op->name == "labels";
  };
  return does(script) || std::ranges::any_of(script.images, does, &text::NamedImage::chain);
}

bool keeps_palette(const Pipeline& pipeline, int width, int height, const RunOptions& options) try {
  const DefaultFloatMode float_mode;
  const ConstView view = dense_view({width, height, {.order = "y", .labels = true}});
  const auto compiled = trace(runner_of(pipeline).plans(), view, options).plan.compiled;
  return std::ranges::all_of(compiled->results, &runtime::Result::is_only_moved);
} catch (const Error&) {
  return false;  // It needs colours, or else a run on those says what is wrong.
}

bool keeps_values(const Pipeline& pipeline) {
  return std::ranges::all_of(all_stages(runner_of(pipeline).script()), [](const text::Stage* stage) {
    return stage->op->keeps_colors || stage->op->name == "swizzle" || stage->op->name == "labels";
  });
}

std::vector<std::string> size_params(const Pipeline& pipeline, const Shape& input,
                                     const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const runtime::PlanCache& plans = runner_of(pipeline).plans();
  const ConstView view = dense_view(input);
  const auto compiled = trace(plans, view, options).plan.compiled;
  std::vector<int> sizes;
  for (const runtime::Result& result : compiled->results)
    sizes.insert(sizes.end(), {result.width_slot, result.height_slot});
  const std::vector<bool> is_used = compiled->host.inputs_of_sizes(sizes);

  std::vector<std::string> names;
  auto next =
      is_used.begin() + 2 * (1 + std::ssize(plans.input_names()));  // The params follow the inputs' sizes.
  for (int index = 0; const int list_size : compiled->signature.list_sizes) {
    const auto first = std::exchange(next, next + (list_size >= 0 ? list_size : 1));
    if (std::count(first, next, true) != 0) names.push_back(plans.script().params[index].name);
    ++index;
  }
  return names;
}

RunOptions options_for_list(const Pipeline& pipeline, std::span<const Shape> images,
                            const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const auto good = std::ranges::find_if(images, [](const Shape& shape) { return shape.width != 0; });
  if (good == images.end() || !pads_to_largest(pipeline)) return options;
  std::vector<ConstView> views;
  for (const Shape& shape : images) views.push_back(dense_view(shape.width != 0 ? shape : *good));
  const bool is_list = views.size() > 1;
  return with_largest_size(runner_of(pipeline).plans(), {views, is_list}, options).value_or(options);
}

bool pads_to_largest(const Pipeline& pipeline) {
  return std::ranges::any_of(runner_of(pipeline).script().params, [](const text::Param& param) {
    return std::ranges::count(ops::padded_size_params, param.name) != 0;
  });
}

std::vector<std::optional<Matrix>> source_matrices(const Pipeline& pipeline, const Shape& input,
                                                   const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const runtime::PlanCache fresh(runner_of(pipeline).script());
  const ConstView view = dense_view(input);
  const runtime::Traced traced = trace(fresh, view, options);
  std::vector<std::optional<Matrix>> matrices;
  for (const runtime::Result& result : traced.plan.compiled->results) matrices.push_back(result.to_input);
  return matrices;
}

std::vector<OpEntry> op_entries() {
  constexpr std::array types{"number", "numbers", "numbers", "flag", "word", "text", "image", "code"};
  std::vector<OpEntry> entries;
  for (const ops::Op& op : ops::registry()) {
    entries.push_back({op.name, op.alias, op.doc});
    entries.back().takes_condition = op.takes_condition();
    for (const ops::Parameter& arg : op.own_args()) {
      const bool takes_word = arg.or_word != ops::Parameter::OrWord::none;
      entries.back().parameters.push_back(
          {arg.name, takes_word ? "numbers or word" : types.at(static_cast<int>(arg.type)), arg.doc,
           arg.fallback, arg.fallback.empty() && !arg.optional,
           takes_word ? std::vector<std::string_view>() : arg.words});
    }
  }
  return entries;
}

Order order_named(std::string_view word, int channels, std::optional<Order> usual) {
  const std::string letters = lowercase(word);
  const bool names_colors = letters == "rgb" || letters == "bgr";
  if (letters.empty() || (names_colors && channels < 3)) return usual.value_or(standard_order(channels));
  return {names_colors && channels == 4 ? letters + "a" : letters};
}

Format straighten(Image& image) {
  View straight = image;
  if (straight.format.alpha != Alpha::premultiplied || !has_full_scale(straight.format))
    return straight.format;
  straight.format.alpha = Alpha::straight;
  Pipeline().run(image, straight);
  return straight.format;
}

void copy_pixels(const ConstView& from, const View& to, void* stream) {
  runtime::copy_view(from.resolved(), to.resolved(), stream);
}

void order_streams(Device gpu, void* first, void* then) {
  runtime::open_device(gpu).queue(then, 0)->follow(first);
}

void seek_nvrtc_in(std::string folders) { runtime::seek_nvrtc_in(std::move(folders)); }

void without_forks(const std::function<void()>& action) {
  const ForkGuard fork_guard;
  action();
}

const Error& out_of_host_memory() { return host_shortage; }

}  // namespace pf::api
