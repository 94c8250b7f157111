// Substitutes one weighted sum into another wherever that leaves no more multiplications.
#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;

/// Merging copies a sum, so one that grew at every stage of a chain would take quadratic time. A sum that
/// is longer than this is merged only so many times over.
constexpr int long_sum = 32;
constexpr int max_long_merges = 16;

struct Sum {
  std::vector<ir::Term> terms;
  std::optional<Scalar> bias;

  void add_bias(const Scalar& more) { bias = bias ? *bias + more : more; }

  void add(const Sum& other, const Scalar& factor) {
    for (const ir::Term& term : other.terms) {
      const auto same =
          std::ranges::find(terms, term.value.id(), [](const ir::Term& t) { return t.value.id(); });
      if (same == terms.end()) {
        terms.push_back({term.value, term.weight * factor});
      } else {
        same->weight = same->weight + term.weight * factor;
      }
    }
    if (other.bias) add_bias(*other.bias * factor);
  }
};

/// Any value as a sum, which for most is itself times 1.
Sum as_sum(const Value& v) {
  if (v.op() == Op::unorm) return {{{v.operand(0), 1.0 / v.imm()}}, {}};
  if (v.op() != Op::affine) return {{{v, 1}}, {}};
  const std::vector<Value> operands = v.operands();
  Sum sum;
  for (int i = 0; i + 1 < count(operands); i += 2)
    sum.terms.push_back({operands[i], operands[i + 1].scalar()});
  if (operands.size() % 2 != 0) sum.bias = operands.back().scalar();
  return sum;
}

std::vector<int> count_uses(const ir::Program& program) {
  std::vector<int> uses(program.code.size());
  for (const ir::Instruction& instruction : program.code) {
    for (const ir::Id operand : instruction.operands) ++uses[operand];
  }
  for (const ir::Id output : program.outputs) ++uses[output];
  return uses;
}

}  // namespace

ir::Program fold_affine(ir::HostProgram& host, const ir::Program& program) {
  const std::vector<int> uses = count_uses(program);
  std::map<ir::Id, int> merges;  // How many, one upon another, made a value.
  return rewrite(host, program, [&](const Value& v, ir::Id old) -> std::optional<Value> {
    if (v.op() != Op::affine) return std::nullopt;
    const Sum outer = as_sum(v);
    Sum merged{{}, outer.bias};
    int saved = count(outer.terms);
    int depth = 0;
    for (int i = 0; i < count(outer.terms); ++i) {
      depth = std::max(depth, merges[outer.terms[i].value.id()] + 1);
      const Sum inner = as_sum(outer.terms[i].value);
      merged.add(inner, outer.terms[i].weight);
      // An inner sum that nothing else reads goes away.
      if (uses[program.code[old].operands[std::size_t{2} * i]] == 1) saved += count(inner.terms);
    }
    if (count(merged.terms) > saved || (count(merged.terms) > long_sum && depth > max_long_merges))
      return std::nullopt;
    const Value sum = affine(merged.terms, merged.bias);
    merges[sum.id()] = depth;
    return sum;
  });
}

}  // namespace pf::plan
