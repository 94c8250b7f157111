// The launch shapes of the benchmark's own kernels.
#include <algorithm>
#include <initializer_list>
#include <map>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "contender.hpp"
#include "cubic_taps.hpp"
#include "cuda/driver/nvrtc.hpp"
#include "scenes.hpp"

namespace pf::bench {
namespace {

using cuda::check;
using cuda::driver;
using cuda::Handle;

const char* const naive_source =
#include "naive.cu.inc"
    ;
const char* const hand_source =
#include "hand.cu.inc"
    ;
const char* const scenes_source =
#include "scenes.cuh.inc"
    ;

struct Extent {
  int x = 1, y = 1, z = 1;
};

/// Compiled on first use. A process measures one GPU.
Handle module_of(const char* source, const cuda::Gpu& gpu) {
  static std::map<const char*, Handle> modules;
  Handle& module = modules[source];
  if (module == nullptr) {
    const cuda::Binary binary = cuda::compile(source, gpu.specs().architecture);
    check(driver().module_load(&module, binary.cubin.data()), "loading the benchmark's kernels");
  }
  return module;
}

/// Gathers variants of kernels whose parameters are (in, out, ints..., tables...), and perhaps a struct.
class Launches {
 public:
  Launches(const Site& site, const char* source, std::vector<float> last_struct = {})
      : site_(site), source_(source), last_struct_(std::move(last_struct)) {}

  /// Adds a variant for each shape of block, with a grid that has at least `threads`.
  void add(const std::string& kernel, Extent threads, std::initializer_list<Extent> blocks,
           const std::vector<int>& numbers, const std::string& note = "",
           const std::vector<std::shared_ptr<void>>& tables = {}) {
    Handle function = nullptr;
    check(driver().module_function(&function, module_of(source_, site_.gpu), kernel.c_str()),
          "finding " + kernel);
    for (const Extent block : blocks) {
      const Extent grid{ceil_div(threads.x, block.x), ceil_div(threads.y, block.y), threads.z};
      const auto call = [=, ints = numbers, floats = last_struct_, stream = site_.stream.handle()](
                            ConstView in, View out) mutable {
        std::vector<void*> arguments{static_cast<void*>(&in.data), static_cast<void*>(&out.data)};
        for (int& number : ints) arguments.push_back(&number);
        std::vector<void*> addresses(tables.size());
        std::ranges::transform(tables, addresses.begin(), [](const auto& table) { return table.get(); });
        for (void*& address : addresses) arguments.push_back(static_cast<void*>(&address));
        if (!floats.empty()) arguments.push_back(floats.data());
        check(driver().launch(function, grid.x, grid.y, grid.z, block.x, block.y, 1, 0, stream,
                              arguments.data(), nullptr),
              "launching a kernel");
      };
      contender_.variants.push_back({fmt::format("{} {}x{}{}", kernel, block.x, block.y, note), call});
    }
  }

  [[nodiscard]] const Contender& contender() const { return contender_; }

