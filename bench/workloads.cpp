// The table of rows, and choosing from it.
#include "workloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "base/views.hpp"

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

Workload with_stray_double(Workload row) {
  row.name += "-stray-double";
  row.stray_double = true;
  return row;
}

Workload as_one_kernel(Workload row) {
  row.one_kernel = true;
  return row;
}

Workload as_list(Workload row, int images) {
  row.list = images;
  return row;
}

/// Whole chains from a decoded frame to a tensor or to another frame.
std::vector<Workload> video_workloads() {
  using F = Format;
  constexpr std::nullopt_t ahead_of_npp = std::nullopt;
  constexpr F tensor{.type = SampleType::f16, .layout = Layout::planar};
  F video = F::nv12;
  video.matrix = YuvMatrix::bt709;
  video.range = YuvRange::limited;
  F blocky = video;
  blocky.chroma = ChromaFilter::nearest;

  const std::string normalize = fmt::format(" | normalize(mean=[{}], std=[{}]) | to(f16, planar)",
                                            fmt::join(tensor_mean, ", "), fmt::join(tensor_deviation, ", "));
  const std::string detect = fmt::format("letterbox(640, 640, filter=linear, antialias=false, fill={}/255){}",
                                         letterbox_fill, normalize);
  const std::string classify = "resize(224, 224)" + normalize;
  const std::string crops = "resize(128, 128, filter=linear, antialias=false)" + normalize;
  const std::string lut = fmt::format("lut(\"{}\")", look_name);
  const std::string warp = fmt::format("warp_perspective([{}], filter=linear)", fmt::join(keystone, ", "));
  const std::string gaussian = fmt::format("gaussian({})", gaussian_sigma);

  // clang-format off
  std::vector<Workload> rows{
      as_one_kernel({"detect",      Job::detect,      detect,   {1920, 1080, blocky, 32},   tensor,   1.3}),
      as_one_kernel({"classify",    Job::classify,    classify, {1920, 1080, F::rgb24, 32}, tensor,   2.4}),
      as_list      ({"crops",       Job::crops,       crops,    {1920, 1080, F::rgb24},     tensor,   ahead_of_npp}, 200),
      as_list      ({"mixed-batch", Job::mixed_batch, classify, {1920, 1080, F::rgb24},     tensor,   ahead_of_npp}, 32),
                    {"warp",        Job::warp,        warp,     {3840, 2160, F::rgb24},     F::rgb24, ahead_of_npp},
                    {"gaussian-8",  Job::gaussian,    gaussian, {3840, 2160, F::rgb24},     F::rgb24, ahead_of_npp},
                    {"lut",         Job::lut,         lut,      {3840, 2160, video},        video,    ahead_of_npp}};
  // clang-format on
  for (Workload& row : rows) row.content = Content::picture;
  return rows;
}

std::vector<Workload> pixel_code_workloads() {
  const auto scene = [](const std::string& name, Job job) {
    Workload row{name, job, "examples/" + name + ".pf", {}, Format::bgra, 1.15};
    row.params = {{"width", 1920}, {"height", 1080}};
    return row;
  };
  const Workload invert{"invert", Job::invert, "invert", {3840, 2160, Format::rgb24}, Format::rgb24, 1.05};
  Workload by_map{"map-invert", Job::invert, "map(1 - p)", invert.input, invert.output, 1.02};
  by_map.baseline = invert.name;
  return {invert, by_map, scene("raytracer", Job::raytracer), scene("mandelbrot", Job::mandelbrot)};
}

/// Everyday pipelines with no target, to try the launch rules on.
std::vector<Workload> other_workloads() {
  const auto other = [](const char* name, const char* pipeline, Shape input, Format output) {
    Workload row{name, Job::other, pipeline, input, output, {}};
    row.content = Content::picture;
    return row;
  };
  using F = Format;
  return {other("other-sharpen", "sharpen | saturation(1.2) | contrast(1.1)", {2560, 1440, F::rgba}, F::rgba),
          other("other-edges", "gray | median(3) | sobel", {4000, 3000, F::rgb24}, F::gray8),
          other("other-thumbnail", "resize(1024, 683, filter=lanczos)", {6000, 4000, F::rgb24}, F::rgb24),
          other("other-upscale", "resize(3840, 2160)", {1920, 1080, F::rgb24}, F::rgb24),
          other("other-turn", "rotate(90)", {4000, 3000, F::rgb24}, F::rgb24),
          other("other-decode", "", {3840, 2160, F::nv12}, F::bgra)};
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
      widen        {"widen",        Job::widen,   "",                {3840, 2160, F::rgb24},      F::rgbf32,  1.1},
      pyrdown_small{"pyrdown-1024", Job::pyrdown, "pyrdown",         {1024, 1024, F::grayf32},    F::grayf32, 1.15},
      pyrdown_large{"pyrdown-8192", Job::pyrdown, "pyrdown",         {8192, 8192, F::grayf32},    F::grayf32, 1.05},
      blur         {"blur",         Job::blur,    binomial,          {3840, 2160, F::rgb24},      F::rgb24,   1.6},
      grade        {"grade",        Job::grade,   chain,             {3840, 2160, F::rgb24},      F::gray8,   5.6};

  std::vector rows{matrix_hd, in_place(matrix_hd), matrix_8k, in_place(matrix_8k), negate, gray_small, gray_4k,
                   pack, widen, pyrdown_small, pyrdown_large, as_one_kernel(blur), grade, fast(grade, 2.4)};
  // clang-format on
  for (const Workload& row :
       {matrix_hd, matrix_8k, gray_4k, pack, pyrdown_small, pyrdown_large, blur, grade}) {
    rows.push_back(misaligned(row, Placement::odd_pitch));
    rows.push_back(misaligned(row, Placement::odd_crop));
  }
  for (const Workload& row : {matrix_8k, fast(grade, 2.4)}) rows.push_back(with_stray_double(row));
  std::ranges::copy(video_workloads(), std::back_inserter(rows));
  std::ranges::copy(pixel_code_workloads(), std::back_inserter(rows));
  std::ranges::copy(other_workloads(), std::back_inserter(rows));
  return rows;
}

}  // namespace

std::string input_text(const Workload& row) { return is_scene(row.job) ? "none" : describe(row.input); }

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
