// Covers a program with steps, from its outputs backwards.
#include "cpu/code.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/divergence.hpp"
#include "cpu/fusion.hpp"
#include "cpu/registers.hpp"
#include "cpu/routine.hpp"
#include "ir/blocks.hpp"

namespace pf::cpu {
namespace {

using ir::Id;
using ir::Op;
using Role = Step::Role;

/// Registers get about half of a 32 KiB L1 cache, and pixels on their way through get the rest.
constexpr int register_bytes = 16 * 1024;
/// Loops go round a few of the registers, and skip idle chunks, so they gain more from longer steps.
constexpr int least_looping_strip = 256;

/// What an instruction costs in a routine, as a share of a step.
constexpr double compiled_share = 0.35;

class Assembler {
 public:
  Assembler(const ir::Program& program, std::span<const plan::Port> gathered, bool keeps_columns)
      : program_(program),
        gathered_(gathered),
        keeps_columns_(keeps_columns),
        blocks_(program),
        divergence_(find_divergence(program)),
        samples_(program.inputs.size(), unused) {
    for (const ir::Instruction& instruction : program.code) append(instruction);
    for (const Id id : program.outputs) ++facts_[source(id)].uses;
    code_.is_compiled = has_compiler();
    code_.x = constant(0);
    if (code_.y == unused) code_.y = constant(0);
    code_.gathered.assign(gathered.size(), unused);
  }

  Code run(std::span<const plan::Port> inputs, std::span<const plan::Port> outputs) && {
    std::vector<Id> results = program_.outputs;
    for (Id& id : results) id = source(id);
    std::span<const Id> rest = results;
    for (const plan::Port& port : outputs) store(port, take(rest, port.samples));
    for (const Id id : rest) yield(id, inputs.empty());

    const std::vector<double> runs = typical_runs(program_);
    for (Id id = count(program_.code) - 1; id >= 0; --id) {
      runs_ = runs[id];
      if (op(id) == Op::load) gather(id);
      if (is_control(op(id))) control(id);
      const bool made = is_control(op(id)) || op(id) == Op::y || op(id) == Op::input || op(id) == Op::load ||
                        converts(id, Op::load) || (!inputs.empty() && converts(id, Op::input));
      if (!facts_[id].needed || facts_[id].fixed || made) continue;
      facts_[id].is_column ? void(column_index(id)) : compute(id);
    }

    rest = samples_;
    for (const plan::Port& port : inputs) load(port, take(rest, port.samples));
    for (const Id id : rest) code_.inputs.push_back({id == unused ? new_place() : id});
    std::ranges::reverse(code_.steps);
    if (!code_.columns.empty())
      code_.column_code = std::make_shared<Code>(Assembler(column_program(), {}, false).run({}, {}));

    if (code_.is_compiled) gather_runs(code_);
    remove_copies(code_);
    if (code_.is_compiled) fuse_runs(code_);
    link_steps(code_);
    allocate_registers(code_);
    return std::move(code_);
  }

 private:
  struct Facts {
    Id source = 0;           ///< The earliest value with the same bits.
    bool fixed = false;      ///< For the whole job.
    bool is_column = false;  ///< The same for each row.
    bool needed = false;     ///< By a step that has been chosen.
    int uses = 0;
    Id last_user = unused;
    int depth = 0;  ///< How many blocks are around it.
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
  [[nodiscard]] bool is_scalar(Id id) const { return !code_.varies[id]; }
  [[nodiscard]] Op op(Id id) const { return code_.values[id].op; }
  [[nodiscard]] Id operand(Id id, int n) const { return source(code_.values[id].operands[n]); }

