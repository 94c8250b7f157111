// Covers a program with steps, from its outputs backwards, and then gives their results registers.
#include "backend/cpu/code.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

using ir::Id;
using ir::Op;

/// Registers get about half of a 32 KiB L1 cache, and pixels on their way through get the rest.
constexpr int register_bytes = 16 * 1024;

class Assembler {
 public:
  Assembler(const ir::Program& program, std::span<const plan::Port> gathered)
      : program_(program), gathered_(gathered), samples_(program.inputs.size(), unused) {
    for (const ir::Instruction& instruction : program.code) append(instruction);
    for (const Id id : program.outputs) ++facts_[source(id)].uses;
    code_.x = constant(0);
    code_.y = constant(0);
    code_.gathered.assign(gathered.size(), unused);
  }

  Code run(std::span<const plan::Port> inputs, std::span<const plan::Port> outputs) && {
    std::vector<Id> results = program_.outputs;
    for (Id& id : results) id = source(id);
    std::span<const Id> rest = results;
    for (const plan::Port& port : outputs) store(port, take(rest, port.samples));
    for (const Id id : rest) yield(id, inputs.empty());

    for (Id id = count(program_.code) - 1; id >= 0; --id) {
      if (op(id) == Op::load) gather(id);
      const bool loaded = op(id) == Op::input || op(id) == Op::load || converts(id, Op::load) ||
                          (!inputs.empty() && converts(id, Op::input));
      if (facts_[id].needed && !is_scalar(id) && !loaded) compute(id);
    }

    rest = samples_;
    for (const plan::Port& port : inputs) load(port, take(rest, port.samples));
    for (const Id id : rest) code_.inputs.push_back({id == unused ? new_place() : id});
    std::ranges::reverse(code_.steps);
    return std::move(code_);
  }

 private:
  struct Facts {
    Id source = 0;  ///< The earliest value with the same bits.
    bool scalar = false;
    bool needed = false;  ///< By a step that has been chosen.
    int uses = 0;
    Id last_user = unused;
  };

  /// The loads of one pixel of a gathered port, which are one step.
  struct Gather {
    int port = 0;
    std::vector<Id> samples;
  };

  static std::span<const Id> take(std::span<const Id>& ids, int n) {
    return std::exchange(ids, ids.subspan(n)).first(n);
  }

  [[nodiscard]] Id source(Id id) const { return facts_[id].source; }
  [[nodiscard]] bool is_scalar(Id id) const { return facts_[id].scalar; }
  [[nodiscard]] Op op(Id id) const { return code_.values[id].op; }
  [[nodiscard]] Id operand(Id id, int n) const { return source(code_.values[id].operands[n]); }

  Id append(const ir::Instruction& instruction) {
    const auto& [op, kind, operands, imm] = instruction;
    const Id id = count(code_.values);
    Facts facts{.source = id};
    facts.scalar = operands.empty()
                       ? op == Op::constant || op == Op::uniform
                       : op != Op::load && std::ranges::all_of(operands, [&](Id i) { return is_scalar(i); });
    if (facts.scalar) {
      code_.scalars.push_back(id);
    } else if (op == Op::as_float || op == Op::as_int) {
      facts.source = source(operands[0]);
    } else if (op == Op::input) {
      if (samples_[imm] == unused) samples_[imm] = id;
      facts.source = samples_[imm];
    } else {
      for (const Id used : operands) {
        ++facts_[source(used)].uses;
        facts_[source(used)].last_user = id;
      }
      if (op == Op::load) facts.source = join_gather(id, instruction);
    }
    code_.values.push_back(instruction);
    facts_.push_back(facts);
    return id;
  }

  /// Returns the first load of the same sample.
  Id join_gather(Id id, const ir::Instruction& load) {
    int port = 0;
    auto sample = static_cast<int>(load.imm);
    while (sample >= gathered_[port].samples) sample -= gathered_[port++].samples;
    const std::tuple pixel{port, source(load.operands[0]), source(load.operands[1])};
    const auto [entry, is_new] = first_loads_.try_emplace(pixel, id);
    if (is_new) gathers_[id] = {port, std::vector(gathered_[port].samples, unused)};
    Id& first = gathers_[entry->second].samples[sample];
    if (first == unused) first = id;
    return first;
  }

