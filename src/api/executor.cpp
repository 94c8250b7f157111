// Carries out a run, with copies of the views that the device cannot reach or that an output would overwrite.
#include "api/executor.hpp"

#include <algorithm>

#include "api/aliasing.hpp"
#include "backend/cpu/cpu.hpp"
#include "backend/cuda/cuda.hpp"
#include "backend/reference/reference.hpp"
#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "base/views.hpp"

namespace pf::api {
namespace {

/// Stands dense copies in for the caller's views, and holds their memory until the run is over.
class Staging {
 public:
  Staging(const Launcher& launcher, Device device) : launcher_(launcher), device_(device) {}

  [[nodiscard]] bool reaches(const ConstView& view) const {
    return on_gpu(device_) ? view.device == device_ : !on_gpu(view.device);
  }

  View allocate(const Shape& shape) {
    void* const data = memory_.emplace_back(launcher_.scratch(dense_bytes(shape))).get();
    return View{data, shape.width, shape.height, {}, shape.format, device_, shape.batch}.resolved();
  }

  void transfer(const ConstView& from, const View& to) const {
    if (launcher_.purpose == Purpose::run) cuda::copy(from, to, launcher_.options.stream);
  }

  /// Replaces `input` by a copy if it lives elsewhere, or is `in_the_way` of an output.
  void bring(ConstView& input, std::string_view name, const auto& in_the_way) {
    if (reaches(input) && !in_the_way()) return;
    const View staged = allocate(input.shape());
    if (!reaches(input)) {
      transfer(input, staged);
    } else if (!input.format.is_yuv()) {
      copy(input, staged, name);
    } else {
      for (int p = 0; p < input.format.planes(); ++p) copy(bytes_of(input, p), bytes_of(staged, p), name);
    }
    input = staged;
  }

 private:
  static View bytes_of(const ConstView& view, int plane) {
    const auto [data, pitch, batch_stride, row_bytes, rows] = plane_of(view, plane);
    if (row_bytes > max_side)
      fail(Error::Kind::view, "{} is too wide to overlap an output", describe(view.shape()));
    return View{data,        static_cast<int>(row_bytes), rows, pitch, Format::gray8, view.device, view.batch,
                batch_stride}
        .resolved();
  }

  /// Within the device, by the empty pipeline.
  void copy(ConstView from, View to, std::string_view name) const {
    static const Compiler empty;
    from.format.bits = to.format.bits = 0;  // Or codes above full scale would be clamped.
    const Bound bound =
        empty.bind({from.format, to.format, &launcher_.backend}, {from.width, from.height}, {});
    launcher_.launch({&bound, 1}, {.main = {from}, .further = {}, .batch = from.batch}, {&to, 1}, name);
  }

  const Launcher& launcher_;
  Device device_;
  std::vector<std::shared_ptr<void>> memory_;
};

void bring_inputs(Staging& staging, Inputs& inputs, std::span<const View> outputs,
                  std::span<const Bound> bounds, const text::Script& script) {
  const auto bring = [&](ConstView& input, int index, std::string_view name) {
    const auto harms = [&](const Bound& bound) {
      return clobbers(bound.compiled->plan, index, input, outputs);
    };
    staging.bring(input, name, [&] {
      if (!touches(input, outputs)) return false;
      // Parts run in any order, so whatever their plans do, each has to keep to its own pixels.
      const auto in_place = [&](const View& output) {
        return !touches(input, {&output, 1}) || same_pixels(input, output);
      };
      return (bounds.size() > 1 && !std::ranges::all_of(outputs, in_place)) ||
             std::ranges::any_of(bounds, harms);
    });
  };
  for (ConstView& input : inputs.main) bring(input, 0, "input");
  const std::vector<std::string> names = input_names(script);
  for (int i = 0; i < count(names); ++i) bring(inputs.further[i], i + 1, names[i]);
}

}  // namespace

const backend::Backend& backend_for(Device device, Purpose purpose) {
  if (!on_gpu(device)) return device.kind == Device::Kind::cpu ? cpu::backend() : reference::backend();
  return purpose == Purpose::inspect ? cuda::backend_or_model(device.index) : cuda::backend(device.index);
}

void for_each_launch(const Compiler& compiler, MainInput input, const View& output, const RunOptions& options,
                     Purpose purpose, const LaunchVisitor& visit) {
  const DefaultFloatMode float_mode;
  if (options.threads < 0)
    fail(Error::Kind::pipeline, "threads is {}; give a count, or 0 for all", options.threads);
  if (options.max_steps < 1)
    fail(Error::Kind::pipeline, "max_steps is {}; it must be at least 1", options.max_steps);
  const Device device = device_for(input, output, options);
  const Launcher launcher{backend_for(device, purpose), options, purpose, visit};
  Inputs inputs = check_inputs(compiler.script(), input, options, purpose);
  const std::vector<View> outputs = check_outputs(output, options, purpose);

  Signature signature{.output = output.format,
                      .backend = &launcher.backend,
                      .hardware_math = options.fast && on_gpu(device),
                      .max_steps = options.max_steps};
  for (const auto& [name, view] : options.outputs) signature.further_outputs.emplace_back(name, view.format);
  std::vector<Bound> bounds;
  bounds.reserve(inputs.parts());
  for (int part = 0; part < inputs.parts(); ++part) {
    bounds.push_back(bind_part(compiler, signature, inputs, part, options));
    check_sizes(bounds.back(), inputs, part, outputs);
  }

  Staging staging(launcher, device);
  std::vector<View> targets = outputs;
  for (View& target : targets) {
    if (!staging.reaches(target)) target = staging.allocate(target.shape());
  }
  bring_inputs(staging, inputs, targets, bounds, compiler.script());
  launcher.launch(bounds, inputs, targets);
  for (int i = 0; i < count(outputs); ++i) {
    if (!staging.reaches(outputs[i])) staging.transfer(targets[i], outputs[i]);
  }
}

}  // namespace pf::api
