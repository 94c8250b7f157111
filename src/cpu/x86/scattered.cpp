// Records a whole program on a tape, with its loads from anywhere. Those of neighbouring pixels share their
// offsets, and the words that hold their bytes.
#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/axis_values.hpp"
#include "cpu/term.hpp"
#include "cpu/x86/ports.hpp"

namespace pf::cpu {
namespace x86 {
namespace {

using ir::Id;
using ir::Op;

/// Lanes are loaded one by one, so a wider vector would gain little, and more of its turns would hold an
/// edge.
constexpr int scattered_lanes = 8;

class ScatteredLowering {
 public:
  ScatteredLowering(const plan::Kernel& kernel, const Speculation& speculation)
      : kernel_(kernel),
        program_(speculation.program),
        doubt_(speculation.doubt),
        places_(kernel),
        dependences_(kernel.head),
        values_(program_.code.size()) {
    std::vector<bool> is_needed(program_.code.size());
    for (const Id output : program_.outputs) is_needed[output] = true;
    for (Id id = count(program_.code) - 1; id >= 0; --id) {
      if (!is_needed[id]) continue;
      for (const Id operand : program_.code[id].operands) is_needed[operand] = true;
      if (program_.code[id].op == Op::load) join_patch(program_.code[id]);
    }
  }

  std::shared_ptr<const Routine> run() && {
    if (doubt_) tape_.leave_if_negative(value(*doubt_));
    std::vector<std::vector<Vector>> pixels;
    for (auto id = program_.outputs.begin(); const plan::Port& port : kernel_.outputs) {
      std::vector<Ports::Sample> samples;
      while (count(samples) < port.samples) samples.push_back(stored(*id++, port));
      pixels.push_back(ports_.words_of(port, samples));
    }
    for (int p = 0; p < count(pixels); ++p)
      ports_.store(places_.outputs + p, kernel_.outputs[p].pixel_bytes(), pixels[p]);
    const auto routine = std::make_shared<Routine>();
    tape_.assemble(*routine);
    return routine;
  }

 private:
  /// The pixels that are loaded around one position.
  struct Patch {
    std::map<int, Id> columns, rows;              ///< The positions, by their displacements.
    std::set<std::pair<int, int>> pixels;         ///< Likewise: the row, then the column.
    std::optional<Vector> offsets;                ///< In bytes, of its first column in its first row.
    std::map<std::pair<int, int>, Vector> words;  ///< By their rows and bytes from there.
  };

  Patch& join_patch(const ir::Instruction& load) {
    const Displacement x = displacement_of(program_, load.operands[0]);
    const Displacement y = displacement_of(program_, load.operands[1]);
    Patch& patch = patches_[{locate_sample(kernel_.gathered, load.imm).first, x.base, y.base}];
    patch.columns[x.offset] = load.operands[0];
    patch.rows[y.offset] = load.operands[1];
    patch.pixels.emplace(y.offset, x.offset);
    return patch;
  }

  /// Each value is made when it is first needed, so that it takes up no register before.
  Vector value(Id id) {
    std::optional<Vector>& known = values_[id];
    return known ? *known : known.emplace(compute(id));
  }

  Vector compute(Id id) {
    const auto& [op, kind, operands, imm] = program_.code[id];
    if (op == Op::constant) return math_.splat(imm);
    if (op == Op::y) return tape_.scalar(places_.y);
    if (op == Op::x) return math_.instruction({.op = op}, tape_.scalar(places_.x), {}, {});
    if (op == Op::input) return input(imm);
    if (op == Op::load) return load(program_.code[id]);
    if (id < count(kernel_.head.code) && dependences_.is_fixed(id)) return tape_.scalar(id);
    if (op == Op::as_int) return value(operands[0]);
    std::array<Vector, 3> in{};
    for (int i = 0; i < count(operands); ++i) in.at(i) = value(operands[i]);
    return math_.instruction({.op = op, .operand_kind = program_.code[operands[0]].kind, .imm = imm}, in[0],
                             in[1], in[2]);
  }

  Vector input(std::uint32_t number) {
    const auto [port, sample] = locate_sample(kernel_.inputs, number);
    if (!inputs_.contains(port)) inputs_[port] = ports_.load(places_.inputs + port, kernel_.inputs[port]);
    return inputs_[port](sample);
  }

