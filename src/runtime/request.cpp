// Checks the views and options of a run.
#include "runtime/request.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "cuda/driver/memory.hpp"

namespace pf::api {
namespace {

/// Says which view an error is about. `name` is a function, so that a good view costs no string.
auto about(const auto& name, const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::view) throw;
    fail(Error::Kind::view, "{} is wrong: {}", name(), error.what());
  }
}

template <class Void>
BasicView<Void> resolve(const BasicView<Void>& view, Purpose purpose) {
  const BasicView<Void> resolved = view.resolved();
  if (purpose == Purpose::run && view.data == nullptr) fail(Error::Kind::view, "its data is null");
  return resolved;
}

/// The view resolved and, for a real run, known to point at the kind of memory that it claims.
template <class Void>
BasicView<Void> checked(const BasicView<Void>& view, Purpose purpose, const auto& name) {
  return about(name, [&] {
    const BasicView<Void> resolved = resolve(view, purpose);
    if (purpose == Purpose::run) cuda::check_residence(resolved);
    return resolved;
  });
}

std::vector<ConstView> checked_list(std::span<const ConstView> list, Purpose purpose) {
  if (list.empty()) fail(Error::Kind::view, "the list has no images; a run needs at least one");
  const auto name_of = [&](const ConstView& view) {
    return [index = &view - list.data()] { return fmt::format("image {} of the list", index); };
  };
  std::vector<ConstView> views;
  views.reserve(list.size());
  for (const ConstView& view : list) {
    views.push_back(about(name_of(view), [&] {
      if (view.batch != 1) fail(Error::Kind::view, "it is a batch of {}; list each item(i)", view.batch);
      return resolve(view, purpose);
    }));
  }
  // Asking the driver about every image would outlast the kernel. Other memory lies at other addresses,
  // so on each side, host and GPU, the lowest and the highest speak for the rest.
  const auto place = [](const ConstView& view) { return reinterpret_cast<std::uintptr_t>(view.data); };
  for (const bool gpu : {false, true}) {
    auto side = list | std::views::filter([&](const ConstView& view) { return on_gpu(view.device) == gpu; });
    if (side.empty()) continue;
    const auto [lowest, highest] = std::ranges::minmax_element(side, {}, place);
    for (const auto& end : {lowest, highest}) checked(*end, purpose, name_of(*end));
  }
  return views;
}

std::vector<ConstView> check_main(const text::Script& script, MainInput input, Purpose purpose) {
  const bool given = input.is_list || input.views[0].width != 0 || input.views[0].height != 0;
  if (!takes_input(script)) {
    if (!given) return {};
    if (const text::Stage* generator = find_generator(script)) {
      generator->where.fail("{} makes an image of its own, so the pipeline takes no input",
                            generator->op->name);
    }
    fail(Error::Kind::pipeline, "no chain reads `in`, so the pipeline takes no main input");
  }
  if (!given) {
    fail(Error::Kind::pipeline,
         "the pipeline needs an input image, or a generator such as testcard(640, 480) first");
  }
  if (input.is_list) return checked_list(input.views, purpose);
  return {checked(input.views[0], purpose, [] { return "the input view"; })};
}

std::vector<ConstView> check_further(const std::vector<std::string>& names, const RunOptions& options,
                                     Purpose purpose) {
  const auto& given = options.inputs;
  for (const auto& [name, view] : given) {
    if (std::ranges::count(names, name) == 0) {
      fail(Error::Kind::pipeline, "the pipeline has no input '{}'{}", name,
           suggestion(name, {names.begin(), names.end()}));
    }
    if (std::ranges::count(given, name, &Named<ConstView>::name) > 1) {
      fail(Error::Kind::pipeline, "input '{}' is given twice", name);
    }
  }
  std::vector<ConstView> views;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(given, name, &Named<ConstView>::name);
    if (found == given.end())
      fail(Error::Kind::pipeline, "the pipeline needs an image for its input '{}'", name);
    views.push_back(
        checked(found->value, purpose, [&] { return fmt::format("the view of input '{}'", name); }));
  }
  return views;
}

std::string output_name(const RunOptions& options, int index) {
  return index == 0 ? "the output view"
                    : fmt::format("the view of output '{}'", options.outputs[index - 1].name);
}

}  // namespace

