// The rows of the benchmark.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "pixfuse/view.hpp"

namespace pf::bench {

/// Tells the other contenders what to compute. pixfuse sees only the pipeline text.
enum class Job : std::uint8_t { matrix, negate, gray, pack, pyrdown, blur, grade };

enum class Placement : std::uint8_t {
  aligned,
  in_place,
  odd_pitch,  ///< Rows lie an odd number of samples apart, in and out.
  odd_crop,   ///< A box of a larger, aligned image that starts at an odd byte, in and out.
};

struct Workload {
  std::string name;
  Job job;
  std::string pipeline;
  Shape input;
  Format output;
  double must;  ///< The limit on time over a copy's or, with a baseline, on time per pixel over that row's.
  Placement placement = Placement::aligned;
  int output_padding = 0;  ///< Bytes after each aligned row.
  bool fast = false;
  std::string baseline{};
};

/// The matrix of the jobs `matrix` and `grade`, by rows.
inline constexpr std::array<float, 9> color_matrix{1.574090F,  0.088825F,  -0.1909F,    //
                                                   -0.344198F, 1.579802F,  -1.677604F,  //
                                                   -1.012951F, -1.781485F, 2.404436F};

/// The rows whose names match a shell pattern, or all for no pattern. Throws if a pattern matches none.
std::vector<Workload> select_workloads(const std::vector<std::string>& patterns);

/// Adds the rows that these are measured against, each ahead of those that need it.
std::vector<Workload> with_baselines(const std::vector<Workload>& rows);

}  // namespace pf::bench
