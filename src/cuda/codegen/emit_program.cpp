// Writes a pixel program as CUDA, in the vocabulary of kernels/basics.cuh.
#include "cuda/codegen/emit_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "cuda/codegen/branches.hpp"
#include "ir/device_function.hpp"

namespace pf::cuda {
namespace {

using ir::Id;
using ir::Kind;
using ir::Op;

std::string literal(Kind kind, std::uint32_t bits) {
  if (kind == Kind::boolean) return bits != 0 ? "true" : "false";
  if (kind == Kind::i32) return bits < 0x10000 ? fmt::format("{}u", bits) : fmt::format("{:#x}u", bits);
  const auto value = std::bit_cast<float>(bits);
  if (!std::isnormal(value) && value != 0) return fmt::format("as_float({:#x}u)", bits);
  const std::string digits = fmt::format("{}", value);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".f" : "f");
}

std::string word_as(Kind kind, const std::string& word) {
  if (kind == Kind::i32) return word;
  return (kind == Kind::f32 ? "as_float(" : "bool(") + word + ")";
}

/// {0} to {2} are the operands and {3} the immediate. Integers are u32, so that they wrap.
std::string_view pattern(Op op, bool on_floats) {
  switch (op) {
    case Op::add: return "{0} + {1}";
    case Op::sub: return "{0} - {1}";
    case Op::mul: return "{0} * {1}";
    case Op::min: return on_floats ? "{0} < {1} ? {0} : {1}" : "min(int({0}), int({1}))";
    case Op::max: return on_floats ? "{0} > {1} ? {0} : {1}" : "max(int({0}), int({1}))";
    case Op::less: return on_floats ? "{0} < {1}" : "int({0}) < int({1})";
    case Op::less_equal: return on_floats ? "{0} <= {1}" : "int({0}) <= int({1})";
    case Op::equal: return "{0} == {1}";
    case Op::select: return "{0} ? {1} : {2}";
    case Op::div: return "{0} / {1}";
    case Op::fma: return "fmaf({0}, {1}, {2})";
    case Op::abs: return "fabsf({0})";
    case Op::sqrt: return "sqrtf({0})";
    case Op::floor: return "floorf({0})";
    case Op::saturate: return "__saturatef({0})";
    case Op::approx_log2: return "approx_log2({0})";
    case Op::approx_exp2: return "approx_exp2({0})";
    case Op::bit_and: return "{0} & {1}";
    case Op::bit_or: return "{0} | {1}";
    case Op::bit_xor: return "{0} ^ {1}";
    case Op::shift_left: return "{0} << {3}";
    case Op::shift_right: return "int({0}) >> {3}";
    case Op::shift_left_by: return "{0} << {1} % 32";
    case Op::shift_right_by: return "int({0}) >> {1} % 32";
    case Op::unsigned_shift_right_by: return "{0} >> {1} % 32";
    case Op::quotient: return "quotient({0}, {1})";
    case Op::unsigned_quotient: return "unsigned_quotient({0}, {1})";
    case Op::to_float: return "float(int({0}))";
    case Op::round_to_int: return "__float2int_rn({0})";
    case Op::truncate: return "__float2int_rz({0})";
    case Op::as_float: return "as_float({0})";
    case Op::as_int: return "as_int({0})";
    case Op::float_bits: return "float_bits({0})";
    case Op::from_half: return "from_half({0})";
    case Op::to_half: return "to_half({0})";
    case Op::from_bfloat: return "as_float({0} << 16)";
    case Op::to_bfloat: return "to_bfloat({0})";
    case Op::quantize: return "quantize({0}, {3}.f)";
    case Op::round_code: return "round_code({0}, {3}.f)";
    default: internal_error("a leaf or an unlowered instruction was emitted");
  }
}

bool rounds_to_byte(const ir::Instruction& instruction) {
  return instruction.op == Op::round_code && instruction.imm == UINT8_MAX;
}

/// What a value is the clamping to a byte of: an i32, or an f32 that is rounded too.
std::optional<Id> unclamped(const ir::Program& program, Id id) {
  const auto is = [&](Id at, Op op, std::uint32_t bound) {
    const ir::Instruction& instruction = program.code[at];
    return instruction.op == op && instruction.kind == Kind::i32 &&
           program.code[instruction.operands[1]].op == Op::constant &&
           program.code[instruction.operands[1]].imm == bound;
  };
  const ir::Instruction& last = program.code[id];
  if (last.op == Op::constant && last.imm <= UINT8_MAX) return id;
  if (rounds_to_byte(last)) return last.operands[0];
  if (is(id, Op::min, UINT8_MAX) && is(last.operands[0], Op::max, 0))
    return program.code[last.operands[0]].operands[0];
  return std::nullopt;
}

class Emitter {
 public:
  Emitter(const ir::Program& program, const Context& context) : program_(program), context_(context) {
    int computed = 0;
    for (const ir::Instruction& instruction : program.code) {
      const bool has_name = !is_control(instruction.op) || instruction.op == Op::variable ||
                            instruction.op == Op::read || instruction.op == Op::loop;
      names_.push_back(instruction.operands.empty() ? leaf(instruction)
                                                    : (has_name ? fmt::format("v{}", computed++) : ""));
    }
  }