  Id constant(auto value) { return append({.op = Op::constant, .imm = std::bit_cast<std::uint32_t>(value)}); }

  /// One that holds no value of the program.
  Id new_place() {
    code_.values.emplace_back();
    return facts_.emplace_back(Facts{.source = count(facts_)}).source;
  }

  [[nodiscard]] unsigned scalars_among(const std::vector<Id>& ids) const {
    unsigned bits = 0;
    for (int i = 0; i < count(ids); ++i) bits |= is_scalar(ids[i]) ? 1U << i : 0;
    return bits;
  }

  void add(Step step) {
    for (const Id id : step.operands) facts_[id].needed = true;
    step.scalars = scalars_among(step.operands);
    code_.steps.push_back(std::move(step));
  }

  /// Whether the value is a `to_float` that a load can do, because nothing else wants the sample.
  [[nodiscard]] bool converts(Id id, Op sample) const {
    return op(id) == Op::to_float && op(operand(id, 0)) == sample && facts_[operand(id, 0)].uses == 1;
  }

  void load(const plan::Port& port, std::span<const Id> samples) {
    Step step{.loop = load_loop(port), .operands = {new_place()}};
    code_.inputs.push_back({step.operands[0], port.pixel_bytes()});
    add_reading(std::move(step), samples);
  }

  /// Does nothing for all but a pixel's first load.
  void gather(Id load) {
    const auto entry = gathers_.find(load);
    if (entry == gathers_.end()) return;
    const auto& [port, samples] = entry->second;
    if (code_.gathered[port] == unused) code_.gathered[port] = new_place();
    code_.gathered_bytes += gathered_[port].pixel_bytes();
    add_reading({.loop = gather_loop(gathered_[port]),
                 .operands = {code_.gathered[port], operand(load, 0), operand(load, 1)}},
                samples);
  }

  /// Adds a step that yields these samples, if any is needed.
  void add_reading(Step step, std::span<const Id> samples) {
    for (int s = 0; s < count(samples); ++s) {
      Id id = samples[s];
      if (id != unused && facts_[id].last_user != unused && converts(facts_[id].last_user, op(id))) {
        id = facts_[id].last_user;
        step.converted |= 1U << s;
      }
      step.results.push_back(id != unused && facts_[id].needed ? id : unused);
    }
    if (std::ranges::count(step.results, unused) < count(samples)) add(std::move(step));
  }

  /// The store does the first conversion among its samples that it can, for all that share it.
  void store(const plan::Port& port, std::span<const Id> samples) {
    const auto is_conversion = [&](Id id) {
      if (is_scalar(id)) return false;
      return port.sample_bytes == 4 ? op(id) == Op::float_bits
                                    : op(id) == Op::quantize || op(id) == Op::round_code;
    };
    const auto first = std::ranges::find_if(samples, is_conversion);
    const ir::Instruction conversion = first != samples.end() ? code_.values[*first] : ir::Instruction{};
    const Id one = constant(1.0F);
    const Id full_scale = constant(static_cast<float>(conversion.imm));
    const bool scales = conversion.op == Op::quantize;

    Step step{.loop = store_loop(port),
              .operands = {new_place(), scales ? one : full_scale, scales ? full_scale : one}};
    code_.outputs.push_back({step.operands[0], port.pixel_bytes()});
    for (int s = 0; s < port.samples; ++s) {
      const Id id = samples[s];
      const bool converts =
          is_conversion(id) && op(id) == conversion.op && code_.values[id].imm == conversion.imm;
      step.operands.push_back(converts ? operand(id, 0) : id);
      step.converted |= converts ? 1U << s : 0;
    }
    add(std::move(step));
  }

  /// A value is made right in its stream, unless it has a place already.
  void yield(Id id, bool inputs_are_streams) {
    const bool placed = is_scalar(id) || facts_[id].needed || (inputs_are_streams && op(id) == Op::input);
    const Id place = placed ? new_place() : id;
    code_.outputs.push_back({place});
    facts_[id].needed = true;
    if (placed) add({copy_loop(is_scalar(id)), {place}, {id}});
  }

  void compute(Id id) {
    std::optional<Step> chain = as_affine(id);
    if (!chain) chain = as_polynomial(id);
    add(chain ? *chain : as_instruction(id));
  }

