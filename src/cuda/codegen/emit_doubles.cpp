// Each step has the bits that ir::evaluate gives it.
#include "cuda/codegen/emit_doubles.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "base/fail.hpp"

namespace pf::cuda {
namespace {

std::string_view pattern(ir::HostOp op) {
  switch (op) {
    using enum ir::HostOp;
    case add: return "{0} + {1}";
    case sub: return "{0} - {1}";
    case mul: return "{0} * {1}";
    case div: return "{0} / {1}";
    case min: return "{0} != {0} || {0} < {1} ? {0} : {1}";
    case max: return "{0} != {0} || {0} > {1} ? {0} : {1}";
    case less: return "{0} < {1}";
    case floor: return "floor({0})";
    case round: return "rint({0})";
    case sqrt: return "sqrt({0})";
    case exponent: return "logb({0})";
    case power_of_two: return "{0} != {0} ? {0} : ldexp(1., int(min(max({0}, -2e3), 2e3)))";
    case keep: return "{1} != 0 ? {0} : 0";
    case low_word: return "int(__double_as_longlong({0}))";
    case high_word: return "int(__double_as_longlong({0}) >> 32)";
    default: internal_error("a formula has a step that devices round differently");
  }
}

}  // namespace

std::string literal_text(double number) {
  return std::isfinite(number)
             ? fmt::format("{:#}", number)
             : fmt::format("__longlong_as_double({:#x})", std::bit_cast<std::uint64_t>(number));
}

std::string step_text(ir::HostOp op, std::string_view a, std::string_view b) {
  return fmt::format(fmt::runtime(pattern(op)), a, b);
}

}  // namespace pf::cuda