  [[nodiscard]] std::string body() && {
    const std::multimap<Id, Branch> branches = find_branches(program_);
    std::set<Id> deferred;
    for (const auto& [select, branch] : branches) deferred.insert(branch.body.begin(), branch.body.end());
    for (Id id = 0; id < count(program_.code); ++id) {
      for (auto [found, end] = branches.equal_range(id); found != end; ++found) write(found->second);
      if (!program_.code[id].operands.empty() && !deferred.contains(id)) write(id);
    }
    for (int i = 0; i < count(program_.outputs); ++i) {
      const Id id = program_.outputs[i];
      if (const std::optional<Id> raw = context_.leaves_clamps ? unclamped(program_, id) : std::nullopt) {
        line("out[{}] = {}({});", i, program_.code[*raw].kind == Kind::f32 ? "__float2int_rn" : "u32",
             value(*raw));
        continue;
      }
      if (context_.pair_rows != 0) {
        write_pair(i, id);
        continue;
      }
      const std::string bits =
          !context_.narrow.empty() && context_.narrow[i % context_.narrow.size()] ? names_[id] : value(id);
      line("out[{}] = {};", i, program_.code[id].kind == Kind::f32 ? "as_int(" + bits + ")" : bits);
    }
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::string_view type_of(Id id) const {
    constexpr std::array<std::string_view, 3> types{"float", "u32", "bool"};
    return types.at(static_cast<int>(program_.code[id].kind));
  }

  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_.append(4 + 2 * open_.size(), ' ');
    text_ += fmt::format(format, std::forward<Values>(values)...) + "\n";
  }

  void write(Id id) {
    const ir::Instruction& instruction = program_.code[id];
    const Id a = instruction.operands.front();
    const Id last = instruction.operands.back();
    switch (instruction.op) {
      case Op::variable: return line("{} {} = {};", type_of(a), names_[id], value(a));
      case Op::assign: return line("{} = {};", names_[a], value(last));
      case Op::branch: line("{}{{", guard(a)); return open_.push_back(id);
      case Op::loop:
        line("for (u32 {0} = 0; int({0}) < int({1}); ++{0}) {{", names_[id], value(a));
        return open_.push_back(id);
      case Op::leave: return line("{}{};", guard(last), jump_past(a));
      case Op::end:
        open_.pop_back();
        line("}}");
        if (labelled_.contains(a)) line("past_{}:;", a);
        return;
      case Op::overrun: return line("{}report_overrun(args);", guard(a));
      case Op::call: return write_call(id);
      default: return line("const {} {} = {};", type_of(id), names_[id], expression(instruction));
    }
  }

  /// The values of one result share a call.
  void write_call(Id id) {
    const ir::Instruction& instruction = program_.code[id];
    const auto call = std::bit_cast<ir::Call>(instruction.imm);
    const auto [made, is_new] =
        calls_.try_emplace({call.function, instruction.operands, open_}, "of_" + names_[id]);
    std::vector<std::string> arguments;
    for (const Id operand : instruction.operands) arguments.push_back(value(operand));
    if (is_new) line("const Bits {} = call_{}({});", made->second, call.function, fmt::join(arguments, ", "));
    line("const {} {} = {};", type_of(id), names_[id],
         word_as(instruction.kind, fmt::format("{}.of[{}]", made->second, call.result)));
  }

