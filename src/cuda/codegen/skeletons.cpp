// Embeds the files in kernels/.
#include "cuda/codegen/skeletons.hpp"

#include <algorithm>

namespace pf::cuda {
namespace {

constexpr std::string_view basics_cuh =
#include "basics.cuh.inc"
    ;
constexpr std::string_view ports_cuh =
#include "ports.cuh.inc"
    ;
constexpr std::string_view spans_cuh =
#include "spans.cuh.inc"
    ;
constexpr std::string_view taps_cuh =
#include "taps.cuh.inc"
    ;
constexpr std::string_view lanes_cuh =
#include "lanes.cuh.inc"
    ;
constexpr std::string_view dense_cuh =
#include "dense.cuh.inc"
    ;
constexpr std::string_view pointwise_cuh =
#include "pointwise.cuh.inc"
    ;
constexpr std::string_view patch_cuh =
#include "patch.cuh.inc"
    ;
constexpr std::string_view march_cuh =
#include "march.cuh.inc"
    ;
constexpr std::string_view gather_cuh =
#include "gather.cuh.inc"
    ;
constexpr std::string_view tile_cuh =
#include "tile.cuh.inc"
    ;
constexpr std::string_view strip_cuh =
#include "strip.cuh.inc"
    ;
constexpr std::string_view clipped_cuh =
#include "clipped.cuh.inc"
    ;
constexpr std::string_view matrix_cuh =
#include "matrix.cuh.inc"
    ;
constexpr std::string_view weights_cuh =
#include "weights.cuh.inc"
    ;
constexpr std::string_view planes_cuh =
#include "planes.cuh.inc"
    ;
constexpr std::string_view banded_cuh =
#include "banded.cuh.inc"
    ;
constexpr std::string_view stencil_cuh =
#include "stencil.cuh.inc"
    ;
constexpr std::string_view square_cuh =
#include "square.cuh.inc"
    ;
constexpr std::string_view enlarge_cuh =
#include "enlarge.cuh.inc"
    ;
constexpr std::string_view enlarge_floats_cuh =
#include "enlarge_floats.cuh.inc"
    ;
constexpr std::string_view gather_run_cuh =
#include "gather_run.cuh.inc"
    ;
constexpr std::string_view runs_cuh =
#include "runs.cuh.inc"
    ;
constexpr std::string_view wide_cuh =
#include "wide.cuh.inc"
    ;
constexpr std::string_view reduce_cuh =
#include "reduce.cuh.inc"
    ;

/// A short loop with knobs, which takes many shapes of block.
SkeletonTraits tunable(SkeletonTraits traits) {
  return {traits.type, traits.files, traits.data_path, true, false, false};
}

}  // namespace

SkeletonTraits traits_of(Skeleton skeleton) {
  constexpr std::string_view shared = "shared memory";
  switch (skeleton) {
    case Skeleton::dense: return tunable({"Dense", {dense_cuh}});
    case Skeleton::pointwise: return tunable({"Pointwise", {spans_cuh, pointwise_cuh}});
    case Skeleton::patch: return tunable({"Patch", {patch_cuh}});
    case Skeleton::march:
      return tunable({"March", {taps_cuh, gather_cuh, lanes_cuh, march_cuh}, "registers"});
    case Skeleton::tile:
      return {.type = "Tile",
              .files = {taps_cuh, lanes_cuh, tile_cuh},
              .data_path = shared,
              .has_knobs = true,
              .is_long = false};
    case Skeleton::strip:
      return {.type = "Strip", .files = {taps_cuh, strip_cuh}, .data_path = "strips", .has_knobs = true};
    case Skeleton::banded:
      return {"Banded",
              {taps_cuh, lanes_cuh, clipped_cuh, matrix_cuh, weights_cuh, planes_cuh, banded_cuh},
              "tensor cores"};
    case Skeleton::enlarge: return {"Enlarge", {taps_cuh, lanes_cuh, clipped_cuh, enlarge_cuh}, shared};
    case Skeleton::enlarge_floats: return {"EnlargeFloats", {taps_cuh, enlarge_floats_cuh}, shared};
    case Skeleton::wide: return {"Wide", {taps_cuh, wide_cuh}, shared};
    case Skeleton::stencil: return {"Stencil", {taps_cuh, lanes_cuh, clipped_cuh, stencil_cuh}, shared};
    case Skeleton::square: return {"Square", {gather_run_cuh, square_cuh}, shared};
    case Skeleton::runs: return {"Runs", {gather_run_cuh, spans_cuh, runs_cuh}, "direct"};
    case Skeleton::reduce: return {"Reduce", {reduce_cuh}, "direct"};
    case Skeleton::gather: break;
  }
  return tunable({"Gather", {taps_cuh, gather_cuh}});
}

std::vector<std::string_view> files_for(std::span<const KernelConfig> configs) {
  std::vector<std::string_view> files{basics_cuh, ports_cuh};
  for (const KernelConfig& config : configs) {
    for (const std::string_view file : traits_of(config.skeleton).files) {
      if (!file.empty() && std::ranges::count(files, file) == 0) files.push_back(file);
    }
  }
  return files;
}

}  // namespace pf::cuda