  Id append(const ir::Instruction& instruction) {
    const auto& [op, kind, operands, imm] = instruction;
    const Id id = count(code_.values);
    Facts facts{.source = id};
    const bool is_programs = id < count(program_.code);
    if (is_programs && blocks_.parent[id] != ir::top_level)
      facts.depth = facts_[blocks_.parent[id]].depth + 1;
    facts.fixed = op == Op::constant || op == Op::uniform ||
                  (is_arithmetic(op) && std::ranges::all_of(operands, [&](Id i) { return facts_[i].fixed; }));
    const auto is_same_each_row = [&](Id i) { return facts_[i].fixed || facts_[i].is_column; };
    facts.is_column = keeps_columns_ && !facts.fixed &&
                      (op == Op::x || (is_arithmetic(op) && std::ranges::all_of(operands, is_same_each_row)));
    if (facts.fixed) {
      code_.fixed.push_back(id);
    } else if (op == Op::y) {
      if (code_.y == unused) code_.y = id;
      facts.source = code_.y;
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
    code_.varies.push_back(is_programs && divergence_.varies[id]);
    facts_.push_back(facts);
    return id;
  }

  /// Returns the first load of the same sample.
  Id join_gather(Id id, const ir::Instruction& load) {
    int port = 0;
    auto sample = static_cast<int>(load.imm);
    while (sample >= gathered_[port].samples) sample -= gathered_[port++].samples;
    const std::tuple pixel{blocks_.parent[id], port, source(load.operands[0]), source(load.operands[1])};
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
    code_.varies.push_back(true);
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
    code_.steps_run += code_.is_compiled && can_compile(step) ? runs_ * compiled_share : runs_;
    code_.steps.push_back(std::move(step));
  }

  /// Whether the value is a `to_float` that a load can do, because nothing else wants the sample.
  [[nodiscard]] bool converts(Id id, Op sample) const {
    return op(id) == Op::to_float && op(operand(id, 0)) == sample && facts_[operand(id, 0)].uses == 1;
  }

  void load(const plan::Port& port, std::span<const Id> samples) {
    code_.inputs.push_back({new_place(), port.pixel_bytes()});
    add_load(code_.inputs.back().place, port, samples, true);
  }

  /// Does nothing for all but a pixel's first load.
  void gather(Id load) {
    const auto entry = gathers_.find(load);
    if (entry == gathers_.end()) return;
    const auto& [index, samples] = entry->second;
    const plan::Port& port = gathered_[index];
    const Id x = operand(load, 0);
    const Id y = operand(load, 1);
    const Id pixels = new_place();
    if (!add_load(pixels, port, samples, false)) return;
    if (code_.gathered[index] == unused) code_.gathered[index] = new_place();
    code_.varies[pixels] = false;  // So it gets no register.

    // The columns of idle lanes may lie outside the image.
    if (facts_[x].is_column && is_scalar(y) && !divergence_.masked[load]) {
      const Id buffer = code_.buffers.emplace_back(Stream{new_place(), port.pixel_bytes()}).place;
      return add({pick_loop(), {pixels}, {code_.gathered[index], picking(x, port.pixel_bytes()), y, buffer}});
    }
    code_.buffers.push_back({pixels, port.pixel_bytes()});
    code_.scattered_bytes += port.pixel_bytes();
    add({.loop = gather_loop(port),
         .results = {pixels},
         .operands = {code_.gathered[index], x, y},
         .is_of_column = is_scalar(x) && facts_[load].depth == 0});
  }

  int column_index(Id id) {
    const auto [entry, is_new] = column_indices_.try_emplace(id, count(code_.columns));
    if (is_new) code_.columns.push_back(id);
    return entry->second;
  }

  Id picking(Id column, int pixel_bytes) {
    const auto [entry, is_new] = pickings_.try_emplace({column, pixel_bytes});
    if (is_new) code_.pickings.push_back({entry->second = new_place(), column_index(column), pixel_bytes});
    return entry->second;
  }

  [[nodiscard]] ir::Program column_program() const {
    ir::Program part;
    std::vector<Id> renamed(program_.code.size());
    for (Id id = 0; id < count(program_.code); ++id) {
      if (!facts_[id].fixed && !facts_[id].is_column) continue;
      renamed[id] = count(part.code);
      for (Id& used : part.code.emplace_back(program_.code[id]).operands) used = renamed[used];
    }
    for (const Id id : code_.columns) part.outputs.push_back(renamed[id]);
    return without_dead_code(part);
  }

  /// Adds a step that yields these samples of the pixels in a place, if any is needed.
  bool add_load(Id pixels, const plan::Port& port, std::span<const Id> samples, bool prefetches) {
    Step step{.loop = load_loop(port),
              .operands = {pixels},
              .meaning = {.kind = Meaning::Kind::load, .port = port, .prefetches = prefetches}};
    for (int s = 0; s < count(samples); ++s) {
      Id id = samples[s];
      if (id != unused && facts_[id].last_user != unused && converts(facts_[id].last_user, op(id))) {
        id = facts_[id].last_user;
        step.converted |= 1U << s;
      }
      step.results.push_back(id != unused && facts_[id].needed ? id : unused);
    }
    if (std::ranges::count(step.results, unused) == count(samples)) return false;
    add(std::move(step));
    return true;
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
              .operands = {new_place(), scales ? one : full_scale, scales ? full_scale : one},
              .meaning = {.kind = Meaning::Kind::store, .port = port, .prefetches = true}};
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
    const bool placed = is_scalar(id) || facts_[id].needed || facts_[id].is_column ||
                        (inputs_are_streams && op(id) == Op::input);
    const Id place = placed ? new_place() : id;
    code_.outputs.push_back({place});
    facts_[id].needed = true;
    if (placed) copy(place, id);
  }