  void write_pair(int output, Id id) {
    const int below = output + count(program_.outputs);
    if (program_.code[id].op == Op::constant)
      return line("out[{}] = out[{}] = {};", output, below, names_[id]);
    line("out[{0}] = {2}, out[{1}] = {2} >> 16;", output, below, names_[id]);
  }

  void write(const Branch& branch) {
    for (const Id id : branch.results) line("{} {} = 0;", type_of(id), names_[id]);
    line("if ({}{}) {{", branch.side ? "" : "!", names_[branch.condition]);
    open_.push_back(branch.condition);
    for (const Id id : branch.body) {
      const bool is_result = std::ranges::binary_search(branch.results, id);
      is_result ? line("{} = {};", names_[id], expression(program_.code[id])) : write(id);
    }
    open_.pop_back();
    line("}}");
  }

  [[nodiscard]] std::string guard(Id condition) const {
    return names_[condition] == "true" ? "" : fmt::format("if ({}) ", names_[condition]);
  }

  std::string jump_past(Id block) {
    const auto is_loop = [&](Id id) { return program_.code[id].op == Op::loop; };
    const auto innermost = std::find_if(open_.rbegin(), open_.rend(), is_loop);
    if (innermost != open_.rend() && *innermost == block) return "break";
    labelled_.insert(block);
    return fmt::format("goto past_{}", block);
  }

  [[nodiscard]] std::string leaf(const ir::Instruction& instruction) const {
    const auto& [op, kind, operands, imm] = instruction;
    if (op == Op::constant) return literal(kind, imm);
    if (op == Op::x || op == Op::y) {
      if (context_.neighbors.empty())
        return imm == 0 ? std::string(name(op)) : fmt::format("({} + {})", name(op), imm);
      return fmt::format("{}_in(args.frame, {} + {})", op == Op::x ? "column" : "row", name(op), imm);
    }
    return word_as(kind, fmt::format("{}[{}]", op == Op::input ? "in" : "u", imm));
  }

  /// Whether the variable holds a biased code instead of the plain integer.
  [[nodiscard]] bool is_code(Id id) const {
    const ir::Instruction& instruction = program_.code[id];
    return instruction.op == Op::quantize ||
           (instruction.op == Op::round_code && !rounds_to_byte(instruction)) ||
           ((instruction.op == Op::input || instruction.op == Op::neighbor) &&
            program_.inputs[instruction.imm].bits < 32);
  }

  [[nodiscard]] std::string value(Id id) const {
    return is_code(id) ? "code_to_int(" + names_[id] + ")" : names_[id];
  }

  [[nodiscard]] std::string offset(Id id) const {
    return program_.code[id].op == Op::constant ? std::to_string(std::bit_cast<int>(program_.code[id].imm))
                                                : value(id);
  }

  /// fminf and fmaxf take one instruction, and agree with the IR unless the bound is NaN or the wrong zero.
  [[nodiscard]] bool is_plain_bound(const ir::Instruction& instruction) const {
    if (instruction.kind != Kind::f32 || (instruction.op != Op::min && instruction.op != Op::max))
      return false;
    const ir::Instruction& bound = program_.code[instruction.operands[1]];
    return bound.op == Op::constant &&
           (std::isnormal(std::bit_cast<float>(bound.imm)) || (instruction.op == Op::max && bound.imm == 0));
  }

  /// A load's column, as a value and a constant that is added to it.
  [[nodiscard]] std::pair<Id, int> column_of(const ir::Instruction& load) const {
    const ir::Instruction& column = program_.code[load.operands[0]];
    if (column.op != Op::add || program_.code[column.operands[1]].op != Op::constant)
      return {load.operands[0], 0};
    return {column.operands[0], std::bit_cast<int>(program_.code[column.operands[1]].imm)};
  }

