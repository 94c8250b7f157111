// Steps numbers in decimal, so that what the window shows is the very value that --set would give.
#include "knobs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "count.hpp"

namespace pf::cli {
namespace {

constexpr int most_lines = 10, most_numbers = 6;

std::vector<double> numbers_of(const Argument& argument) {
  const Argument::Value& value = argument.value();
  if (const auto* list = std::get_if<std::vector<double>>(&value)) return *list;
  if (const auto* flag = std::get_if<bool>(&value)) return {*flag ? 1.0 : 0.0};
  return {std::get<double>(value)};
}

template <class Kind>
bool holds(const NamedArgument& param) {
  return std::holds_alternative<Kind>(param.value.value());
}

/// 0.1 from 0.5 up to 5, and a tenth or ten times that for each decade below or above.
double step_for(double start) {
  return start == 0 || !std::isfinite(start) ? 0.1
                                             : std::pow(10, std::floor(std::log10(2 * std::abs(start))) - 1);
}

/// Drops the noise that binary fractions add to a sum.
double tidy(double number) {
  const std::string digits = fmt::format("{:.12g}", number);
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

/// At most `most` indices below `size`, around `centre`.
std::pair<int, int> span_around(int centre, int most, int size) {
  const int first = std::clamp(centre - most / 2, 0, std::max(size - most, 0));
  return {first, std::min(first + most, size)};
}

}  // namespace

void Knobs::replace(const std::vector<Param>& params) {
  const std::vector<Knob> old = std::exchange(knobs_, {});
  const std::string selected = old.empty() ? "" : old[knob_].start.name;
  const int number = std::exchange(number_, 0);
  knob_ = 0;
  for (const Param& param : params) {
    Knob knob{param, numbers_of(param.start.value)};
    if (knob.numbers.empty()) continue;
    for (const Knob& before : old) {
      if (before.start.name == param.start.name && before.start.value.value() == param.start.value.value()) {
        knob.numbers = before.numbers;
      }
    }
    if (param.start.name == selected) {
      knob_ = count(knobs_);
      number_ = std::min(number, count(knob.numbers) - 1);
    }
    knobs_.push_back(std::move(knob));
  }
}

void Knobs::select(int offset) {
  if (knobs_.empty()) return;
  number_ += offset;
  while (number_ < 0) {
    knob_ = (knob_ + count(knobs_) - 1) % count(knobs_);
    number_ += count(knobs_[knob_].numbers);
  }
  while (number_ >= count(knobs_[knob_].numbers)) {
    number_ -= count(knobs_[knob_].numbers);
    knob_ = (knob_ + 1) % count(knobs_);
  }
}

void Knobs::turn(double steps) {
  if (knobs_.empty()) return;
  Knob& knob = knobs_[knob_];
  const double step = knob.is_whole ? 1 : step_for(numbers_of(knob.start.value)[number_]);
  double& number = knob.numbers[number_];
  number = holds<bool>(knob.start) ? static_cast<double>(steps > 0) : tidy(number + tidy(steps * step));
}

void Knobs::reset_selected() {
  if (!knobs_.empty()) knobs_[knob_].numbers[number_] = numbers_of(knobs_[knob_].start.value)[number_];
}

void Knobs::reset_all() {
  for (Knob& knob : knobs_) knob.numbers = numbers_of(knob.start.value);
}

void Knobs::set(std::vector<NamedArgument>& params) const {
  for (const Knob& knob : knobs_) {
    const double first = knob.numbers.front();
    params.push_back({knob.start.name, holds<bool>(knob.start)     ? Argument(first != 0)
                                       : holds<double>(knob.start) ? Argument(first)
                                                                   : Argument(knob.numbers)});
  }
}

std::vector<std::string> Knobs::lines() const {
  std::vector<std::string> lines;
  const auto [first, last] = span_around(knob_, most_lines, count(knobs_));
  for (int i = first; i < last; ++i) {
    const int marked = i == knob_ ? number_ : -1;
    const auto [from, to] = span_around(marked, most_numbers, count(knobs_[i].numbers));
    lines.push_back(fmt::format("{} = {}", knobs_[i].start.name, knobs_[i].text(from, to, marked, 6)));
  }
  return lines;
}

std::string Knobs::options() const {
  std::vector<std::string> options;
  for (const Knob& knob : knobs_) {
    if (knob.numbers == numbers_of(knob.start.value)) continue;
    options.push_back(
        fmt::format("--set '{}={}'", knob.start.name, knob.text(0, count(knob.numbers), -1, 12)));
  }
  return fmt::format("{}", fmt::join(options, " "));
}

std::string Knobs::Knob::text(int first, int last, int marked, int digits) const {
  std::vector<std::string> items;
  if (first > 0) items.emplace_back("...");
  for (int i = first; i < last; ++i) {
    const std::string item =
        holds<bool>(start) ? fmt::format("{}", numbers[i] != 0) : fmt::format("{:.{}g}", numbers[i], digits);
    items.push_back(i == marked ? "<" + item + ">" : item);
  }
  if (last < count(numbers)) items.emplace_back("...");
  return holds<std::vector<double>>(start) ? fmt::format("[{}]", fmt::join(items, ", ")) : items.front();
}

}  // namespace pf::cli