Inputs check_inputs(const text::Script& script, MainInput input, const RunOptions& options, Purpose purpose) {
  const std::vector<std::string> names = input_names(script);
  Inputs inputs{.main = check_main(script, input, purpose),
                .further = check_further(names, options, purpose),
                .image_by_image = input.is_list || !options.item_params.empty()};
  if (inputs.main.empty()) {
    inputs.batch = std::max(1, count(options.item_params));
    for (const ConstView& view : inputs.further) inputs.batch = std::max(inputs.batch, view.batch);
  } else {
    inputs.batch = input.is_list ? count(inputs.main) : inputs.main[0].batch;
  }
  for (int i = 0; i < count(names); ++i) {
    if (const int batch = inputs.further[i].batch; batch != 1 && batch != inputs.batch) {
      fail(Error::Kind::view, "input '{}' has {} images for a batch of {}; give one for all, or one for each",
           names[i], batch, inputs.batch);
    }
  }
  if (!options.item_params.empty() && count(options.item_params) != inputs.batch) {
    fail(Error::Kind::pipeline,
         "item_params has a size of {} for a batch of {}; give one entry for each image",
         options.item_params.size(), inputs.batch);
  }
  return inputs;
}

std::vector<View> check_outputs(const View& output, const RunOptions& options, Purpose purpose) {
  std::vector<View> views;
  views.reserve(1 + options.outputs.size());
  for (int i = 0; i <= count(options.outputs); ++i) {
    const auto name = [&] { return output_name(options, i); };
    views.push_back(checked(i == 0 ? output : options.outputs[i - 1].value, purpose, name));
    if (overlaps_itself(views[i]))
      fail(Error::Kind::view, "{}'s rows, planes or images overlap each other", name());
    for (int other = 0; other < i; ++other) {
      if (views[i].data != nullptr && views[other].data != nullptr && may_overlap(views[i], views[other])) {
        fail(Error::Kind::view, "{} overlaps {}; give each output memory of its own", name(),
             output_name(options, other));
      }
    }
  }
  return views;
}

BoundPlan bind_part(const PlanCache& compiler, Signature signature, const Inputs& inputs, int part,
                    const RunOptions& options) {
  device::Size size;
  if (!inputs.main.empty()) {
    const ConstView& view = inputs.view(0, part);
    signature.input = view.format;
    size = {view.width, view.height};
  }
  std::span<const NamedArgument> own_params;
  if (!options.item_params.empty()) own_params = options.item_params[part];
  try {
    return compiler.bind(std::move(signature), size, options.params, own_params, inputs.further);
  } catch (const Error& error) {
    if (!inputs.image_by_image) throw;
    fail(error.kind(), "image {}: {}", part, error.what());
  }
}

void check_sizes(const BoundPlan& bound, const Inputs& inputs, int part, std::span<const View> outputs) {
  for (int i = 0; i < count(outputs); ++i) {
    const Result& result = bound.compiled->stored[i];
    const auto [width, height] = bound.size(result.width_slot, result.height_slot);
    const Shape made{width, height, outputs[i].format, inputs.batch};
    if (outputs[i].shape() == made) continue;
    const std::string name = i == 0 ? "the output view" : fmt::format("the view of output '{}'", result.name);
    if (part == 0) {
      fail(Error::Kind::view, "{} is {}, but the pipeline makes {}", name, describe(outputs[i].shape()),
           describe(made));
    }
    fail(Error::Kind::view,
         "{} is {}, but image {} comes out as {}x{}; bring all to one size, with resize or letterbox", name,
         describe(outputs[i].shape()), part, width, height);
  }
}

Device device_for(MainInput input, const ConstView& output, const RunOptions& options) {
  if (options.device) return *options.device;
  for (const ConstView& view : input.views) {
    if (view.width != 0 && on_gpu(view.device)) return view.device;
  }
  if (on_gpu(output.device)) return output.device;
  for (const auto& [name, view] : options.inputs) {
    if (on_gpu(view.device)) return view.device;
  }
  for (const auto& [name, view] : options.outputs) {
    if (on_gpu(view.device)) return view.device;
  }
  return input.views.empty() || input.views[0].width == 0 ? output.device : input.views[0].device;
}

}  // namespace pf::api
