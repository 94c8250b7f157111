// Traces and runs host programs.
#include "ir/scalar.hpp"

#include <cmath>
#include <numeric>

#include "base/arithmetic.hpp"
#include "base/budget.hpp"
#include "base/fail.hpp"

namespace pf::ir {
namespace {

double evaluate(HostOp op, double a, double b) {
  switch (op) {
    case HostOp::add: return a + b;
    case HostOp::sub: return a - b;
    case HostOp::mul: return a * b;
    case HostOp::div: return a / b;
    case HostOp::min: return std::isnan(a) || a < b ? a : b;
    case HostOp::max: return std::isnan(a) || a > b ? a : b;
    case HostOp::pow: return std::pow(a, b);
    case HostOp::less: return a < b ? 1 : 0;
    case HostOp::floor: return std::floor(a);
    case HostOp::round: return std::nearbyint(a);
    case HostOp::exp: return std::exp(a);
    case HostOp::sin: return std::sin(a);
    case HostOp::cos: return std::cos(a);
    case HostOp::exponent: return std::logb(a);
  }
  internal_error("unknown host op");
}

}  // namespace

double Scalar::pin() const {
  if (program_ != nullptr) program_->pinned_.push_back(slot_);
  return value_;
}

int Scalar::pin_for_size() const {
  if (program_ != nullptr) program_->pinned_for_sizes_.push_back(slot_);
  return static_cast<int>(pin());
}

Scalar Scalar::apply(HostOp op, const Scalar& a, const Scalar& b) {
  const Scalar result = evaluate(op, a.value_, b.value_);
  HostProgram* const program = a.program_ != nullptr ? a.program_ : b.program_;
  if (program == nullptr) return result;
  const int slot = program->slot_of(result);
  program->steps_.push_back({op, slot, program->slot_of(a), program->slot_of(b)});
  return program->at(slot);
}

Scalar sum(std::span<const Scalar> terms) { return std::accumulate(terms.begin(), terms.end(), Scalar(0)); }

Scalar HostProgram::input(double value) {
  inputs_.push_back(slot_of(value));
  return at(inputs_.back());
}

int HostProgram::slot_of(const Scalar& scalar) {
  if (scalar.program_ != nullptr) return scalar.slot_;
  Budget::spend(Resource::numbers);
  values_.push_back(scalar.value_);
  return count(values_) - 1;
}

std::optional<std::vector<double>> HostProgram::run(std::span<const double> inputs) const {
  ensure(inputs.size() == inputs_.size(), "a host program got the wrong number of inputs");
  std::vector<double> values = values_;
  for (int i = 0; i < count(inputs); ++i) values[inputs_[i]] = inputs[i];
  for (const Step& step : steps_) values[step.result] = evaluate(step.op, values[step.a], values[step.b]);
  for (const int slot : pinned_) {
    if (values[slot] != values_[slot]) return std::nullopt;
  }
  return values;
}

std::vector<bool> HostProgram::inputs_of_sizes(std::span<const int> slots) const {
  std::vector<bool> is_used(values_.size());
  for (const int slot : slots) is_used[slot] = true;
  for (const int slot : pinned_for_sizes_) is_used[slot] = true;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (is_used[step->result]) is_used[step->a] = is_used[step->b] = true;
  }
  std::vector<bool> of_inputs;
  for (const int slot : inputs_) of_inputs.push_back(is_used[slot]);
  return of_inputs;
}

}  // namespace pf::ir
