// On the host, device numbers are at hand as soon as the kernels before have run.
#include "device/host_prologue.hpp"

#include <cmath>
#include <cstring>
#include <utility>

#include "ir/random.hpp"

namespace pf::device {
namespace {

using plan::Prologue;

/// The value of each step, for one image of a job.
struct Steps {
  const PrologueInput& input;
  int image;
  std::vector<double> values{};

  double operator()(double literal) const { return literal; }
  double operator()(const Prologue::Given& given) const { return input.given[given.index]; }
  double operator()(const ir::Draw& draw) const {
    return ir::drawn(input.seed, input.first_index + (input.offsets.empty() ? image : input.offsets[image]),
                     draw.number);
  }
  double operator()(const Prologue::Arithmetic& step) const {
    return evaluate(step.op, values[step.a], values[step.b]);
  }
  double operator()(const Prologue::Read& read) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, input.sources[read.port].row(image, read.y) + read.byte, read.bytes);
    if (read.type == SampleType::f64) return std::bit_cast<double>(bits);
    if (read.type == SampleType::i64) return static_cast<double>(static_cast<std::int64_t>(bits));
    return as_number(read.type == SampleType::f32 ? ir::Kind::f32 : ir::Kind::i32,
                     static_cast<std::uint32_t>(bits));
  }
};

class WithPrologue final : public Executable {
 public:
  WithPrologue(plan::Kernel kernel, std::unique_ptr<Executable> body)
      : kernel_(std::move(kernel)), body_(std::move(body)) {}

  void run(const Job& job) const override { run_list({&job, 1}); }

  void run_list(std::span<const Job> jobs) const override {
    std::vector<Job> wanted;
    const auto offer = [&](Job job) {
      if (!kernel_.condition || job.uniforms[*kernel_.condition] != 0) wanted.push_back(std::move(job));
    };
    for (const Job& job : jobs) {
      if (!kernel_.prologue) offer(job);
      for (int image = 0; kernel_.prologue && image < job.batch; ++image)
        offer(job_for(*kernel_.prologue, job, image));
    }
    wanted.size() == 1 ? body_->run(wanted.front()) : body_->run_list(wanted);
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return body_->describe(job);
  }

 private:
  [[nodiscard]] Job job_for(const Prologue& prologue, const Job& all, int image) const {
    const std::vector<double> values = steps_of(prologue, all.prologue, image);
    Job job = all;
    job.batch = 1;
    skip_images(job, image);
    for (const auto [uniform, step] : prologue.results) {
      const double value = values[step];
      job.uniforms[uniform] =
          std::isnan(value) ? ir::nan_bits : as_bits(kernel_.uniforms[uniform].kind, value);
    }
    return job;
  }

  plan::Kernel kernel_;
  std::unique_ptr<Executable> body_;
};

}  // namespace

std::vector<double> steps_of(const Prologue& prologue, const PrologueInput& input, int image) {
  Steps steps{input, image};
  steps.values.reserve(prologue.steps.size());
  for (const auto& step : prologue.steps) steps.values.push_back(std::visit(steps, step));
  return std::move(steps.values);
}

std::unique_ptr<Executable> with_prologue(const plan::Kernel& kernel, std::unique_ptr<Executable> body) {
  if (!kernel.prologue && !kernel.condition) return body;
  return std::make_unique<WithPrologue>(kernel, std::move(body));
}

}  // namespace pf::device
