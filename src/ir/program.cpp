// Queries on pixel programs, and their text.
#include "ir/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/arithmetic.hpp"
#include "ir/blocks.hpp"
#include "ir/device_function.hpp"

namespace pf::ir {
namespace {

constexpr int max_cost = 1 << 24;

bool has_result(Op op) { return op != Op::assign && op != Op::leave && op != Op::end && op != Op::overrun; }

/// Of running it once.
int cost(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::constant:
    case Op::uniform:
    case Op::as_float:
    case Op::as_int:
    case Op::read:
    case Op::bordered:
    case Op::saturate: return 0;
    case Op::load: return 3;
    case Op::div:
    case Op::sqrt: return 10;
    case Op::quotient:
    case Op::unsigned_quotient:
    case Op::pow: return 25;
    case Op::call: return std::bit_cast<Call>(instruction.imm).cost;
    case Op::affine: return count(instruction.operands) / 2;
    default: return 1;
  }
}

/// How each value is written where it is used: a leaf as itself, the rest by number.
std::vector<std::string> value_names(const Program& program) {
  std::vector<std::string> names;
  int computed = 0;
  for (const auto& [op, kind, operands, imm] : program.code) {
    if (!has_result(op)) {
      names.emplace_back();
    } else if (op == Op::constant && kind == Kind::boolean) {
      names.emplace_back(imm != 0 ? "true" : "false");
    } else if (op == Op::constant) {
      names.push_back(kind == Kind::f32 ? fmt::format("{:#}", std::bit_cast<float>(imm))
                                        : fmt::format("{}", std::bit_cast<std::int32_t>(imm)));
    } else if (op == Op::uniform || op == Op::input) {
      names.push_back(fmt::format("{}{}", op == Op::input ? "in" : "u", imm));
    } else {
      names.push_back(operands.empty() ? std::string(name(op)) : fmt::format("v{}", computed++));
    }
  }
  return names;
}

}  // namespace

std::string_view name(Op op) {
  constexpr auto names = std::to_array<std::string_view>({"constant",
                                                          "uniform",
                                                          "input",
                                                          "x",
                                                          "y",
                                                          "load",
                                                          "neighbor",
                                                          "add",
                                                          "sub",
                                                          "mul",
                                                          "min",
                                                          "max",
                                                          "less",
                                                          "less_equal",
                                                          "equal",
                                                          "select",
                                                          "div",
                                                          "fma",
                                                          "abs",
                                                          "sqrt",
                                                          "floor",
                                                          "saturate",
                                                          "approx_log2",
                                                          "approx_exp2",
                                                          "bit_and",
                                                          "bit_or",
                                                          "bit_xor",
                                                          "shift_left",
                                                          "shift_right",
                                                          "shift_left_by",
                                                          "shift_right_by",
                                                          "unsigned_shift_right_by",
                                                          "quotient",
                                                          "unsigned_quotient",
                                                          "to_float",
                                                          "round_to_int",
                                                          "truncate",
                                                          "as_float",
                                                          "as_int",
                                                          "float_bits",
                                                          "from_half",
                                                          "to_half",
                                                          "from_bfloat",
                                                          "to_bfloat",
                                                          "quantize",
                                                          "round_code",
                                                          "lookup",
                                                          "call",
                                                          "variable",
                                                          "read",
                                                          "assign",
                                                          "branch",
                                                          "loop",
                                                          "leave",
                                                          "end",
                                                          "overrun",
                                                          "affine",
                                                          "bordered",
                                                          "unorm",
                                                          "pow"});
  static_assert(names.size() == static_cast<std::size_t>(Op::pow) + 1);
  return names.at(static_cast<std::size_t>(op));
}

std::vector<int> uniforms_of(const Program& program) {
  std::vector<int> all;
  for (const Instruction& instruction : program.code) {
    if (instruction.op == Op::uniform) all.push_back(static_cast<int>(instruction.imm));
  }
  return all;
}

bool takes_immediate(Op op) {
  return op == Op::load || op == Op::neighbor || op == Op::shift_left || op == Op::shift_right ||
         op == Op::quantize || op == Op::round_code || op == Op::unorm;
}

bool contains(const Program& program, Op op) {
  return std::ranges::find(program.code, op, &Instruction::op) != program.code.end();
}

bool uses_position(const Program& program) { return contains(program, Op::x) || contains(program, Op::y); }

int cost(const Program& program) {
  double instructions = count(program.outputs);
  const std::vector<double> runs = typical_runs(program);
  for (Id id = 0; id < count(runs); ++id) instructions += runs[id] * cost(program.code[id]);
  return static_cast<int>(std::min<double>(instructions, max_cost));
}

bool is_identity(const Program& program) {
  std::uint32_t next = 0;
  return program.outputs.size() == program.inputs.size() && std::ranges::all_of(program.outputs, [&](Id id) {
           return program.code[id].op == Op::input && program.code[id].imm == next++;
         });
}

Program identity(const std::vector<Channel>& channels) {
  Program program{.inputs = channels, .code = {}, .outputs = {}};
  for (Id id = 0; id < count(channels); ++id) {
    program.code.push_back(
        {.op = Op::input, .kind = channels[id].kind, .imm = static_cast<std::uint32_t>(id)});
    program.outputs.push_back(id);
  }
  return program;
}

std::string to_text(const Program& program, std::string_view indent) {
  const std::vector<std::string> names = value_names(program);
  const auto list = [&](const std::vector<Id>& ids) {
    std::string text;
    for (const Id id : ids) text += (text.empty() ? "" : ", ") + names[id];
    return text;
  };
  std::string text;
  int depth = 0;
  for (Id id = 0; id < count(program.code); ++id) {
    const auto& [op, kind, operands, imm] = program.code[id];
    if (operands.empty()) continue;
    if (op == Op::end) --depth;
    std::string arguments = list(operands);
    if (takes_immediate(op)) arguments += fmt::format(", {}", imm);
    if (const auto call = std::bit_cast<Call>(imm); op == Op::call)
      arguments = fmt::format("value {} of function {}: {}", call.result, call.function, arguments);
    if (op == Op::lookup && operands.size() == 1) arguments += fmt::format(", from u{}", imm);
    text += fmt::format("{}{:{}}{}{}({})\n", indent, "", 2 * depth, has_result(op) ? names[id] + " = " : "",
                        name(op), arguments);
    if (opens_block(op)) ++depth;
  }
  return text + fmt::format("{}yield {}\n", indent, list(program.outputs));
}

}  // namespace pf::ir
