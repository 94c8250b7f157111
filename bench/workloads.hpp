// The rows of the benchmark.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/argument.hpp"
#include "pixfuse/view.hpp"

namespace pf::bench {

/// Tells the other contenders what to compute. pixfuse sees only the pipeline text.
enum class Job : std::uint8_t {
  matrix,
  negate,
  gray,
  pack,
  pyrdown,
  blur,
  grade,
  widen,
  detect,
  classify,
  crops,
  mixed_batch,
  lut,
  warp,
  gaussian,
  invert,
  raytracer,
  mandelbrot,
  other  ///< It has no target, and no contender but the copy.
};

/// Whether it is one of the pictures of examples/, which have no input and race the same code by hand.
constexpr bool is_scene(Job job) { return job == Job::raytracer || job == Job::mandelbrot; }

enum class Content : std::uint8_t {
  noise,
  /// Smooth, with mild noise. It reads a LUT as video does, and a wrong resize or blur of it shows.
  picture,
};

enum class Placement : std::uint8_t {
  aligned,
  in_place,
  odd_pitch,  ///< Rows lie an odd number of samples apart, in and out.
  odd_crop,   ///< A box of a larger, aligned image that starts at an odd byte, in and out.
};

struct Workload {
  std::string name;
  Job job;
  std::string pipeline;  ///< For a scene, its file.
  Shape input;
  Format output;
  /// The limit on time over a copy's or, with a baseline, on time per pixel over that row's.
  /// A scene's is on time over the hand-written kernel's. With none, the target is to be ahead of NPP.
  std::optional<double> must;
  Placement placement = Placement::aligned;
  int output_padding = 0;  ///< Bytes after each aligned row.
  bool fast = false;
  std::string baseline{};
  Content content = Content::noise;
  int list = 0;  ///< If the input is a list, of how many images: boxes of `input`, or sizes up to it.
  bool one_kernel = false;
  bool stray_double = false;  ///< Whether the hand-written kernel's matrix lacks its f suffixes.
  std::vector<NamedArgument> params{};
};

/// The matrix of the jobs `matrix` and `grade`, by rows.
inline constexpr std::array<float, 9> color_matrix{1.574090F,  0.088825F,  -0.1909F,    //
                                                   -0.344198F, 1.579802F,  -1.677604F,  //
                                                   -1.012951F, -1.781485F, 2.404436F};

/// What the tensors are normalised by.
inline constexpr std::array tensor_mean{0.485F, 0.456F, 0.406F};
inline constexpr std::array tensor_deviation{0.229F, 0.224F, 0.225F};

inline constexpr int letterbox_fill = 114;
inline constexpr int gaussian_sigma = 8;

/// From source to destination, by rows. All of a 4K destination comes from inside the source.
inline constexpr std::array<double, 9> keystone{1.12, 0.1, -230, 0, 1.13, -10, 0, 0.00005, 1};

/// Stands in a pipeline's text for the path of `look_file()`.
inline constexpr std::string_view look_name = "look.cube";

/// Its size and format, or "none".
std::string input_text(const Workload& row);

/// The rows whose names match a shell pattern, or all for no pattern. Throws if a pattern matches none.
std::vector<Workload> select_workloads(const std::vector<std::string>& patterns);

/// Adds the rows that these are measured against, each ahead of those that need it.
std::vector<Workload> with_baselines(const std::vector<Workload>& rows);

}  // namespace pf::bench
