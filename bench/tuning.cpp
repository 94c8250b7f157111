// Sets the rules beside what tuning finds.
#include "tuning.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "api/internal.hpp"
#include "inputs.hpp"
#include "measure/tune.hpp"
#include "subject.hpp"

namespace pf::bench {

void compare_with_tuned(const std::vector<Workload>& rows) {
  constexpr double limit = 1.1;
  constexpr Device gpu = Device::cuda();
  setenv("PIXFUSE_CACHE_DIR", "", 1);  // Or later benchmarks would run tuned.
  fmt::print("{:<24}{:>10}{:>10}{:>8}\n", "microseconds", "untuned", "tuned", "ratio");
  for (const Workload& row : rows) {
    const Pipeline pipeline = pipeline_of(row);
    const Frames frames = frames_of(row, pipeline);
    const Bytes pixels = input_buffer(row, frames);
    std::vector<ConstView> list;
    for (const Frame& image : frames.list) list.push_back(image.view(pixels.data()));
    const ViewList images(list);
    const ConstView input = frames.in.shape.width == 0 ? ConstView{} : frames.in.view(pixels.data());
    std::byte* const aligned = nullptr;
    const runtime::Call call{list.empty() ? runtime::MainInput(input) : images,
                             frames.out.view(aligned),
                             {.device = gpu, .fast = row.fast, .params = frames.params}};
    for (const auto& [route, times, choice] :
         tune_kernels(api::runner_of(pipeline), call, measure::Pixels::callers)) {
      const double ratio = times.untuned / times.tuned;
      fmt::print("{:<24}{:>10.2f}{:>10.2f}{:>8.3f}  {:<8}{}\n", row.name, times.untuned, times.tuned, ratio,
                 ratio <= limit ? "met" : "missed", choice);
    }
    std::fflush(stdout);
  }
}

}  // namespace pf::bench
