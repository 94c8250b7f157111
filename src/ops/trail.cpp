// A trail is a list that pictures share the start of.
#include "ops/trail.hpp"

#include <algorithm>
#include <cmath>

namespace pf::ops {

std::vector<const Step*> steps_of(const Trail& trail) {
  std::vector<const Step*> steps;
  for (const Step* step = trail.get(); step != nullptr; step = step->before.get()) steps.push_back(step);
  std::ranges::reverse(steps);
  return steps;
}

std::optional<Matrix> traced_matrix(const Trail& trail) {
  if (!trail) return std::nullopt;
  Matrix all = identity_matrix;
  for (const Step* step : steps_of(trail)) {
    // Scaled so that an affine one ends with 1.
    const double scale = step->to_before[2][2].peek() != 0 ? step->to_before[2][2].peek() : 1;
    Matrix own;
    for (int i = 0; i < 9; ++i) {
      own[i / 3][i % 3] = step->to_before[i / 3][i % 3].peek() / scale;
      if (std::isnan(own[i / 3][i % 3])) return std::nullopt;
    }
    all = product(all, own);
  }
  return all;
}

Trail either(const ir::Scalar& condition, const Trail& if_so, const Trail& if_not) {
  if (if_so == if_not || condition.is(1)) return if_so;
  if (condition.is(0)) return if_not;
  if (!if_so || !if_not || if_so->is_estimate || if_not->is_estimate) return nullptr;
  const auto last_of = [](const Trail& own, const Trail& other) {
    return other->before == own ? Step{.size = own->size, .before = own, .border = other->border} : *own;
  };
  Step step = last_of(if_so, if_not);
  const Step other = last_of(if_not, if_so);
  if (step.before != other.before || step.border != other.border) return nullptr;
  for (int i = 0; i < 9; ++i) {
    ir::Scalar& number = step.to_before[i / 3][i % 3];
    if (!number.is(other.to_before[i / 3][i % 3]))
      number = select(condition, number, other.to_before[i / 3][i % 3]);
  }
  step.has_perspective |= other.has_perspective;
  return std::make_shared<Step>(step);
}

}  // namespace pf::ops
