// Runs a kernel by its definition, with a whole image between one step and the next.
#include "backend/reference/reference.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/evaluate.hpp"

namespace pf::reference {
namespace {

using backend::Job;
using backend::Size;
using Bits = std::uint32_t;

/// Runs a program on one pixel after another.
class Interpreter {
 public:
  Interpreter(const ir::Program& program, const Job& job)
      : program_(program), job_(job), values_(program.code.size()), outputs_(program.outputs.size()) {}

  std::span<Bits> operator()(std::span<const Bits> inputs, int x, int y) {
    for (int id = 0; id < count(values_); ++id) values_[id] = value_of(program_.code[id], inputs, x, y);
    for (int i = 0; i < count(outputs_); ++i) outputs_[i] = values_[program_.outputs[i]];
    return outputs_;
  }

 private:
  [[nodiscard]] Bits value_of(const ir::Instruction& instruction, std::span<const Bits> inputs, int x,
                              int y) const {
    const auto& [op, kind, operands, imm] = instruction;
    switch (op) {
      case ir::Op::constant: return imm;
      case ir::Op::uniform: return job_.uniforms[imm];
      case ir::Op::input: return inputs[imm];
      case ir::Op::x: return x;
      case ir::Op::y: return y;
      default: break;
    }
    std::array<Bits, 3> bits{};
    for (int i = 0; i < count(operands); ++i) bits.at(i) = values_[operands[i]];
    return ir::evaluate(op, program_.code[operands[0]].kind, bits, imm);
  }

  const ir::Program& program_;
  const Job& job_;
  std::vector<Bits> values_, outputs_;
};

void for_each_pixel(Size size, const auto& visit) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) visit(x, y);
  }
}

/// Visits a pixel's samples through all ports in turn, with each one's number, address and size.
void for_each_sample(const std::vector<plan::Port>& ports, const std::vector<backend::Plane>& planes,
                     int image, int x, int y, const auto& visit) {
  int number = 0;
  for (int p = 0; p < count(ports); ++p) {
    std::byte* sample = planes[p].row(image, y) + std::ptrdiff_t{x} * ports[p].pixel_bytes();
    for (int s = 0; s < ports[p].samples; ++s, sample += ports[p].sample_bytes) {
      visit(number++, sample, ports[p].sample_bytes);
    }
  }
}

struct Picture {
  Picture(Size size, int channels)
      : size(size),
        channels(channels),
        memory(allocate_on_host(sizeof(Bits) * channels * size.width * size.height)) {}

  [[nodiscard]] std::span<Bits> at(int x, int y) const {
    const std::ptrdiff_t pixel = std::ptrdiff_t{y} * size.width + x;
    return {static_cast<Bits*>(memory.get()) + pixel * channels, static_cast<std::size_t>(channels)};
  }

  Size size;
  int channels;
  std::shared_ptr<void> memory;
};

Picture resample(const Picture& in, const plan::Taps& taps, bool along_x, Size size, const Job& job) {
  Picture out(size, in.channels);
  for_each_pixel(size, [&](int x, int y) {
    const std::int64_t first = std::int64_t{along_x ? x : y} * taps.step - taps.anchor();
    for (int c = 0; c < in.channels; ++c) {
      float sum = 0;
      for (int k = 0; k < taps.count; ++k) {
        const int i = border_index(taps.border, first + k, along_x ? in.size.width : in.size.height);
        const auto value = std::bit_cast<float>(i < 0 ? job.uniforms[taps.first_fill + c]
                                                      : (along_x ? in.at(i, y) : in.at(x, i))[c]);
        const auto tap = std::bit_cast<float>(job.uniforms[taps.first_tap + k]);
        sum = k == 0 ? tap * value : std::fma(tap, value, sum);
      }
      out.at(x, y)[c] = std::bit_cast<Bits>(sum);
    }
  });
  return out;
}

class Executable final : public backend::Executable {
 public:
  explicit Executable(plan::Kernel kernel) : kernel_(std::move(kernel)) {}

  void run(const Job& job) const override {
    for (int image = 0; image < job.batch; ++image) run_one(job, image);
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& /*job*/) const override {
    return {"runs one sample at a time, on one thread"};
  }

 private:
  void run_one(const Job& job, int image) const {
    Interpreter head(kernel_.head, job);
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
    if (!kernel_.filter) {
      for_each_pixel(job.target, [&](int x, int y) { store(x, y, load(x, y)); });
      return;
    }

    Picture picture(job.source, kernel_.filter->channels);
    for_each_pixel(job.source,
                   [&](int x, int y) { std::ranges::copy(load(x, y), picture.at(x, y).begin()); });
    picture = resample(picture, kernel_.filter->y, false, {job.source.width, job.target.height}, job);
    picture = resample(picture, kernel_.filter->x, true, job.target, job);
    Interpreter tail(kernel_.tail, job);
    for_each_pixel(job.target, [&](int x, int y) { store(x, y, tail(picture.at(x, y), x, y)); });
  }

  plan::Kernel kernel_;
};

class Backend final : public backend::Backend {
 public:
  /// Cutting at every chance makes each comparison with another back end a test of fusion too.
  [[nodiscard]] bool fuses(const plan::Filter& /*filter*/) const override { return false; }

  [[nodiscard]] std::unique_ptr<backend::Executable> load(const plan::Kernel& kernel) const override {
    return std::make_unique<Executable>(kernel);
  }
};

}  // namespace

const backend::Backend& backend() {
  static const Backend instance;
  return instance;
}

}  // namespace pf::reference
