// Checks the views and options of a run, and binds its plans.
#include "runtime/request.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "ops/op.hpp"
#include "runtime/devices.hpp"
#include "runtime/regions.hpp"
#include "runtime/transfer_size.hpp"

namespace pf::runtime {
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
    if (purpose == Purpose::run) check_residence(resolved);
    return resolved;
  });
}

void add_list(std::vector<ConstView>& views, std::span<const ConstView> list, Purpose purpose) {
  if (list.empty()) fail(Error::Kind::view, "the list has no images; a run needs at least one");
  const auto name_of = [&](const ConstView& view) {
    return [index = &view - list.data()] { return fmt::format("image {} of the list", index); };
  };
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
}

void add_main(std::vector<ConstView>& views, const text::Script& script, MainInput input, Purpose purpose) {
  const bool given = input.is_list || input.views[0].width != 0 || input.views[0].height != 0;
  if (!takes_input(script)) {
    if (!given) return;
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
  if (input.is_list) return add_list(views, input.views, purpose);
  views.push_back(checked(input.views[0], purpose, [] { return "the input view"; }));
}

/// See Signature::array_params.
std::vector<int> array_params_of(const PlanCache& plans, const RunOptions& options) {
  std::vector<int> indices;
  const std::vector<text::Param>& params = plans.script().params;
  for (int i = 0; options.inputs.size() > plans.input_names().size() && i < count(params); ++i) {
    if (std::ranges::count(options.inputs, params[i].name, &Named<ConstView>::name) != 0)
      indices.push_back(i);
  }
  return indices;
}

void add_further(std::vector<ConstView>& views, const PlanCache& plans, const RunOptions& options,
                 Purpose purpose) {
  const auto& given = options.inputs;
  std::vector<std::string> names = plans.input_names();
  const std::vector<text::Param>& params = plans.script().params;
  for (const int index : array_params_of(plans, options)) names.push_back(params[index].name);
  for (const auto& [name, view] : given) {
    if (std::ranges::count(names, name) == 0 && std::ranges::count(params, name, &text::Param::name) == 0) {
      fail(Error::Kind::pipeline, "the pipeline has no input '{}'{}", name,
           suggestion(name, {names.begin(), names.end()}));
    }
    if (std::ranges::count(given, name, &Named<ConstView>::name) > 1) {
      fail(Error::Kind::pipeline, "input '{}' is given twice", name);
    }
  }
  for (const std::string& name : names) {
    const auto found = std::ranges::find(given, name, &Named<ConstView>::name);
    if (found == given.end())
      fail(Error::Kind::pipeline, "the pipeline needs an image for its input '{}'", name);
    views.push_back(
        checked(found->value, purpose, [&] { return fmt::format("the view of input '{}'", name); }));
  }
}

std::string output_name(const RunOptions& options, int index) {
  return index == 0 ? "the output view"
                    : fmt::format("the view of output '{}'", options.outputs[index - 1].name);
}

void check_counts(const RunOptions& options) {
  if (options.threads < 0)
    fail(Error::Kind::pipeline, "threads is {}; give a count, or 0 for all", options.threads);
  if (options.slices < 0 || options.slices > max_slices)
    fail(Error::Kind::pipeline, "slices is {}; give a count up to {}, or 0 to have it chosen", options.slices,
         max_slices);
  if (options.max_steps < 1)
    fail(Error::Kind::pipeline, "max_steps is {}; it must be at least 1", options.max_steps);
}

/// Gives the request their views and their counts, but no operands yet.
void check_inputs(Request& request, const PlanCache& plans, MainInput input, const RunOptions& options,
                  Purpose purpose) {
  auto& [device, views, operands, bound, region] = request;
  views.clear();
  operands.all.clear();
  operands.overlaps.clear();
  views.reserve(input.views.size() + options.inputs.size() + 1 + options.outputs.size());
  add_main(views, plans.script(), input, purpose);
  operands.main_inputs = count(views);
  add_further(views, plans, options, purpose);
  operands.inputs = count(views);

  int& images = operands.images;
  if (operands.main_inputs == 0) {
    images = std::max(1, count(options.item_params));
    for (const ConstView& view : views) images = std::max(images, view.batch);
  } else {
    images = input.is_list ? operands.main_inputs : views[0].batch;
  }
  check_batch_sizes(options, images);
}

void add_outputs(Request& request, const View& output, const RunOptions& options, Purpose purpose) {
  for (int i = 0; i <= count(options.outputs); ++i) {
    const auto name = [&] { return output_name(options, i); };
    const ConstView view = checked(i == 0 ? output : options.outputs[i - 1].value, purpose, name);
    if (overlaps_itself(view))
      fail(Error::Kind::view, "{}'s rows, planes or images overlap each other", name());
    for (int number = 0; view.data != nullptr && number < count(request.views); ++number) {
      const ConstView& other = request.views[number];
      if (other.data == nullptr || !may_overlap(view, other)) continue;
      if (number >= request.operands.inputs) {
        fail(Error::Kind::view, "{} overlaps {}; give each output memory of its own", name(),
             output_name(options, number - request.operands.inputs));
      }
      request.operands.overlaps.push_back({number, count(request.views), same_pixels(other, view) ? 1 : 0});
    }
    request.views.push_back(view);
  }
}

Operand operand_of(const ConstView& view, int number, const device::Device& device) {
  Operand operand{view.shape(), view.device,
                  !on_gpu(view.device) && view.data != nullptr && device.is_pinned(view)};
  operand.planes.places[0] = {Operands::base_of(number, 0), 0, view.pitch,
                              view.batch > 1 ? +view.batch_stride : 0};
  if (!view.format.is_yuv()) operand.planes.stride = view.plane_stride;
  for (int p = 1; view.format.is_yuv() && p < view.format.planes(); ++p) {
    const PlaneRows plane = plane_of(view, p);
    operand.planes.places.at(p) = {Operands::base_of(number, p), 0, plane.pitch,
                                   view.batch > 1 ? plane.batch_stride : 0};
  }
  return operand;
}

/// `signature` says all but the formats of the inputs. Errors name the image if each has a plan of its own.
void bind_plan(BoundPlan& bound, const PlanCache& plans, Signature& signature, const Request& request,
               MainInput input, const RunOptions& options, std::optional<int> image) try {
  const Operands& operands = request.operands;
  device::Size size;
  if (operands.main_inputs > 0) {
    const ConstView& view = request.views[operands.input(0, image.value_or(0))];
    signature.input = view.format;
    size = {view.width, view.height};
    if (!input.orientations.empty())
      signature.orientation = input.orientations[operands.input(0, image.value_or(0))];
  }
  std::span<const NamedArgument> own_params;
  if (image && !options.item_params.empty()) own_params = options.item_params[*image];
  plans.rebind(bound, signature, size, options.params, own_params,
               std::span(request.views).first(operands.inputs).subspan(operands.main_inputs));
} catch (const Error& error) {
  if (!image) throw;
  fail(error.kind(), "image {}: {}", input.first_number + *image, error.what());
}

/// Throws unless the outputs have the sizes that the plan of that image makes.
void check_sizes(const BoundPlan& bound, int image, std::span<const ConstView> outputs, int images) {
  for (int i = 0; i < count(outputs); ++i) {
    const Result& result = bound.compiled->stored[i];
    const auto [width, height] = bound.size(result.width_slot, result.height_slot);
    if (outputs[i].width == width && outputs[i].height == height && outputs[i].batch == images) continue;
    const std::string name = i == 0 ? "the output view" : fmt::format("the view of output '{}'", result.name);
    if (image == 0) {
      fail(Error::Kind::view, "{} is {}, but the pipeline makes {}", name, describe(outputs[i].shape()),
           describe(Shape{width, height, outputs[i].format, images}));
    }
    fail(Error::Kind::view,
         "{} is {}, but image {} comes out as {}x{}; bring all to one size, with resize or letterbox", name,
         describe(outputs[i].shape()), image, width, height);
  }
}

std::string describe(const Box& box) {
  return fmt::format("the {}x{} region at ({}, {})", box.width, box.height, box.x, box.y);
}

plan::Box check_region(const RunOptions& options, std::span<const ConstView> outputs) {
  const ConstView& main = outputs.front();
  if (!options.region) return {0, 0, main.width, main.height};
  const Box& asked = *options.region;
  if (asked.width < 1 || asked.height < 1)
    fail(Error::Kind::view, "{} has no pixels; width and height must be at least 1", describe(asked));
  if (asked.x < 0 || asked.y < 0 || asked.width > main.width - asked.x ||
      asked.height > main.height - asked.y) {
    fail(Error::Kind::view, "{} does not lie inside the {}x{} output; the output view is the whole image",
         describe(asked), main.width, main.height);
  }
  const plan::Box region{asked.x, asked.y, asked.x + asked.width, asked.y + asked.height};
  for (int i = 0; i < count(outputs); ++i) {
    const ConstView& output = outputs[i];
    if (output.width != main.width || output.height != main.height) {
      fail(Error::Kind::view,
           "a region needs outputs of one size, but '{}' is {}x{} and the main one {}x{}; leave out '{}', or "
           "the region",
           options.outputs[i - 1].name, output.width, output.height, main.width, main.height,
           options.outputs[i - 1].name);
    }
    if (with_whole_chroma(region, output.shape()) != region) {
      fail(Error::Kind::view,
           "{} cuts between pixels of {} that share their chroma; put its edges on even {}", describe(asked),
           output.format.name(), chroma_step_y(output.format) > 1 ? "columns and rows" : "columns");
    }
  }
  return region;
}

bool goes_image_by_image(MainInput input, const RunOptions& options) {
  return input.is_list || !options.item_params.empty();
}

}  // namespace