  // Like all steps, those of one instruction are added last to first.
  void control(Id id) {
    const Id a = operand(id, 0);
    switch (op(id)) {
      case Op::variable:
      case Op::read: return copy(id, a);
      case Op::assign:
        if (!divergence_.masked[id]) return copy(a, operand(id, 1));
        return add({flow_loops().assign.at(is_scalar(operand(id, 1)) ? 1 : 0), {a}, {operand(id, 1)}});
      case Op::branch: return leave(id, a, true, Role::open);
      case Op::leave: return leave(a, operand(id, 1), false, Role::leave);
      case Op::loop:
        leave_if(id, Op::less, ir::Kind::i32, id, a, true, Role::leave);
        return add(
            {.loop = copy_loop(true, true), .results = {id}, .operands = {constant(0)}, .role = Role::open});
      case Op::end:
        close(a);
        if (op(a) != Op::loop) return;
        return add({.loop = instruction_loop(Op::add, ir::Kind::i32, 3),
                    .results = {a},
                    .operands = {a, constant(1)},
                    .role = Role::repeat});
      default:  // An overrun is a branch around its report.
        if (code_.overrun == unused) code_.overrun = new_place();
        close(id);
        add({flow_loops().report, {}, {code_.overrun}});
        return leave(id, a, true, Role::open);
    }
  }

  void copy(Id to, Id from) {
    const Role role = is_scalar(from) == is_scalar(to) ? Role::copy : Role::compute;
    add({.loop = copy_loop(is_scalar(from), is_scalar(to)),
         .results = {to},
         .operands = {from},
         .role = role,
         .meaning = {.kind = is_scalar(to) ? Meaning::Kind::other : Meaning::Kind::instruction}});
  }

  /// The place of the lanes that wait at a block's end.
  Id waiting_at(Id block) {
    while (count(code_.waiting) <= facts_[block].depth) code_.waiting.push_back(new_place());
    return code_.waiting[facts_[block].depth];
  }

  void close(Id block) {
    add({.loop = flow_loops().rejoin, .operands = {waiting_at(block)}, .role = Role::close});
  }

