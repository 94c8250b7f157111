// A prologue has a step for each device number that its uniforms are made of, and for their other operands.
#include "plan/prologue.hpp"

#include <map>

#include "base/arithmetic.hpp"

namespace pf::plan {
namespace {

ir::Scalar in_range_of_i32(const ir::Scalar& number) {
  return clamp(keep(is_number(number), number), INT32_MIN, INT32_MAX);
}

}  // namespace

Uniform uniform_at(const ir::HostProgram& host, int slot, ir::Kind kind) {
  const std::span<const int> layer_slots = host.layer_slots(slot);
  return {slot, kind, {layer_slots.begin(), layer_slots.end()}, host.device_number(slot) != nullptr};
}

Prologue prologue_of(ir::HostProgram& host, std::span<const ir::Scalar> numbers, const SampleFinder& find) {
  Prologue prologue;
  std::vector<int> slots;
  for (const ir::Scalar& number : numbers) slots.push_back(host.slot_of(number));
  std::map<int, int> steps;  // By slot.
  const auto add = [&](const auto& step) {
    prologue.steps.emplace_back(step);
    return count(prologue.steps) - 1;
  };
  const auto step_of = [&](const ir::Scalar& operand) {
    if (operand.is_literal()) return add(operand.peek());
    const int slot = host.slot_of(operand);
    if (!steps.contains(slot)) {
      steps[slot] = add(Prologue::Given{count(prologue.given)});
      prologue.given.push_back(uniform_at(host, slot, ir::Kind::f32));
    }
    return steps[slot];
  };
  for (const int slot : host.device_numbers_behind(slots)) {
    const auto& origin = host.device_number(slot)->origin;
    if (const auto* result = std::get_if<ir::DeviceNumber::Result>(&origin)) {
      steps[slot] = add(Prologue::Arithmetic{result->op, step_of(result->a), step_of(result->b)});
    } else {
      const auto* read = std::get_if<ir::SampleRead>(&origin);
      steps[slot] = read != nullptr ? add(find(*read)) : add(std::get<ir::Draw>(origin));
    }
  }
  for (int i = 0; i < count(numbers); ++i) prologue.results.push_back({i, step_of(numbers[i])});
  return prologue;
}

std::optional<Prologue> prologue_for(ir::HostProgram& host, std::span<const Uniform> uniforms,
                                     const SampleFinder& find) {
  std::vector<int> indices;
  std::vector<ir::Scalar> numbers;
  for (int i = 0; i < count(uniforms); ++i) {
    if (!uniforms[i].is_on_device) continue;
    const ir::Scalar number = host.at(uniforms[i].slot);
    numbers.push_back(uniforms[i].kind == ir::Kind::f32 ? number : in_range_of_i32(number));
    indices.push_back(i);
  }
  if (numbers.empty()) return std::nullopt;
  Prologue prologue = prologue_of(host, numbers, find);
  for (Prologue::Result& result : prologue.results) result.uniform = indices[result.uniform];
  return prologue;
}

}  // namespace pf::plan
