// Runs a kernel by its definition, with a whole image between one step and the next.
#include "reference/reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fork_guard.hpp"
#include "base/host_memory.hpp"
#include "device/host_prologue.hpp"
#include "device/host_tables.hpp"
#include "device/relayout.hpp"
#include "ir/evaluate.hpp"
#include "reference/interpreter.hpp"

namespace pf::reference {
namespace {

using device::Box;
using device::Job;

void for_each_pixel(const Box& box, const auto& visit) {
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) visit(x, y);
  }
}

/// A box of an image.
struct Picture {
  Picture(const Box& box, int channels)
      : box(box),
        channels(channels),
        memory(allocate_on_host(sizeof(Bits) * channels * box.width() * box.height())) {}

  [[nodiscard]] std::span<Bits> at(int x, int y) const {
    const std::ptrdiff_t pixel = std::ptrdiff_t{y - box.top} * box.width() + (x - box.left);
    return {static_cast<Bits*>(memory.get()) + pixel * channels, static_cast<std::size_t>(channels)};
  }

  Box box;
  int channels;
  std::shared_ptr<void> memory;
};

/// The source samples of one output along an axis, and their weights. An index of -1 is the border's
/// constant.
struct Terms {
  std::vector<std::pair<int, Bits>> taps;
  float start = 0;
  std::optional<float> factor;
};

Terms fixed_terms(const plan::Taps& taps, int output, int size, const Job& job) {
  Terms terms{{}, -0.0F, {}};  // Adding to -0 is the same as starting from the first product.
  for (int k = 0; k < taps.count; ++k) {
    const int index = border_index(taps.border, std::int64_t{output} * taps.step - taps.anchor() + k, size);
    const Bits weight = job.uniforms[taps.first_tap + k];
    if (!taps.skips_zeros || std::bit_cast<float>(weight) != 0) terms.taps.emplace_back(index, weight);
  }
  return terms;
}

/// See ir::Window::whole_total.
void make_whole(Terms& terms, float unit) {
  float running = 0;
  Bits before = 0;
  for (auto& [index, weight] : terms.taps) {
    running += std::bit_cast<float>(weight);
    const Bits total =
        ir::evaluate(ir::Op::round_to_int, ir::Kind::f32, {std::bit_cast<Bits>(running * unit)}, 0);
    weight = total - std::exchange(before, total);
  }
}

Terms window_terms(const plan::Window& window, Interpreter program, int output, int size, const Job& job) {
  Terms terms;
  const auto first = static_cast<std::int32_t>(program({}, output, 0)[0]);
  const auto taps = static_cast<std::int32_t>(program({}, output, 0)[1]);
  float total = 0;
  for (int k = 0; k < taps; ++k) {
    const Bits weight = program({}, output, k)[2];
    if (ir::as_number(window.kind(), weight) == 0) continue;
    terms.taps.emplace_back(std::clamp(first + k, 0, size - 1), weight);
    total += std::bit_cast<float>(weight);
  }
  if (window.whole_total) make_whole(terms, static_cast<float>(job.uniforms[*window.whole_total]) / total);
  if (window.normalize) terms.factor = 1 / total;
  return terms;
}

Bits weigh(const Terms& terms, ir::Kind kind, const auto& sample) {
  float sum = terms.start;
  Bits whole = 0;
  for (const auto& [index, weight] : terms.taps) {
    sum = std::fma(std::bit_cast<float>(weight), std::bit_cast<float>(sample(index)), sum);
    whole += weight * sample(index);
  }
  return kind == ir::Kind::i32 ? whole : std::bit_cast<Bits>(terms.factor ? sum * *terms.factor : sum);
}

/// One axis of a job's filter.
struct Axis {
  const plan::Taps& taps;
  int size;  ///< Of the source.
  const plan::Kernel& kernel;
  const Job& job;
  int image;

  [[nodiscard]] Terms terms(int output) const {
    return taps.window
               ? window_terms(*taps.window, {taps.window->program, kernel, job, image}, output, size, job)
               : fixed_terms(taps, output, size, job);
  }

  /// The first source sample that these outputs read, and the one past the last.
  [[nodiscard]] std::pair<int, int> under(int first_output, int end_output) const {
    int first = size;
    int end = 0;
    for (int i = first_output; i < end_output; ++i) {
      for (const auto& [index, weight] : terms(i).taps) {
        if (index < 0) continue;
        first = std::min(first, index);
        end = std::max(end, index + 1);
      }
    }
    return {std::min(first, end), end};
  }
};

Picture resample(const Picture& in, const Axis& axis, bool along_x, const Box& box, ir::Kind kind) {
  Picture out(box, in.channels);
  const Box turned = along_x ? box : Box{box.top, box.left, box.bottom, box.right};
  for (int i = turned.left; i < turned.right; ++i) {
    const Terms terms = axis.terms(i);
    for (int j = turned.top; j < turned.bottom; ++j) {
      const auto pixel = [&](const Picture& picture, int index) {
        return along_x ? picture.at(index, j) : picture.at(j, index);
      };
      for (int c = 0; c < in.channels; ++c) {
        pixel(out, i)[c] = weigh(terms, kind, [&](int index) {
          return index < 0 ? axis.job.uniforms[axis.taps.first_fill + c] : pixel(in, index)[c];
        });
      }
    }
  }
  return out;
}

