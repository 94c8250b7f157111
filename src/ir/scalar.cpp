// Traces and runs host programs.
#include "ir/scalar.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "base/arithmetic.hpp"
#include "base/budget.hpp"
#include "base/fail.hpp"
#include "ir/scalar_math.hpp"

namespace pf::ir {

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
    case HostOp::sqrt: return std::sqrt(a);
    case HostOp::power_of_two:
      return std::isnan(a) ? a : std::ldexp(1, static_cast<int>(std::clamp(a, -2e3, 2e3)));
    case HostOp::keep: return b != 0 ? a : 0;
    case HostOp::exp: return std::exp(a);
    case HostOp::sin: return std::sin(a);
    case HostOp::cos: return std::cos(a);
    case HostOp::exponent: return std::logb(a);
    case HostOp::low_word: return static_cast<std::int32_t>(std::bit_cast<std::int64_t>(a));
    case HostOp::high_word: return static_cast<std::int32_t>(std::bit_cast<std::int64_t>(a) >> 32);
  }
  internal_error("unknown host op");
}

bool Scalar::is_on_device() const { return program_ != nullptr && program_->device_number(slot_) != nullptr; }

void Scalar::require_on_host() const {
  if (is_on_device()) throw NotOnHost(slot_);
}

double Scalar::pin() const {
  require_on_host();
  Scalar greatest = layer(0);
  for (int index = 1; index < layers(); ++index) greatest = max(greatest, layer(index));
  if (greatest.program_ != nullptr) program_->pinned_.push_back(greatest.slot_);
  return greatest.value_;
}

int Scalar::layers() const {
  if (is_on_device()) return program_->device_number(slot_)->layers;
  return program_ != nullptr ? std::max(count(program_->layer_slots(slot_)), 1) : 1;
}

Scalar Scalar::layer(int index) const {
  if (layers() == 1) return *this;
  require_on_host();
  return program_->at(program_->layer_slots(slot_)[index]);
}

int Scalar::pin_for_size() const {
  if (program_ != nullptr) program_->pinned_for_sizes_.push_back(slot_);
  return static_cast<int>(pin());
}

Scalar Scalar::apply(HostOp op, const Scalar& a, const Scalar& b) {
  const Scalar result = evaluate(op, a.value_, b.value_);
  HostProgram* const program = a.program_ != nullptr ? a.program_ : b.program_;
  if (program == nullptr) return result;
  const int layers = std::max(a.layers(), b.layers());
  if (a.is_on_device() || b.is_on_device())
    return op >= HostOp::pow ? by_polynomial(op, a, b)
                             : program->add({DeviceNumber::Result{op, a, b}, layers});
  if (layers > 1) {
    std::vector<Scalar> results(layers);
    for (int index = 0; index < layers; ++index) results[index] = apply(op, a.layer(index), b.layer(index));
    return program->layered(results);
  }
  const int slot = program->slot_of(result);
  program->steps_.push_back({op, slot, program->slot_of(a), program->slot_of(b)});
  return program->at(slot);
}

Scalar sum(std::span<const Scalar> terms) { return std::accumulate(terms.begin(), terms.end(), Scalar(0)); }

Scalar HostProgram::input(double value) {
  inputs_.push_back(slot_of(value));
  return at(inputs_.back());
}

Scalar HostProgram::layered(std::span<const Scalar> values) {
  if (values.size() == 1) return values.front();
  if (std::ranges::any_of(values, &Scalar::is_on_device)) {
    std::vector<Scalar> indices(values.size());
    for (int i = 0; i < count(values); ++i) indices[i] = i;
    const Scalar index = layered(indices);
    Scalar chosen = 0;
    for (int i = 0; i < count(values); ++i) chosen = chosen + keep(abs(index - i) < 1, values[i]);
    return chosen;
  }
  const int slot = slot_of(values.front().value_);
  std::vector<int>& slots = layer_slots_[slot];
  for (const Scalar& value : values) slots.push_back(slot_of(value));
  return at(slot);
}

std::span<const int> HostProgram::layer_slots(int slot) const {
  const auto found = layer_slots_.find(slot);
  return found != layer_slots_.end() ? found->second : std::span<const int>();
}

Scalar HostProgram::add(const DeviceNumber& number) {
  Budget::spend(Resource::numbers);
  device_numbers_.push_back(number);
  return at(first_device_slot + count(device_numbers_) - 1);
}

const DeviceNumber* HostProgram::device_number(int slot) const {
  return slot >= first_device_slot ? &device_numbers_[slot - first_device_slot] : nullptr;
}

std::vector<int> HostProgram::device_numbers_behind(std::span<const int> slots) const {
  std::set<int> found;
  for (std::vector pending(slots.begin(), slots.end()); !pending.empty();) {
    const int slot = pending.back();
    pending.pop_back();
    const DeviceNumber* const number = device_number(slot);
    if (number == nullptr || !found.insert(slot).second) continue;
    const auto* const result = std::get_if<DeviceNumber::Result>(&number->origin);
    if (result == nullptr) continue;
    for (const Scalar& operand : {result->a, result->b}) {
      if (!operand.is_literal()) pending.push_back(operand.slot_);
    }
  }
  return {found.begin(), found.end()};
}

int HostProgram::slot_of(const Scalar& scalar) {
  if (scalar.program_ != nullptr) return scalar.slot_;
  Budget::spend(Resource::numbers);
  values_.push_back(scalar.value_);
  return count(values_) - 1;
}

bool HostProgram::run(std::span<const double> inputs, std::vector<double>& values) const {
  ensure(inputs.size() == inputs_.size(), "a host program got the wrong number of inputs");
  values = values_;
  double* const slots = values.data();
  for (int i = 0; i < count(inputs); ++i) slots[inputs_[i]] = inputs[i];
  for (const Step& step : steps_) slots[step.result] = evaluate(step.op, slots[step.a], slots[step.b]);
  return std::ranges::all_of(pinned_, [&](int slot) { return slots[slot] == values_[slot]; });
}

std::optional<std::vector<double>> HostProgram::run(std::span<const double> inputs) const {
  std::vector<double> values;
  return run(inputs, values) ? std::optional(std::move(values)) : std::nullopt;
}

void HostProgram::prune(std::span<const int> wanted) {
  // For each slot, the first that always has its value.
  std::vector<int> first(values_.size(), -1);
  for (const int slot : inputs_) first[slot] = slot;
  std::map<std::uint64_t, int> literals;
  std::map<std::tuple<HostOp, int, int>, int> results;
  const auto first_of = [&](int slot) {
    return first[slot] >= 0
               ? first[slot]
               : literals.try_emplace(std::bit_cast<std::uint64_t>(values_[slot]), slot).first->second;
  };
  for (auto& [op, result, a, b] : steps_) {
    a = first_of(a);
    b = first_of(b);
    first[result] = results.try_emplace({op, a, b}, result).first->second;
  }

  std::vector<bool> is_used(values_.size());
  for (const int slot : wanted) {
    if (slot < first_device_slot) is_used[slot] = true;
  }
  for (auto* pins : {&pinned_, &pinned_for_sizes_}) {
    for (int& slot : *pins) is_used[slot = first_of(slot)] = true;
  }
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (is_used[step->result]) is_used[step->a] = is_used[step->b] = true;
  }
  std::erase_if(steps_, [&](const Step& step) { return !is_used[step.result]; });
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
