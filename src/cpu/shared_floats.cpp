// Gives one form to the values that are equal but for a shift, keeps the forms that repay their memory, and
// cuts the program at those.
#include "cpu/shared_floats.hpp"

#include <algorithm>
#include <climits>
#include <compare>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/term.hpp"

namespace pf::cpu {
namespace {

using ir::Id;
using ir::Op;

/// In instructions: of taking a sample from its port, of reading a kept float, and of a stage apart from its
/// work.
constexpr int sample_work = 2, read_work = 2, stage_work = 6;

/// A form, at the corner of the box of source pixels that it depends on. That counts from the corner of the
/// taps.
struct Placed {
  int form = 0;
  int x = 0, y = 0;

  friend auto operator<=>(const Placed&, const Placed&) = default;
};

struct Form {
  Id example = 0;
  int width = 0, height = 0;  ///< Of its box. One that is the same for all pixels has none.
  std::set<std::pair<int, int>> corners{};
  std::optional<int> ring{};  ///< If it is kept.
  int level = 0;              ///< How many kept forms, at most, it waits for one after the other.
};

bool reads_sample(Op op) { return op == Op::input || op == Op::neighbor; }

class FloatSharer {
 public:
  explicit FloatSharer(const plan::Kernel& kernel)
      : kernel_(kernel), taps_(kernel.filter.value()), tail_(kernel.tail) {
    for (const plan::Port& port : kernel.inputs) passes_.rings.push_back({port.pixel_bytes()});
    for (Id id = 0; id < count(tail_.code); ++id) values_.push_back(place({&tail_, id}));
  }

  std::optional<StencilPasses> run() && {
    choose_kept();
    std::map<std::tuple<int, int, int>, std::vector<Id>> groups;  // By level and box.
    for (const Form& form : forms_) {
      if (form.ring) groups[{form.level, form.width, form.height}].push_back(form.example);
    }
    if (groups.empty()) return std::nullopt;
    for (const auto& [key, examples] : groups) {
      Cut cut{{.program = {}, .width = std::get<1>(key), .height = std::get<2>(key)}};
      for (const Id example : examples) {
        copy(cut, {example}, values_[example]);
        cut.stage.rings.push_back(form_of(example).ring.value());
      }
      passes_.stages.push_back(finish(std::move(cut)));
    }
    Cut rest{{.program = {}, .width = taps_.x.count, .height = taps_.y.count}};
    copy(rest, tail_.outputs, std::nullopt);
    passes_.rest = finish(std::move(rest));
    return std::move(passes_);
  }

 private:
  /// An instruction, with its operands placed from its own corner.
  using Key = std::tuple<Op, std::uint32_t, ir::Kind, std::vector<Placed>>;
  /// A ring, an age, and an offset in bytes.
  using Read = std::tuple<int, int, int>;

  /// A stage in the making. The `imm` of each input is its sample in what it reads.
  struct Cut {
    StencilPasses::Stage stage;
    std::map<Read, std::vector<Id>> inputs{};
  };

  Form& form_of(Id id) { return forms_[values_[id].value().form]; }

  /// Nothing for a value that depends on where its pixel is.
  std::optional<Placed> place(Term value) {
    const auto& [op, kind, operands, imm] = value.instruction();
    if (reads_sample(op)) {
      const auto offset = [&](int axis) {
        return op == Op::neighbor ? static_cast<int>(value[axis].imm()) : 0;
      };
      return intern({Op::neighbor, imm, ir::Kind::i32, {}}, {value.id, 1, 1}, taps_.x.anchor() + offset(0),
                    taps_.y.anchor() + offset(1));
    }
    if (!is_arithmetic(op) && !value.is_number()) return std::nullopt;
    // |a - b| is |b - a|, to the bit.
    const bool is_distance = op == Op::abs && value[0].is(Op::sub);
    std::vector<Placed> parts;
    for (const Id operand : is_distance ? value[0].instruction().operands : operands) {
      if (!values_[operand]) return std::nullopt;
      parts.push_back(*values_[operand]);
    }
    if (is_distance) std::ranges::sort(parts);

    int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
    for (const auto [form, x, y] : parts) {
      if (forms_[form].width == 0) continue;
      std::tie(left, top) = std::pair(std::min(left, x), std::min(top, y));
      std::tie(right, bottom) =
          std::pair(std::max(right, x + forms_[form].width), std::max(bottom, y + forms_[form].height));
    }
    if (right == 0) left = top = 0;
    for (auto& [form, x, y] : parts) {
      if (forms_[form].width > 0) std::tie(x, y) = std::pair(x - left, y - top);
    }
    return intern({op, imm, kind, parts}, {value.id, right - left, bottom - top}, left, top);
  }

  Placed intern(const Key& key, const Form& form, int x, int y) {
    const auto [entry, is_new] = form_numbers_.try_emplace(key, count(forms_));
    if (is_new) forms_.push_back(form);
    forms_[entry->second].corners.emplace(x, y);
    return {entry->second, x, y};
  }

