// Writes the table's formula as a function, for kernels/tap_table.cuh.
#include "cuda/codegen/emit_table.hpp"

#include <fmt/format.h>

#include "base/arithmetic.hpp"
#include "cuda/codegen/emit_doubles.hpp"
#include "cuda/codegen/skeletons.hpp"

namespace pf::cuda {
namespace {

constexpr std::string_view tap_table_cuh =
#include "tap_table.cuh.inc"
    ;

}  // namespace

std::string emit_builder(const ir::TapTable& table, const TableRecord& record) {
  const ir::HostProgram& program = table.program;
  std::vector<std::string> names;
  for (const double literal : program.traced_values()) names.push_back(literal_text(literal));
  const std::span<const int> inputs = program.input_slots();
  const int arguments = count(inputs) - 2;
  for (int i = 0; i < arguments; ++i) names[inputs[i]] = fmt::format("arguments[{}]", i);
  names[inputs[arguments]] = "output";
  names[inputs.back()] = "source";
  std::string body;
  for (int computed = 0; const auto& [op, result, a, b] : program.steps()) {
    names[result] = fmt::format("v{}", computed++);
    body += fmt::format("  const double {} = {};\n", names[result], step_text(op, names[a], names[b]));
  }
  return fmt::format(R"(constexpr bool whole_warps = true;

{}
constexpr int formula_arguments = {}, fraction_bits = {}, plane_at = {}, record_bytes = {};

struct Taps {{
  double first, end, weight;
}};

INLINE Taps taps_of(const double* arguments, double output, double source) {{
{}  return {{{}, {}, {}}};
}}

{})",
                     files_for({}).front(), arguments, table.fraction_bits.value_or(-1), record.plane_at,
                     record.bytes, body, names[table.first], names[table.end], names[table.weight],
                     tap_table_cuh);
}

}  // namespace pf::cuda
