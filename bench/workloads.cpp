// The table of rows, and choosing from it.
#include "workloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>

namespace pf::bench {
namespace {

constexpr double pointwise_cliff = 1.35;
constexpr double spatial_cliff = 1.6;

Workload in_place(Workload row) {
  row.name += "-in-place";
  row.placement = Placement::in_place;
  return row;
}

Workload fast(Workload row, double must) {
  row.name += "-fast";
  row.fast = true;
  row.must = must;
  return row;
}

Workload misaligned(Workload row, Placement placement) {
  const bool spatial = row.job == Job::pyrdown || row.job == Job::blur || row.job == Job::grade;
  row.baseline = row.name;
  row.must = spatial ? spatial_cliff : pointwise_cliff;
  row.placement = placement;
  row.name += placement == Placement::odd_pitch ? "-odd-pitch" : "-odd-crop";
  if (placement == Placement::odd_pitch) {
    ++row.input.width;
    ++row.input.height;
  }
  return row;
}

std::vector<Workload> all_workloads() {
  using F = Format;
  const std::string matrix = fmt::format("matrix({})", fmt::join(color_matrix, ", "));
  const std::string binomial = "separable([1, 4, 6, 4, 1] / 16)";
  const std::string chain = matrix + " | clamp | gamma(2.2) | gray | pyrdown";

  // clang-format off
  const Workload
      matrix_hd    {"matrix-1080p", Job::matrix,  matrix,            {1920, 1080, F::bgr24},      F::bgr24,   1.05},
      matrix_8k    {"matrix-8k",    Job::matrix,  matrix,            {7680, 4320, F::bgr24},      F::bgr24,   1.05},
      negate       {"negate",       Job::negate,  "invert(max=255)", {19'224'000, 1, F::grayi32}, F::grayi32, 1.02},
      gray_small   {"gray-557x313", Job::gray,    "gray",            {557, 313, F::rgba},         F::gray8,   1.10},
      gray_4k      {"gray-4k",      Job::gray,    "gray",            {3840, 2160, F::rgba},       F::gray8,   1.02},
      pack         {"pack",         Job::pack,    "",                {1920, 1080, F::rgbf32},     F::bgra,    1.03,
                    Placement::aligned, 256},
      pyrdown_small{"pyrdown-1024", Job::pyrdown, "pyrdown",         {1024, 1024, F::grayf32},    F::grayf32, 1.15},
      pyrdown_large{"pyrdown-8192", Job::pyrdown, "pyrdown",         {8192, 8192, F::grayf32},    F::grayf32, 1.05},
      blur         {"blur",         Job::blur,    binomial,          {3840, 2160, F::rgb24},      F::rgb24,   1.6},
      grade        {"grade",        Job::grade,   chain,             {3840, 2160, F::rgb24},      F::gray8,   5.6};

  std::vector rows{matrix_hd, in_place(matrix_hd), matrix_8k, in_place(matrix_8k), negate, gray_small, gray_4k,
                   pack, pyrdown_small, pyrdown_large, blur, grade, fast(grade, 2.4)};
  // clang-format on
  for (const Workload& row :
       {matrix_hd, matrix_8k, gray_4k, pack, pyrdown_small, pyrdown_large, blur, grade}) {
    rows.push_back(misaligned(row, Placement::odd_pitch));
    rows.push_back(misaligned(row, Placement::odd_crop));
  }
  return rows;
}

}  // namespace

std::vector<Workload> select_workloads(const std::vector<std::string>& patterns) {
  const auto matches = [](const Workload& row, const std::string& pattern) {
    return fnmatch(pattern.c_str(), row.name.c_str(), 0) == 0;
  };
  std::vector<Workload> rows = all_workloads();
  if (patterns.empty()) return rows;
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(rows, [&](const Workload& row) { return matches(row, pattern); }))
      throw std::invalid_argument(fmt::format("no row matches '{}'; --list names them", pattern));
  }
  std::erase_if(rows, [&](const Workload& row) {
    return std::ranges::none_of(patterns, [&](const std::string& pattern) { return matches(row, pattern); });
  });
  return rows;
}

std::vector<Workload> with_baselines(const std::vector<Workload>& rows) {
  std::vector<std::string> names;
  for (const Workload& row : rows) {
    names.push_back(row.name);
    if (!row.baseline.empty()) names.push_back(row.baseline);
  }
  return select_workloads(names);
}

}  // namespace pf::bench