  /// Of the shared floats, it takes the largest: those that something other than a shared value reads.
  void choose_kept() {
    const auto is_shared = [&](Id id) { return values_[id] && form_of(id).corners.size() > 1; };
    std::vector<bool> is_largest(forms_.size());
    for (Id id = 0; id < count(tail_.code); ++id) {
      for (const Id operand : tail_.code[id].operands) {
        if (is_shared(operand) && !is_shared(id)) is_largest[values_[operand]->form] = true;
      }
    }
    for (int f = 0; f < count(forms_); ++f) {
      Form& form = forms_[f];
      if (!is_largest[f] || tail_.code[form.example].kind != ir::Kind::f32 ||
          reads_sample(tail_.code[form.example].op))
        continue;
      int work = 0;
      for (const Id id : needed_by({form.example}, true)) {
        const bool is_read = id != form.example && is_kept(id);
        if (is_read) form.level = std::max(form.level, form_of(id).level + 1);
        if (!is_read && form_of(id).width > 0) work += reads_sample(tail_.code[id].op) ? sample_work : 1;
      }
      const int uses = count(form.corners);
      if ((uses - 1) * work < uses * read_work + stage_work) continue;
      form.ring = count(passes_.rings);
      passes_.rings.push_back({sizeof(float)});
    }
  }

  bool is_kept(Id id) { return values_[id] && form_of(id).ring; }

  /// In order. It looks no further than samples and kept values, but for the roots of a stage.
  std::vector<Id> needed_by(const std::vector<Id>& roots, bool makes_roots) {
    std::set<Id> open(roots.begin(), roots.end());
    std::vector<Id> needed;
    while (!open.empty()) {
      const Id id = needed.emplace_back(open.extract(std::prev(open.end())).value());
      if (!reads_sample(tail_.code[id].op) && (!is_kept(id) || (makes_roots && id == roots[0])))
        open.insert(tail_.code[id].operands.begin(), tail_.code[id].operands.end());
    }
    std::ranges::reverse(needed);
    return needed;
  }

  /// Adds those values to a stage's outputs. With a corner, there is one, which lies there.
  void copy(Cut& cut, const std::vector<Id>& roots, std::optional<Placed> corner) {
    ir::Program& program = cut.stage.program;
    std::map<Id, Id> renamed;
    for (const Id id : needed_by(roots, corner.has_value())) {
      ir::Instruction instruction = tail_.code[id];
      const bool is_sample = reads_sample(instruction.op);
      if (is_sample || (is_kept(id) && !(corner && id == roots[0]))) {
        const auto [ring, sample] =
            is_sample ? locate_sample(kernel_.inputs, instruction.imm) : std::pair(*form_of(id).ring, 0);
        const int x = values_[id]->x - corner.value_or(Placed{}).x;
        const int y = values_[id]->y - corner.value_or(Placed{}).y;
        const int age = cut.stage.height - form_of(id).height - y;
        passes_.rings[ring].rows = std::max(passes_.rings[ring].rows, age + 1);
        cut.inputs[{ring, age, x * passes_.rings[ring].pixel_bytes}].push_back(count(program.code));
        instruction = {Op::input, instruction.kind, {}, static_cast<std::uint32_t>(sample)};
      }
      for (Id& operand : instruction.operands) operand = renamed[operand];
      renamed[id] = count(program.code);
      program.code.push_back(std::move(instruction));
    }
    for (const Id root : roots) program.outputs.push_back(renamed[root]);
  }

  /// Numbers the inputs. The kernel's own have the first rings, so its ports come before the floats.
  [[nodiscard]] StencilPasses::Stage finish(Cut cut) const {
    auto& [program, ports, rows, width, height, rings] = cut.stage;
    for (const auto& [read, ids] : cut.inputs) {
      const auto [ring, age, offset] = read;
      for (const Id id : ids) program.code[id].imm += count(program.inputs);
      rows.push_back({{ring, age}, offset});
      if (ring < count(kernel_.inputs)) {
        const plan::Port& port = ports.emplace_back(kernel_.inputs[ring]);
        program.inputs.insert(program.inputs.end(), port.samples, {ir::Kind::i32, 8 * port.sample_bytes});
      } else {
        program.inputs.emplace_back();
      }
    }
    return std::move(cut.stage);
  }

  const plan::Kernel& kernel_;
  const plan::Filter& taps_;
  const ir::Program& tail_;
  std::vector<Form> forms_;  // Each comes after those that it is made of.
  std::map<Key, int> form_numbers_;
  std::vector<std::optional<Placed>> values_;
  StencilPasses passes_;
};

}  // namespace

std::optional<StencilPasses> share_floats(const plan::Kernel& kernel) { return FloatSharer(kernel).run(); }

}  // namespace pf::cpu