/// `values` gives those of a pixel.
void reduce(const plan::Reduction& reduction, const Job& job, int image, int channels, const auto& values) {
  using enum ir::Reduce::Total;
  const int width = job.source.width / reduction.tiles_across;
  const int height = job.source.height / reduction.tiles_down;
  for_each_pixel({0, 0, reduction.tiles_across, reduction.tiles_down}, [&](int column, int row) {
    std::vector totals(channels, std::vector<std::int64_t>(reduction.words));
    for_each_pixel({column * width, row * height, (column + 1) * width, (row + 1) * height},
                   [&](int x, int y) {
                     for (int c = 0; const Bits value : values(x, y)) {
                       std::vector<std::int64_t>& own = totals[c++];
                       if (reduction.total == sum) own[0] += static_cast<std::int32_t>(value);
                       if (reduction.total == maximum) own[0] = std::max<std::int64_t>(own[0], value);
                       if (reduction.counts() && value < own.size()) ++own[value];
                     }
                   });
    for (int c = 0; c < channels; ++c) {
      if (reduction.total == sum) totals[c][1] = totals[c][0] >> 32;
      Bits running = 0;
      for (std::ptrdiff_t i = 0; i < reduction.words; ++i) {
        auto word = static_cast<Bits>(totals[c][i]);
        if (reduction.total == running_counts) word = running += std::min(word, job.uniforms[reduction.cap]);
        std::memcpy(job.outputs[0].row(image, row * channels + c) +
                        4 * (std::ptrdiff_t{column} * reduction.words + i),
                    &word, 4);
      }
    }
  });
}

class Executable final : public device::Executable {
 public:
  explicit Executable(plan::Kernel kernel) : kernel_(std::move(kernel)) {}

  void run(const Job& job) const override {
    for (int image = 0; image < job.batch; ++image)
      kernel_.relayout != plan::Relayout::none ? relayout(job, image) : run_one(job, image);
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& /*job*/) const override {
    return {"runs one sample at a time, on one thread"};
  }

 private:
  void relayout(const Job& job, int image) const {
    const device::RelayoutJob sides(kernel_, job);
    const plan::Port& port = kernel_.interleaved();
    for_each_pixel({0, 0, job.box().width(), job.box().height()}, [&](std::ptrdiff_t x, int y) {
      for (int s = 0; s < port.samples; ++s) {
        std::byte* from = sides.pixels.row(image, y) + (x * port.samples + s) * port.sample_bytes;
        std::byte* to = sides.planes.row(image, y) + s * sides.plane_stride + x * port.sample_bytes;
        if (kernel_.relayout == plan::Relayout::from_planes) std::swap(from, to);
        std::memcpy(to, from, port.sample_bytes);
      }
    });
  }

  void run_one(const Job& job, int image) const {
    Interpreter head(kernel_.head, kernel_, job, image);
    std::vector<Bits> loaded(kernel_.head.inputs.size());
    const auto load = [&](int x, int y) {
      for_each_sample(kernel_.inputs, job.inputs, image, x, y,
                      [&](int number, const std::byte* sample, int bytes) {
                        loaded[number] = 0;
                        std::memcpy(&loaded[number], sample, bytes);
                      });
      return head(loaded, x, y);
    };
    const auto store = [&](int x, int y, std::span<const Bits> values) {
      for_each_sample(
          kernel_.outputs, job.outputs, image, x, y,
          [&](int number, std::byte* sample, int bytes) { std::memcpy(sample, &values[number], bytes); });
    };
    if (kernel_.reduction) return reduce(*kernel_.reduction, job, image, count(kernel_.head.outputs), load);
    const Box box = job.box();
    if (!kernel_.filter) {
      for_each_pixel(box, [&](int x, int y) { store(x, y, load(x, y)); });
      return;
    }

    const plan::Filter& filter = *kernel_.filter;
    const Axis down{filter.y, job.source.height, kernel_, job, image};
    const Axis across{filter.x, job.source.width, kernel_, job, image};
    const auto [top, bottom] = down.under(box.top, box.bottom);
    const auto [left, right] = across.under(box.left, box.right);
    Picture picture({left, top, right, bottom}, filter.channels);
    for_each_pixel(picture.box,
                   [&](int x, int y) { std::ranges::copy(load(x, y), picture.at(x, y).begin()); });
    picture = resample(picture, down, false, {left, box.top, right, box.bottom}, filter.kind);
    picture = resample(picture, across, true, box, filter.kind);
    Interpreter tail(kernel_.tail, kernel_, job, image);
    for_each_pixel(box, [&](int x, int y) { store(x, y, tail(picture.at(x, y), x, y)); });
  }

  plan::Kernel kernel_;
};

class Backend final : public device::Device {
 public:
  Backend() : Device(pf::Device::reference()) {}

  /// Cutting at every chance makes each comparison with another back end a test of fusion too.
  [[nodiscard]] bool fuses(const plan::Filter& /*filter*/) const override { return false; }

  [[nodiscard]] std::unique_ptr<device::Executable> load(const plan::Kernel& kernel) const override {
    return device::with_prologue(
        kernel, kernel.taps ? device::load_host_table(kernel) : std::make_unique<Executable>(kernel));
  }
};

}  // namespace

const device::Device& backend() {
  const ForkGuard fork_guard;
  static const Backend instance;
  return instance;
}

}  // namespace pf::reference