void check_batch_sizes(const RunOptions& options, int images) {
  for (const auto& [name, view] : options.inputs) {
    if (view.batch != 1 && view.batch != images) {
      fail(Error::Kind::view, "input '{}' has {} images for a batch of {}; give one for all, or one for each",
           name, view.batch, images);
    }
  }
  if (!options.item_params.empty() && count(options.item_params) != images) {
    fail(Error::Kind::pipeline,
         "item_params has a size of {} for a batch of {}; give one entry for each image",
         options.item_params.size(), images);
  }
}

plan::Box box_read(const Request& request, int image) {
  const Operands& operands = request.operands;
  const std::span outputs = std::span(operands.all).subspan(operands.inputs);
  std::vector<plan::Box> boxes;
  for (const Operand& output : outputs)
    boxes.push_back(request.region == outputs.front().whole() ? output.whole() : request.region);
  const BoundPlan& bound = request.plans[request.plans.size() > 1 ? image : 0];
  return box_used(bound, footprint_of(bound, boxes, outputs, true), plan::Buffer::Role::input, 0,
                  operands[operands.input(0, image)].shape);
}

Request check_request(const PlanCache& plans, const Call& call, Device device, Purpose purpose,
                      Request request) {
  const auto& [input, output, options] = call;
  check_counts(options);
  if (const std::optional<RunOptions> padded = with_largest_size(plans, input, options))
    return check_request(plans, {input, output, *padded}, device, purpose, std::move(request));
  Signature signature{
      .output = output.format,
      .device = purpose == Purpose::compile
                    ? request.device
                    : &(purpose == Purpose::inspect ? device_or_model(device) : open_device(device)),
      .hardware_math = options.fast && on_gpu(device),
      .flattens = options.flatten,
      .max_steps = options.max_steps,
      .array_params = array_params_of(plans, options),
      .masks = options.masks};
  for (const auto& [name, view] : options.outputs) signature.further_outputs.emplace_back(name, view.format);

  check_inputs(request, plans, input, options, purpose);
  request.device = signature.device;
  add_outputs(request, output, options, purpose);
  Operands& operands = request.operands;
  const std::span<const ConstView> outputs = std::span(request.views).subspan(operands.inputs);

  const bool is_each = goes_image_by_image(input, options);
  request.plans.resize(is_each ? operands.images : 1);
  for (int image = 0; image < count(request.plans); ++image) {
    BoundPlan& bound = request.plans[image];
    bound.compiled = image > 0 ? request.plans[image - 1].compiled : nullptr;
    bind_plan(bound, plans, signature, request, input, options,
              is_each ? std::optional(image) : std::nullopt);
    check_sizes(bound, input.first_number + image, outputs, operands.images);
  }
  request.region = check_region(options, outputs);
  operands.all.reserve(request.views.size());
  for (const ConstView& view : request.views)
    operands.all.push_back(operand_of(view, count(operands.all), *request.device));
  return request;
}

