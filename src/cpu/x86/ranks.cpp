// Records minima and maxima of bytes on a tape.
#include <algorithm>
#include <map>
#include <vector>

#include "base/arithmetic.hpp"
#include "cpu/x86/tape.hpp"

namespace pf::cpu {

std::shared_ptr<const Routine> compile_ranks(std::span<const RankStep> steps) {
  using Kind = RankStep::Kind;
  using x86::Site;
  const auto row_of = [](const Site& s, const RankStep& step) {
    return Xbyak::util::ptr[s.pixels(step.place, 4) + static_cast<std::size_t>(step.offset)];
  };
  // A row that is used once, as a second operand, is read by its comparison.
  std::vector<int> weights(steps.size());
  for (const RankStep& step : steps) {
    if (step.kind != Kind::load) weights[step.a] += 2;
    if (step.kind == Kind::min || step.kind == Kind::max) weights[step.b] += 1;
  }
  const auto stays_in_memory = [&](int s) { return steps[s].kind == Kind::load && weights[s] == 1; };

  // A comparison takes one cycle, and a network needs all the registers for one vector.
  x86::Tape tape(vector_lanes(), 1);
  std::map<int, int> accesses;  // By place.
  for (const RankStep& step : steps) {
    if (step.kind == Kind::load || step.kind == Kind::store) ++accesses[step.place];
  }
  for (int pinned = 0; pinned < x86::Tape::max_pinned && !accesses.empty(); ++pinned)
    tape.pin(
        accesses.extract(std::ranges::max_element(accesses, {}, &std::pair<const int, int>::second)).key());

  std::vector<x86::Vector> values(steps.size());
  for (int i = 0; i < count(steps); ++i) {
    const RankStep step = steps[i];
    const auto compare = [step](const Site& s, const Xbyak::Operand& b) {
      step.kind == Kind::min ? s.x.vpminub(s.d, s.a, b) : s.x.vpmaxub(s.d, s.a, b);
    };
    if (step.kind == Kind::load) {
      if (!stays_in_memory(i))
        values[i] = tape.record({}, [=](const Site& s) { s.x.vmovups(s.d, row_of(s, step)); });
    } else if (step.kind == Kind::store) {
      tape.record({values[step.a]}, [=](const Site& s) { s.x.vmovups(row_of(s, step), s.a); });
    } else if (stays_in_memory(step.b)) {
      values[i] =
          tape.record({values[step.a]}, [=, b = steps[step.b]](const Site& s) { compare(s, row_of(s, b)); });
    } else {
      values[i] = tape.record({values[step.a], values[step.b]}, [=](const Site& s) { compare(s, s.b); });
    }
  }
  const auto routine = std::make_shared<Routine>();
  tape.assemble(*routine);
  return routine;
}

}  // namespace pf::cpu