  /// With the loads of the pixels beside it.
  [[nodiscard]] std::string load_in_run(const ir::Instruction& load) const {
    const PortSample& from = context_.gathered[load.imm];
    const auto [base, own] = column_of(load);
    std::set<int> columns;
    for (const ir::Instruction& other : program_.code) {
      if (other.op == Op::load && other.imm == load.imm && other.operands[1] == load.operands[1] &&
          column_of(other).first == base)
        columns.insert(column_of(other).second);
    }
    int first = own;
    int last = own;
    while (columns.contains(first - 1)) --first;
    while (columns.contains(last + 1)) ++last;
    return fmt::format("gather_in_run<{0}, {1}>(args, {2}, {3} + {4}, {5}, {6} * {0}::samples + {7})",
                       from.port, last - first + 1, from.plane, value(base), first, value(load.operands[1]),
                       own - first, from.sample);
  }

  [[nodiscard]] std::string expression(const ir::Instruction& instruction) const {
    const auto& [op, kind, operands, imm] = instruction;
    if (op == Op::neighbor) {
      const auto& [port, plane, sample] = context_.neighbors[imm];
      const std::string place =
          fmt::format("<{}>({}, {}, {}, {}", port, plane, offset(operands[0]), offset(operands[1]), sample);
      return context_.pair_rows != 0 ? fmt::format("near.pair{}, {})", place, context_.pair_rows)
                                     : word_as(kind, "near.sample" + place + ")");
    }
    if (context_.pair_rows != 0)
      return fmt::format("__v{}u2({}, {})", name(op), names_[operands[0]], names_[operands[1]]);
    if (op == Op::to_float && is_code(operands[0]))
      return fmt::format(fmt::runtime(approximates_ ? "code_to_float(u32({}))" : "code_to_float({})"),
                         names_[operands[0]]);
    if (op == Op::to_float && program_.code[operands[0]].op == Op::load)
      return "int_to_float(" + names_[operands[0]] + ")";
    std::array<std::string, 3> values;
    for (int i = 0; i < count(operands); ++i) values.at(i) = value(operands[i]);
    if (op == Op::load) {
      const PortSample& from = context_.gathered[imm];
      if (context_.loads_runs) return word_as(kind, load_in_run(instruction));
      return word_as(kind, fmt::format("gather<{}>(args, {}, {}, {}, {})", from.port, from.plane, values[0],
                                       values[1], from.sample));
    }
    if (op == Op::read) return values[0];
    if (op == Op::sqrt && ranges_[operands[0]].high <= 0x1p60) return "bounded_sqrt(" + values[0] + ")";
    if (rounds_to_byte(instruction)) return "round_byte(" + values[0] + ")";
    if (op == Op::lookup) return word_as(kind, fmt::format("u[{} + {}]", imm, values[0]));
    if (is_plain_bound(instruction)) return fmt::format("f{}f({}, {})", name(op), values[0], values[1]);
    return fmt::format(fmt::runtime(pattern(op, program_.code[operands[0]].kind == Kind::f32)), values[0],
                       values[1], values[2], imm);
  }

  const ir::Program& program_;
  const Context& context_;
  /// Approximations keep the unit busy that would give a Sample its number.
  bool approximates_ = contains(program_, Op::approx_log2) || contains(program_, Op::approx_exp2);
  std::vector<std::string> names_;
  std::vector<ir::Range> ranges_ = ranges_in(program_);
  std::vector<Id> open_;   // Blocks, the innermost last.
  std::set<Id> labelled_;  // Those whose end a goto names.
  std::map<std::tuple<int, std::vector<Id>, std::vector<Id>>, std::string>
      calls_;  // By function, operands and open blocks.
  std::string text_;
};

}  // namespace

std::vector<ir::Range> ranges_in(const ir::Program& program) {
  std::vector<ir::Range> ranges;
  for (const ir::Instruction& instruction : program.code)
    ranges.push_back(instruction.op == Op::load ? ir::anything(instruction.kind)
                                                : infer_range(instruction, program, ranges));
  return ranges;
}

bool clamps_to_bytes(const ir::Program& program) {
  return std::ranges::all_of(program.outputs, [&](Id id) { return unclamped(program, id).has_value(); });
}

std::string emit_program(std::string_view name, const ir::Program& program, const Context& context) {
  // It must be no template: in one, NVRTC follows each value's operands back along every path.
  return fmt::format(
      "  INLINE static void {}(const Args& args, {}, u32 x, u32 y, u32* out) {{\n"
      "    [[maybe_unused]] const Uniforms& u = args.u;\n{}  }}\n",
      name, context.input, Emitter(program, context).body());
}

}  // namespace pf::cuda
