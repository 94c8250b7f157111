// What measuring a row yields.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads.hpp"

namespace pf::bench {

inline constexpr std::array<std::string_view, 5> contender_names{"pixfuse", "copy", "naive", "hand", "npp"};

struct Score {
  std::optional<double> microseconds{};
  std::string variant{};               ///< The fastest, where a contender has several.
  std::string problem{};               ///< Why it did not run, or how its result is wrong.
  std::vector<std::string> dropped{};  ///< The same for each variant that was passed over for another.
};

struct Result {
  Workload row;
  std::size_t bytes_moved = 0;
  int sets = 1;
  std::map<std::string, Score> scores{};  ///< By contender. One that does not apply is absent.
};

/// Runs `step`. If that throws, it notes the reason, so that the other contenders can go on.
inline bool attempt(Score& score, const auto& step) try {
  step();
  return true;
} catch (const std::exception& error) {
  if (score.problem.empty()) score.problem = error.what();
  return false;
}

double microseconds_of(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace pf::bench