  Step as_instruction(Id id) {
    const auto& [op, kind, operands, imm] = program_.code[id];
    std::vector<Id> places;
    for (const Id used : operands) places.push_back(source(used));
    if (op == Op::x || op == Op::y) places.push_back(op == Op::x ? code_.x : code_.y);
    if (takes_immediate(op)) places.push_back(constant(imm));
    const ir::Kind operand_kind = operands.empty() ? kind : program_.code[operands[0]].kind;
    return {instruction_loop(op, operand_kind, scalars_among(places)), {id}, places};
  }

  /// A chain of fma(value, scalar, sum) that starts from a scalar or from a product.
  std::optional<Step> as_affine(Id result) {
    std::vector<Id> operands;
    Id link = result;
    for (int terms = 1; terms <= max_affine_terms; ++terms) {
      const bool is_product = op(link) == Op::mul && code_.values[link].kind == ir::Kind::f32;
      if (!is_product && op(link) != Op::fma) break;
      if (is_scalar(operand(link, 0)) || !is_scalar(operand(link, 1))) break;
      operands.insert(operands.begin(), {operand(link, 0), operand(link, 1)});
      if (is_product || is_scalar(operand(link, 2))) {
        if (terms == 1) break;
        // An fma onto -0 is the plain product, even in the sign of a zero.
        operands.insert(operands.begin(), is_product ? constant(-0.0F) : operand(link, 2));
        return Step{affine_loop(terms), {result}, operands};
      }
      link = operand(link, 2);
      if (facts_[link].uses != 1) break;
    }
    return std::nullopt;
  }

  /// A chain of fma(sum, value, scalar), all with one value, that starts from a scalar.
  std::optional<Step> as_polynomial(Id result) {
    if (op(result) != Op::fma || is_scalar(operand(result, 1))) return std::nullopt;
    const Id variable = operand(result, 1);
    std::vector<Id> operands;
    Id link = result;
    for (int degree = 1; degree <= max_polynomial_degree; ++degree) {
      if (op(link) != Op::fma || operand(link, 1) != variable || !is_scalar(operand(link, 2))) break;
      operands.insert(operands.begin(), operand(link, 2));
      link = operand(link, 0);
      if (is_scalar(link)) {
        operands.insert(operands.begin(), {variable, link});
        return Step{polynomial_loop(degree), {result}, operands};
      }
      if (facts_[link].uses != 1) break;
    }
    return std::nullopt;
  }

  const ir::Program& program_;
  std::span<const plan::Port> gathered_;
  Code code_;
  std::vector<Facts> facts_;
  std::vector<Id> samples_;                            // The value of each of the program's inputs.
  std::map<std::tuple<int, Id, Id>, Id> first_loads_;  // By port, column and row.
  std::map<Id, Gather> gathers_;                       // By their first load.
};

/// A register is free again from the step that last reads it. The latest to be freed is the warmest.
void allocate_registers(Code& code) {
  std::vector<const Step*> last_reader(code.values.size());
  for (const Step& step : code.steps) {
    for (const Id id : step.operands) last_reader[id] = &step;
  }
  code.register_of.assign(code.values.size(), unused);
  std::vector<int> free;
  for (const Step& step : code.steps) {
    for (const Id id : step.operands) {
      if (last_reader[id] != &step || code.register_of[id] == unused) continue;
      free.push_back(code.register_of[id]);
      last_reader[id] = nullptr;
    }
    for (const Id id : step.results) {
      if (id == unused || std::ranges::count(code.outputs, id, &Stream::place) != 0) continue;
      if (free.empty()) free.push_back(code.registers++);
      code.register_of[id] = free.back();
      free.pop_back();
    }
  }
}

}  // namespace

int Code::strip() const {
  const int fits = register_bytes / 4 / std::max(registers, 1);
  return std::clamp(fits - fits % block, block, max_strip);
}

int Code::cost() const {
  int cost = count(steps) + 4 * gathered_bytes;
  for (const Stream& stream : inputs) cost += stream.pixel_bytes;
  for (const Stream& stream : outputs) cost += stream.pixel_bytes;
  return cost;
}

Code assemble(const ir::Program& program, std::span<const plan::Port> inputs,
              std::span<const plan::Port> outputs, std::span<const plan::Port> gathered) {
  Code code = Assembler(program, gathered).run(inputs, outputs);
  allocate_registers(code);
  return code;
}

}  // namespace pf::cpu