 private:
  const Site& site_;
  const char* source_;
  std::vector<float> last_struct_;
  Contender contender_;
};

/// The threads across for so many lanes of work, where the first and last lane of each warp are halo.
int with_halo(int lanes) { return 32 * ceil_div(lanes, 30); }

/// Null for a job that has none.
const char* naive_kernel(Job job) {
  switch (job) {
    case Job::matrix: return "matrix";
    case Job::negate: return "negate";
    case Job::gray: return "gray";
    case Job::pack: return "pack";
    case Job::pyrdown: return "pyrdown";
    case Job::blur: return "blur";
    case Job::grade: return "grade";
    case Job::widen: return "widen";
    default: return nullptr;
  }
}

/// Narrow blocks keep a warp's pixels together, so that they branch alike.
Contender scene_contender(const Site& site, const Workload& row, const Shape& out) {
  Launches launches(site, scenes_source, scene_numbers(row));
  launches.add(row.name, {out.width, out.height},
               {{128}, {32, 4}, {32, 8}, {16, 8}, {16, 16}, {8, 8}, {8, 16}}, {out.width, out.height});
  return launches.contender();
}

}  // namespace

Contender copy_contender(const Site& site, const Frames& frames) {
  const int bytes = frames.in.row_bytes();
  const int vectors = ceil_div(bytes, 16);
  Launches launches(site, hand_source);
  launches.add("copy16", {ceil_div(vectors, 2)}, {{128}, {256}, {512}}, {vectors});
  Contender contender = launches.contender();
  contender.variants.push_back(
      {"cuMemcpyAsync", [&stream = site.stream, bytes](const ConstView& in, const View& out) {
         stream.copy(in.data, out.data, bytes);
       }});
  contender.tolerance = exact;
  return contender;
}

Contender naive_contender(const Site& site, const Workload& row, const Frames& frames) {
  const Frame& in = frames.in;
  const Frame& out = frames.out;
  const auto addressable = [](const Frame& frame) {
    return frame.aligned_to(sample_bytes(frame.shape.format));
  };
  if (naive_kernel(row.job) == nullptr || !addressable(in) || !addressable(out)) return {};
  Launches launches(site, naive_source);
  launches.add(naive_kernel(row.job), {out.shape.width, out.shape.height}, {{256, 1}, {32, 8}},
               {in.shape.width, in.shape.height, in.pitch, out.pitch});
  return launches.contender();
}

Contender hand_contender(const Site& site, const Workload& row, const Frames& frames) {
  if (is_scene(row.job)) return scene_contender(site, row, frames.out.shape);
  const Frame& in = frames.in;
  const Frame& out = frames.out;
  const int w = in.shape.width;
  const int h = in.shape.height;
  const std::initializer_list<Extent> lines{{64}, {128}, {256}};
  const std::initializer_list<Extent> warps{{32, 2}, {32, 4}, {32, 8}};

  static const std::string with_doubles = std::string("#define STRAY_DOUBLE\n") + hand_source;
  Launches launches(site, row.stray_double ? with_doubles.c_str() : hand_source);
  if (row.job == Job::matrix)
    launches.add("matrix_ragged", {32 * ceil_div(w, 512), h}, warps, {w, h, in.pitch, out.pitch});
  const bool output_fits = row.job == Job::pack ? out.aligned_to(16) : out.dense();
  if (!in.dense() || !output_fits || w % 16 != 0) return launches.contender();

  const int pixels = w * h;
  switch (row.job) {
    case Job::matrix:
      launches.add("matrix_direct", {pixels / 16}, lines, {pixels / 16});
      launches.add("matrix_staged", {pixels / 16}, lines, {pixels / 16});
      break;
    case Job::negate: launches.add("negate16", {pixels / 4}, {{128}, {256}, {512}}, {pixels / 4}); break;
    case Job::gray: launches.add("gray_rgba", {pixels / 8}, lines, {pixels / 4}); break;
    case Job::pack:
      launches.add("pack_bgra", {w / 4, h}, {{32, 4}, {32, 8}, {128}, {256}}, {w / 4, h, out.pitch / 16});
      break;
    case Job::pyrdown:
      for (const int rows : {2, 4, 8}) {
        launches.add(fmt::format("pyr_rows{}", rows), {with_halo(w / 4), ceil_div(out.shape.height, rows)},
                     warps, {w, h});
      }
      break;
    case Job::blur:
      for (const int rows : {10, 15, 20, 30, 45}) {
        launches.add("blur_rgb", {with_halo(3 * w / 16), ceil_div(h, rows)}, {{32, 2}, {32, 4}}, {w, h, rows},
                     fmt::format(", {} rows", rows));
      }
      break;
    case Job::grade:
      launches.add(row.fast ? "grade_fast" : "grade_portable",
                   {with_halo(w / 4), ceil_div(out.shape.height, 8)}, warps, {w, h});
      break;
    case Job::detect:
      launches.add("detect", {out.shape.width / 2, out.shape.height, out.shape.batch},
                   {{32, 4}, {32, 8}, {64, 2}, {64, 4}, {160}}, {w, h});
      break;
    case Job::classify: {
      const CubicTaps down = cubic_taps(h, out.shape.height, 2, 25);
      const CubicTaps across = cubic_taps(w, out.shape.width, 1, 35);
      launches.add("classify", {384 * count(down.first), out.shape.batch}, {{384}}, {}, "",
                   {upload(site, down.weights), upload(site, down.first), upload(site, by_tap(across)),
                    upload(site, across.first)});
      break;
    }
    default: break;
  }
  return launches.contender();
}

}  // namespace pf::bench
