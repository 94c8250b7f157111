// Answers from a pipeline's script and its trace.
#include "api/internal.hpp"

#include <algorithm>
#include <string_view>

#include "base/float_mode.hpp"
#include "base/slabs.hpp"
#include "base/views.hpp"
#include "cuda/driver/memory.hpp"
#include "runtime/executor.hpp"

namespace pf::api {

bool has_one_output(const Pipeline& pipeline) {
  const text::Script& script = plans_of(pipeline).script();
  const auto makes_several = [](const text::Stage* stage) { return stage->op->build_outputs != nullptr; };
  return std::ranges::none_of(all_stages(script), makes_several) &&
         std::ranges::count(script.images, text::NamedImage::Role::output, &text::NamedImage::role) == 0;
}

bool keeps_color_meaning(const Pipeline& pipeline) {
  const std::vector<const text::Stage*> stages = all_stages(plans_of(pipeline).script());
  const auto uses = [&](std::string_view op) {
    return std::ranges::count_if(stages, [&](const text::Stage* stage) { return stage->op->name == op; });
  };
  return uses("normalize") == 0 && uses("srgb_to_linear") == uses("linear_to_srgb");
}

std::vector<std::string> size_params(const Pipeline& pipeline, const Shape& input,
                                     const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const PlanCache& compiler = plans_of(pipeline);
  const ConstView view = dense_view(input);
  const Inputs inputs = check_inputs(compiler.script(), view, options, Purpose::inspect);
  const std::shared_ptr<const CompiledPlan> compiled = bind_part(compiler, {}, inputs, 0, options).compiled;
  std::vector<int> sizes;
  for (const Result& result : compiled->results)
    sizes.insert(sizes.end(), {result.width_slot, result.height_slot});
  const std::vector<bool> is_used = compiled->host.inputs_of_sizes(sizes);

  std::vector<std::string> names;
  auto next = is_used.begin() + 2 * (1 + std::ssize(inputs.further));  // The params follow the inputs' sizes.
  for (int index = 0; const int list_size : compiled->signature.list_sizes) {
    const auto first = std::exchange(next, next + (list_size >= 0 ? list_size : 1));
    if (std::count(first, next, true) != 0) names.push_back(compiler.script().params[index].name);
    ++index;
  }
  return names;
}

void copy_pixels(const ConstView& from, const View& to, void* stream) {
  if (on_gpu(from.device) || on_gpu(to.device)) {
    cuda::copy(from.resolved(), to.resolved(), stream);
  } else {
    for_each_slab(from.resolved(), to.resolved(), copy_on_host);
  }
}

void order_streams(Device gpu, void* first, void* then) { cuda::order_streams(gpu.index, first, then); }

}  // namespace pf::api
