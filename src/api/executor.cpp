// Turns a run into jobs.
#include "api/executor.hpp"

#include <algorithm>
#include <bit>

#include "backend/cpu/cpu.hpp"
#include "backend/cuda/cuda.hpp"
#include "backend/reference/reference.hpp"
#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"

namespace pf::api {
namespace {

using plan::Buffer;

const backend::Backend& backend_for(Device device, Purpose purpose) {
  if (!on_gpu(device)) return device.kind == Device::Kind::cpu ? cpu::backend() : reference::backend();
  return purpose == Purpose::inspect ? cuda::backend_or_model(device.index) : cuda::backend(device.index);
}

bool can_reach(Device device, const ConstView& view) {
  return on_gpu(device) ? view.device == device : !on_gpu(view.device);
}

/// The view resolved and, for a real run, known to point at the kind of memory that it claims.
template <class Void>
BasicView<Void> checked(const BasicView<Void>& view, const char* role, Purpose purpose) {
  try {
    const BasicView<Void> resolved = view.resolved();
    if (purpose != Purpose::run) return resolved;
    if (view.data == nullptr) fail(Error::Kind::view, "its data is null");
    cuda::check_residence(resolved);
    return resolved;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::view) throw;
    fail(Error::Kind::view, "the {} view is wrong: {}", role, error.what());
  }
}

void check_output(const View& output, const Shape& expected) {
  if (output.shape() != expected) {
    fail(Error::Kind::view, "the output view is {}, but the pipeline makes {}", describe(output.shape()),
         describe(expected));
  }
  if (overlaps_itself(output))
    fail(Error::Kind::view, "the output view's rows, planes or images overlap each other");
}

/// Whether writing `output` could change pixels of `input` that are still to be read.
bool clobbers(const plan::Plan& plan, const ConstView& input, const View& output) {
  if (input.data == nullptr || output.data == nullptr || !may_overlap(input, output)) return false;
  const plan::Kernel& last = plan.kernels.back();
  const auto is_input = [&](const plan::Port& port) {
    return plan.buffers[port.buffer].role == Buffer::Role::input;
  };
  return std::ranges::any_of(last.inputs, is_input) && (last.filter || !same_pixels(input, output));
}

/// A view with the memory behind it, if that is the run's own.
struct Held {
  View view;
  std::shared_ptr<void> memory;
};

class Run {
 public:
  Run(Device device, const RunOptions& options, Purpose purpose, const JobVisitor& visit)
      : device_(device),
        backend_(backend_for(device, purpose)),
        options_(options),
        purpose_(purpose),
        visit_(visit) {}

  void operator()(const Compiler& compiler, ConstView input, const View& output) const {
    const Signature signature{input.format, output.format, &backend_, options_.fast && on_gpu(device_)};
    const Bound bound = compiler.bind(signature, {input.width, input.height}, options_.params);
    const auto [width, height] = bound.output_size();
    check_output(output, {width, height, output.format, input.batch});

    const Held target = can_reach(device_, output) ? Held{output, nullptr} : scratch(output.shape());
    Held source;
    if (takes_input(compiler.script())) {
      const bool foreign = !can_reach(device_, input);
      if (foreign || clobbers(bound.compiled->plan, input, target.view)) {
        source = scratch(input.shape());
        foreign ? transfer(input, source.view) : copy(input, source.view);
        input = source.view;
      }
    }
    visit_jobs(bound, input, target.view);
    if (!can_reach(device_, output)) transfer(target.view, output);
  }

 private:
  [[nodiscard]] Held scratch(const Shape& shape, Stride pitch = {}) const {
    View view =
        View{nullptr, shape.width, shape.height, pitch, shape.format, device_, shape.batch}.resolved();
    if (purpose_ != Purpose::run) return {view, nullptr};
    const std::shared_ptr<void> memory = backend_.scratch(view.batch_stride * view.batch, options_.stream);
    view.data = memory.get();
    return {view, memory};
  }

  void transfer(const ConstView& from, const View& to) const {
    if (purpose_ == Purpose::run) cuda::copy(from, to, options_.stream);
  }

  /// Within the device, by the empty pipeline.
  void copy(ConstView from, View to) const {
    static const Compiler empty;
    from.format.bits = to.format.bits = 0;  // Or codes above full scale would be clamped.
    visit_jobs(empty.bind({from.format, to.format, &backend_}, {from.width, from.height}, {}), from, to);
  }