  /// The step does the condition's comparison itself.
  void leave(Id block, Id condition, bool negated, Role role) {
    const Op test = op(condition);
    if (test == Op::bit_xor && op(operand(condition, 1)) == Op::constant)
      return leave(block, operand(condition, 0), negated != (code_.values[operand(condition, 1)].imm != 0),
                   role);
    if (test != Op::less && test != Op::less_equal && test != Op::equal)
      return leave_if(block, Op::equal, ir::Kind::i32, condition, constant(0), !negated, role);
    const ir::Kind kind = program_.code[program_.code[condition].operands[0]].kind;
    leave_if(block, test, kind, operand(condition, 0), operand(condition, 1), negated, role);
  }

  void leave_if(Id block, Op comparison, ir::Kind kind, Id a, Id b, bool negated, Role role) {
    add({.loop = leave_loop(comparison, kind, scalars_among({a, b})),
         .operands = {a, b, waiting_at(block)},
         .negated = negated,
         .role = role});
  }

  void lookup(Id id) {
    const Id table =
        code_.tables.emplace_back(Table{new_place(), static_cast<int>(program_.code[id].imm)}).place;
    add({flow_loops().lookup.at(is_scalar(id) ? 1 : 0), {id}, {operand(id, 0), table}});
  }

  void compute(Id id) {
    if (op(id) == Op::lookup) return lookup(id);
    if (code_.is_compiled) return add(as_instruction(id));
    std::optional<Step> chain = as_affine(id);
    if (!chain) chain = as_polynomial(id);
    add(chain ? *chain : as_instruction(id));
  }

  Step as_instruction(Id id) {
    const auto& [op, kind, operands, imm] = program_.code[id];
    std::vector<Id> places;
    for (const Id used : operands) places.push_back(source(used));
    if (op == Op::x) places.push_back(code_.x);
    if (takes_immediate(op)) places.push_back(constant(imm));
    const ir::Kind operand_kind = operands.empty() ? kind : program_.code[operands[0]].kind;
    return {.loop = instruction_loop(op, operand_kind, scalars_among(places)),
            .results = {id},
            .operands = places,
            .meaning = {is_scalar(id) ? Meaning::Kind::other : Meaning::Kind::instruction, op, operand_kind,
                        imm}};
  }

  /// Whether a link of a chain can be left to the step that makes the chain's result.
  [[nodiscard]] bool is_private(Id link, Id result) const {
    return facts_[link].uses == 1 && facts_[link].depth == facts_[result].depth;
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
      if (!is_private(link, result)) break;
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
      if (!is_private(link, result)) break;
    }
    return std::nullopt;
  }

  const ir::Program& program_;
  std::span<const plan::Port> gathered_;
  bool keeps_columns_;
  ir::Blocks blocks_;
  Divergence divergence_;
  Code code_;
  double runs_ = 1;  // Of the steps that are being added, for a pixel.
  std::vector<Facts> facts_;
  std::vector<Id> samples_;                                // The value of each of the program's inputs.
  std::map<std::tuple<Id, int, Id, Id>, Id> first_loads_;  // By block, port, column and row.
  std::map<Id, int> column_indices_;
  std::map<std::pair<Id, int>, Id> pickings_;  // By column and pixel size.
  std::map<Id, Gather> gathers_;               // By their first load.
};

}  // namespace

int Code::strip() const {
  const int fits = register_bytes / std::max(4 * registers + scattered_bytes, 1);
  const bool loops = std::ranges::count(steps, Role::repeat, &Step::role) != 0;
  return std::clamp(fits - fits % block, loops ? least_looping_strip : block, max_strip);
}

int Code::cost() const {
  int cost = static_cast<int>(std::min(steps_run, 1e9)) + 4 * scattered_bytes;
  for (const Stream& buffer : buffers) cost += buffer.pixel_bytes;
  for (const Stream& stream : inputs) cost += stream.pixel_bytes;
  for (const Stream& stream : outputs) cost += stream.pixel_bytes;
  return cost;
}

Code assemble(const ir::Program& program, std::span<const plan::Port> inputs,
              std::span<const plan::Port> outputs, std::span<const plan::Port> gathered) {
  return Assembler(program, gathered, true).run(inputs, outputs);
}

}  // namespace pf::cpu
