// Runs kernels/scenes.cuh on the CPU. This file is compiled at -O2, without vectorising.
#include "scenes.hpp"

#include <math.h>  // NOLINT(modernize-deprecated-headers): CUDA has these names outside std.

#include <cstring>

#include "base/fail.hpp"
#include "subject.hpp"

// Without the instructions, each fmaf and floorf would be a call, and the contest unfair.
#if defined(__x86_64__) && defined(__clang__)  // It does not flatten clones.
#define WITH_FMA __attribute__((flatten, target("fma")))
#elif defined(__x86_64__)
#define WITH_FMA __attribute__((flatten, target_clones("fma", "default")))
#else
#define WITH_FMA __attribute__((flatten))
#endif
#include "base/worker_pool.hpp"

namespace pf::bench {
namespace {

#include "kernels/scenes.cuh"

WITH_FMA void draw_row(const Raytracer& scene, unsigned* row, int y, int width, int height) {
  for (int x = 0; x < width; ++x) row[x] = bgra(color_of(scene, x, y, width, height));
}

WITH_FMA void draw_row(const Mandelbrot& scene, unsigned* row, int y, int width, int height) {
  for (int x = 0; x < width; ++x) row[x] = bgra(color_of(scene, x, y, width, height));
}

template <class Scene>
void draw(const std::vector<float>& numbers, const View& out) {
  Scene scene{};
  std::memcpy(&scene, numbers.data(), sizeof scene);
  for_each_index(out.height, available_threads(), [&](int y) {
    draw_row(scene, static_cast<unsigned*>(out.data) + std::ptrdiff_t{y} * out.width, y, out.width,
             out.height);
  });
}

}  // namespace

std::vector<float> scene_numbers(const Workload& row) {
  std::vector<float> numbers;
  for (const auto& [name, argument] : pipeline_of(row).params()) {
    if (name == "width" || name == "height") continue;
    const auto* const list = std::get_if<std::vector<double>>(&argument.value());
    for (const double number : list != nullptr ? *list : std::vector{std::get<double>(argument.value())})
      numbers.push_back(static_cast<float>(number));
  }
  ensure(
      numbers.size() * sizeof(float) == (row.job == Job::raytracer ? sizeof(Raytracer) : sizeof(Mandelbrot)),
      "an example's params no longer match kernels/scenes.cuh");
  return numbers;
}

void draw_scalar(Job job, const std::vector<float>& numbers, const View& out) {
  job == Job::raytracer ? draw<Raytracer>(numbers, out) : draw<Mandelbrot>(numbers, out);
}

}  // namespace pf::bench