  /// A position in bytes. The turn is left undone if that might not fit an i32.
  Vector in_bytes(int port, Id position, bool is_row) {
    const std::tuple key(port, position, is_row);
    if (const auto found = distances_.find(key); found != distances_.end()) return found->second;
    const auto on_ints = [&](Op op, Vector a, Vector b) {
      return math_.instruction({.op = op, .operand_kind = ir::Kind::i32}, a, b, {});
    };
    const int size = kernel_.gathered[port].pixel_bytes();
    const Vector index = value(position);
    const Vector last = is_row ? tape_.scalar(places_.last_rows + port) : math_.splat(max_offset / size);
    tape_.leave_if_negative(on_ints(Op::sub, last, index));
    if (!is_row && size == 1) return distances_[key] = index;
    return distances_[key] =
               on_ints(Op::mul, index, is_row ? tape_.scalar(places_.pitches + port) : math_.splat(size));
  }

  Vector load(const ir::Instruction& load) {
    const auto [port, sample] = locate_sample(kernel_.gathered, load.imm);
    const int sample_bytes = kernel_.gathered[port].sample_bytes;
    const int size = kernel_.gathered[port].pixel_bytes();
    Patch& patch = join_patch(load);
    const auto [left, first_column] = *patch.columns.begin();
    const auto [top, first_row] = *patch.rows.begin();
    if (!patch.offsets) {
      const Vector across = in_bytes(port, first_column, false);
      patch.offsets = math_.instruction({.op = Op::add, .operand_kind = ir::Kind::i32}, across,
                                        in_bytes(port, first_row, true), {});
    }

    // Words cover the run of pixels that this one is in, and no other byte.
    const int x = displacement_of(program_, load.operands[0]).offset;
    const int y = displacement_of(program_, load.operands[1]).offset;
    int begin = x;
    int end = x;
    while (patch.pixels.contains({y, begin - 1})) --begin;
    while (patch.pixels.contains({y, end})) ++end;
    const int run = (end - begin) * size;
    const int word_bytes = run >= 4 ? 4 : std::min(run, 2);
    const int byte = (x - begin) * size + sample * sample_bytes;
    const int start = std::min(byte - byte % word_bytes, run - word_bytes);
    const std::pair at(y - top, (begin - left) * size + start);
    if (!patch.words.contains(at))
      patch.words[at] =
          ports_.gather(places_.gathered + port, *patch.offsets, at.first, at.second, word_bytes);
    return ports_.sample_in(patch.words[at], byte - start, sample_bytes);
  }

  Ports::Sample stored(Id id, const plan::Port& port) {
    const auto& [op, kind, operands, imm] = program_.code[id];
    if (port.sample_bytes == 4 || (op != Op::quantize && op != Op::round_code) ||
        imm >> 8 * port.sample_bytes != 0)
      return {value(id)};
    const Vector one = math_.splat(1.0F);
    const Vector full_scale = math_.splat(static_cast<float>(imm));
    const bool scales = op == Op::quantize;
    return {math_.nearest_code(value(operands[0]), scales ? one : full_scale, scales ? full_scale : one),
            true};
  }

  const plan::Kernel& kernel_;
  const ir::Program& program_;
  std::optional<Id> doubt_;
  ScatteredPlaces places_;
  Dependences dependences_;
  Tape tape_{scattered_lanes};
  Arithmetic math_{tape_};
  Ports ports_{tape_};
  std::vector<std::optional<Vector>> values_;
  std::map<int, std::function<Vector(int)>> inputs_;  // By port.
  std::map<std::tuple<int, Id, Id>, Patch> patches_;  // By port, and the bases of the column and the row.
  std::map<std::tuple<int, Id, bool>, Vector> distances_;  // By the arguments of `in_bytes`.
};

}  // namespace
}  // namespace x86

bool can_compile_scattered(const plan::Kernel& kernel) {
  const auto has = [](const ir::Instruction& instruction) {
    return instruction.op < ir::Op::lookup && x86::Arithmetic::has(instruction.op);
  };
  return std::ranges::all_of(kernel.head.code, has) && std::ranges::all_of(kernel.inputs, x86::Ports::has) &&
         std::ranges::all_of(kernel.outputs, x86::Ports::has);
}

std::shared_ptr<const Routine> compile_scattered(const plan::Kernel& kernel, const Speculation& speculation) {
  return x86::ScatteredLowering(kernel, speculation).run();
}

}  // namespace pf::cpu