Traced trace(const PlanCache& plans, MainInput input, const RunOptions& options, bool wants_steps) {
  if (const std::optional<RunOptions> padded = with_largest_size(plans, input, options))
    return trace(plans, input, *padded, wants_steps);
  Request request;
  check_inputs(request, plans, input, options, Purpose::inspect);
  Traced traced{{}, request.operands.images};
  Signature signature{
      .array_params = array_params_of(plans, options), .masks = options.masks, .wants_steps = wants_steps};
  bind_plan(traced.plan, plans, signature, request, input, options,
            goes_image_by_image(input, options) ? std::optional(0) : std::nullopt);
  return traced;
}

std::optional<RunOptions> with_largest_size(const PlanCache& plans, MainInput input,
                                            const RunOptions& options) {
  if (!goes_image_by_image(input, options)) return std::nullopt;
  const auto is_open = [&](std::string_view name) {
    return std::ranges::count(plans.script().params, name, &text::Param::name) != 0 &&
           std::ranges::count(options.params, name, &NamedArgument::name) == 0;
  };
  if (std::ranges::none_of(ops::padded_size_params, is_open)) return std::nullopt;

  Request request;
  check_inputs(request, plans, input, options, Purpose::inspect);
  Signature signature{.array_params = array_params_of(plans, options), .masks = options.masks};
  std::array largest{0.0, 0.0};
  BoundPlan bound;
  for (int image = 0; image < request.operands.images; ++image) {
    bind_plan(bound, plans, signature, request, input, options, image);
    for (int i = 0; const int slot : bound.compiled->unpadded_slots) {
      double& side = largest.at(i++ % 2);
      side = std::max(side, bound.values[slot]);
    }
  }
  RunOptions padded = options;
  for (int axis = 0; const std::string_view name : ops::padded_size_params) {
    if (is_open(name) && largest.at(axis) > 0) padded.params.push_back({std::string(name), largest.at(axis)});
    ++axis;
  }
  return padded.params.size() > options.params.size() ? std::optional(std::move(padded)) : std::nullopt;
}

Device device_for(const Call& call) {
  const auto& [input, output, options] = call;
  if (options.device && *options.device != Device::automatic()) return *options.device;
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

}  // namespace pf::runtime
