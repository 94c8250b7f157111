// Small string helpers for names and messages.
#include "base/strings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <numeric>
#include <system_error>
#include <utility>

namespace pf {
namespace {

/// The insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lowered;
}

std::string with_commas(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string one_of(const std::vector<std::string_view>& names) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 == names.size() ? " or " : ", ";
    list += names[i];
  }
  return list;
}

std::string suggestion(std::string_view wrong, const std::vector<std::string_view>& names) {
  if (names.empty()) return "";
  const auto start_of = [](std::string_view name) { return lowercase(name.substr(0, 64)); };
  const std::string typed = start_of(wrong);
  const auto distance = [&](std::string_view name) { return edit_distance(typed, start_of(name)); };
  const std::string_view nearest = std::ranges::min(names, {}, distance);
  if (5 * distance(nearest) <= 2 * std::max(typed.size(), start_of(nearest).size()) + 1) {
    return fmt::format("; did you mean '{}'?", nearest);
  }
  return fmt::format("; use {}", one_of(names));
}

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace pf
