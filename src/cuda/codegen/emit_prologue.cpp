// Generates only the steps. The rest is kernels/prologue.cuh.
#include "cuda/codegen/emit_prologue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/codegen/emit_doubles.hpp"
#include "cuda/codegen/skeletons.hpp"

namespace pf::cuda {
namespace {

using plan::Prologue;

constexpr std::string_view prologue_cuh =
#include "prologue.cuh.inc"
    ;

struct StepText {
  const std::vector<std::string>& names;

  std::string operator()(double literal) const { return literal_text(literal); }
  std::string operator()(const Prologue::Given& given) const {
    return fmt::format("image.job.given[{}]", given.index);
  }
  std::string operator()(const ir::Draw& draw) const { return fmt::format("image.draw({})", draw.number); }
  std::string operator()(const Prologue::Arithmetic& step) const {
    return step_text(step.op, names[step.a], names[step.b]);
  }
  std::string operator()(const Prologue::Read& read) const {
    using enum SampleType;
    const std::string_view reading = read.type == f32   ? "as_float"
                                     : read.type == f64 ? "__longlong_as_double"
                                     : read.type == i32 ? "int"
                                                        : "i64";
    return fmt::format("{}(image.read<{}>({}, {}, {}))", reading, read.bytes, read.port, read.y, read.byte);
  }
};

}  // namespace

PrologueLayout::PrologueLayout(const plan::Kernel& kernel)
    : given_at(sizeof(device::Plane) * std::max<std::size_t>(kernel.sources.size(), 1)),
      seed_at(given_at + sizeof(double) * std::max<std::size_t>(kernel.prologue.value().given.size(), 1)),
      arguments_at(seed_at + 3 * sizeof(std::uint64_t)),
      job_bytes(arguments_at + ArgumentLayout(kernel).bytes),
      holds_job(sizeof(Launch) + job_bytes <= max_argument_bytes) {}

std::string emit_prologue(const plan::Kernel& kernel) {
  const Prologue& prologue = kernel.prologue.value();
  std::vector<std::string> names;
  std::string body;
  for (int computed = 0; const auto& step : prologue.steps) {
    const std::string text = std::visit(StepText{names}, step);
    const bool is_literal = std::holds_alternative<double>(step);
    names.push_back(is_literal ? text : fmt::format("v{}", computed++));
    if (!is_literal) body += fmt::format("  const double {} = {};\n", names.back(), text);
  }
  for (const auto [uniform, step] : prologue.results) {
    const bool is_float = kernel.uniforms[uniform].kind == ir::Kind::f32;
    body += fmt::format("  u[{}] = {}({});\n", uniform, is_float ? "float_bits" : "int", names[step]);
  }
  const ArgumentLayout arguments(kernel);
  const PrologueLayout layout(kernel);
  return fmt::format(R"(constexpr bool whole_warps = true, holds_job = {};
constexpr int source_count = {}, given_count = {}, argument_words = {}, first_uniform = {};

{}
{}
static_assert(sizeof(PrologueJob) == {});

INLINE void set_uniforms(const Image& image, u32* u) {{
{}}}
)",
                     layout.holds_job, kernel.sources.size(), prologue.given.size(), arguments.bytes / 4,
                     arguments.uniforms_at / 4, files_for({}).front(), prologue_cuh, layout.job_bytes, body);
}

}  // namespace pf::cuda