  /// Planar f32, with rows aligned for the widest loads.
  [[nodiscard]] Held temporary(const Bound& bound, const Buffer& buffer, int batch) const {
    const auto [width, height] = bound.size(buffer.width_slot, buffer.height_slot);
    const Format format{
        .type = SampleType::f32, .order = standard_order(buffer.storage.samples), .layout = Layout::planar};
    return scratch({width, height, format, batch}, round_up(std::ptrdiff_t{4} * width, 64));
  }

  void visit_jobs(const Bound& bound, const ConstView& input, const View& output) const {
    const plan::Plan& plan = bound.compiled->plan;
    std::vector<Held> temporaries(plan.kernels.size() > 1 ? plan.buffers.size() : 0);
    const auto plane_of = [&](const plan::Port& port) {
      const Buffer& buffer = plan.buffers[port.buffer];
      ConstView view = buffer.role == Buffer::Role::input ? input : ConstView(output);
      if (buffer.role == Buffer::Role::temporary) {
        Held& held = temporaries[port.buffer];
        if (held.view.width == 0) held = temporary(bound, buffer, output.batch);
        view = held.view;
      }
      // As a number, because a dry run's null is offset too.
      const auto address = reinterpret_cast<std::intptr_t>(view.data) + port.plane * view.plane_stride;
      return backend::Plane{std::bit_cast<std::byte*>(address), view.pitch, view.batch_stride};
    };

    for (int k = 0; k < count(plan.kernels); ++k) {
      const plan::Kernel& kernel = plan.kernels[k];
      const Buffer& result = plan.buffers[kernel.outputs.front().buffer];
      backend::Job job{.source = bound.size(kernel.width_slot, kernel.height_slot),
                       .target = bound.size(result.width_slot, result.height_slot),
                       .batch = output.batch,
                       .uniforms = uniforms_of(kernel, bound),
                       .stream = options_.stream,
                       .threads = options_.threads};
      std::ranges::transform(kernel.inputs, std::back_inserter(job.inputs), plane_of);
      std::ranges::transform(kernel.outputs, std::back_inserter(job.outputs), plane_of);
      visit_(bound, k, job);
      for (const plan::Port& port : kernel.inputs) {
        const Buffer& read = plan.buffers[port.buffer];
        if (read.role == Buffer::Role::temporary && read.last_reader == k) temporaries[port.buffer] = {};
      }
    }
  }

  static std::vector<std::uint32_t> uniforms_of(const plan::Kernel& kernel, const Bound& bound) {
    std::vector<std::uint32_t> bits(kernel.uniforms.size());
    std::ranges::transform(kernel.uniforms, bits.begin(), [&](const plan::Uniform& uniform) {
      const double value = bound.values[uniform.slot];
      return uniform.kind == ir::Kind::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                           : std::bit_cast<std::uint32_t>(static_cast<std::int32_t>(value));
    });
    return bits;
  }

  Device device_;
  const backend::Backend& backend_;
  const RunOptions& options_;
  Purpose purpose_;
  const JobVisitor& visit_;
};

}  // namespace

Device device_for(const ConstView& input, const ConstView& output, const RunOptions& options) {
  const bool output_decides = input.width == 0 || (on_gpu(output.device) && !on_gpu(input.device));
  return options.device.value_or(output_decides ? output.device : input.device);
}

void check_input(const Compiler& compiler, const Shape& input) {
  const bool given = input.width != 0 || input.height != 0;
  if (takes_input(compiler.script()) && !given) {
    fail(Error::Kind::pipeline,
         "the pipeline needs an input image, or a generator such as testcard(640, 480) first");
  }
  if (!takes_input(compiler.script()) && given) {
    compiler.script().stages.front()->where.fail(
        "{} makes an image of its own, so the pipeline takes no input",
        compiler.script().stages.front()->op->name);
  }
}

void for_each_job(const Compiler& compiler, const ConstView& input, const View& output,
                  const RunOptions& options, Purpose purpose, const JobVisitor& visit) {
  const DefaultFloatMode float_mode;
  if (options.threads < 0)
    fail(Error::Kind::pipeline, "threads is {}; give a count, or 0 for all", options.threads);
  check_input(compiler, input.shape());
  const Run run(device_for(input, output, options), options, purpose, visit);
  const ConstView source = takes_input(compiler.script()) ? checked(input, "input", purpose) : ConstView{};
  run(compiler, source, checked(output, "output", purpose));
}

}  // namespace pf::api
