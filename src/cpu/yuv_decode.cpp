// Runs a kernel that only turns 8-bit YUV, with the nearest chroma of half its width, into interleaved 8-bit
// RGB.
#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/interruption.hpp"
#include "cpu/executables.hpp"
#include "cpu/pattern.hpp"
#include "cpu/yuv_loops.hpp"

namespace pf::cpu {
namespace {

using device::Job;
using ir::Op;

constexpr int yuv_weights = sizeof(YuvWeights) / sizeof(float);
constexpr int yuv_rows_at_once = 32;

/// The programs differ in these ways.
struct YuvKind {
  int u_sample;   ///< 0 or 1, and v has the other.
  int row_shift;  ///< From a row to that of its chroma.
  std::array<int, 4> order;
};

/// The pattern is the program that ops/yuv_load.cpp traces, as the plan leaves it. Its numbers are a
/// YuvWeights.
std::optional<Match> match_yuv(const ir::Program& program, const YuvKind& kind) {
  Pattern p;
  const Pattern::Node column = p(Op::shift_right, {p(Op::x, {})}, 1);
  const Pattern::Node row = kind.row_shift == 0 ? p(Op::y, {}) : p(Op::shift_right, {p(Op::y, {})}, 1);
  const auto chroma = [&](int sample) {
    return p(Op::sub, {p(Op::to_float, {p(Op::load, {column, row}, sample)}), p.number(2)});
  };
  const Pattern::Node luma = p(Op::fma, {p(Op::to_float, {p.any()}), p.number(0), p.number(1)});
  const Pattern::Node u = chroma(kind.u_sample);
  const Pattern::Node v = chroma(1 - kind.u_sample);
  const auto code = [&](Pattern::Node color) { return p(Op::quantize, {color}, UINT8_MAX); };
  const std::array samples{code(p(Op::fma, {v, p.number(3), luma})),
                           code(p(Op::fma, {v, p.number(5), p(Op::fma, {u, p.number(4), luma})})),
                           code(p(Op::fma, {u, p.number(6), luma})), p.constant(UINT8_MAX)};
  std::vector<Pattern::Node> outputs;
  for (int s = 0; s < count(program.outputs); ++s) outputs.push_back(samples.at(kind.order.at(s)));
  std::optional<Match> match = p.match(outputs, program);
  return match && program.code[match->values[0]].op == Op::input ? match : std::nullopt;
}

class YuvDecode final : public Tiled {
 public:
  YuvDecode(const plan::Kernel& kernel, const YuvKind& kind, Match match)
      : kind_(kind),
        match_(std::move(match)),
        pixel_bytes_(kernel.outputs[0].samples),
        chroma_step_(kernel.gathered[0].samples),
        general_(load_pointwise(kernel)) {}

  void run(const Job& job) const override {
    const std::optional<YuvWeights> weights = weights_for(job);
    if (!weights) return general_->run(job);
    run_workers(tiling_of(job), [&](TileQueue& queue) {
      while (const std::optional<Tile> tile = queue.next()) {
        if (job.interruption != nullptr) job.interruption->poll();
        std::array<YuvRow, yuv_rows_at_once> rows;
        for (int y = 0; y < tile->size.height; ++y) rows[y] = row_of(job, *tile, tile->corner.y + y);
        loop_({*weights, pixel_bytes_, kind_.order, chroma_step_}, std::span(rows).first(tile->size.height));
      }
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    if (!weights_for(job)) return general_->describe(job);
    return {cpu::describe(tiling_of(job)), "decodes two pixels for each sample of chroma"};
  }

 private:
  /// Nothing unless the job suits the loop.
  [[nodiscard]] std::optional<YuvWeights> weights_for(const Job& job) const {
    const auto bits = match_.bits(yuv_weights, job.uniforms);
    if (!bits || job.box().left % 2 != 0 || works_in_place(job)) return std::nullopt;
    std::array<float, yuv_weights> numbers{};
    std::ranges::transform(*bits, numbers.begin(),
                           [](std::uint32_t word) { return std::bit_cast<float>(word); });
    const auto w = std::bit_cast<YuvWeights>(numbers);
    const float of_chroma =
        std::abs(w.red_of_v) + std::abs(w.green_of_u) + std::abs(w.green_of_v) + std::abs(w.blue_of_u);
    const float most = UINT8_MAX * std::abs(w.luma_scale) + std::abs(w.luma_offset) +
                       (UINT8_MAX + std::abs(w.neutral)) * of_chroma;
    return most < max_yuv_color ? std::optional(w) : std::nullopt;
  }

  [[nodiscard]] YuvRow row_of(const Job& job, const Tile& tile, int y) const {
    const auto [left, top, image] = tile.corner;
    const auto chroma = [&, left = left, image = image](int sample) {
      return job.gathered[sample / chroma_step_].row(image, y >> kind_.row_shift) + left / 2 * chroma_step_ +
             sample % chroma_step_;
    };
    return {job.inputs[0].row(image, y) + left, chroma(kind_.u_sample), chroma(1 - kind_.u_sample),
            job.outputs[0].row(image, y) + left * pixel_bytes_, tile.size.width};
  }

  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    return make_tiling(tile_of(job.box()), job.batch, {job.box().width(), yuv_rows_at_once},
                       3.0 * pixel_bytes_, job.threads);
  }

  YuvKind kind_;
  Match match_;
  int pixel_bytes_, chroma_step_;
  std::unique_ptr<device::Executable> general_;
  YuvLoop loop_ = yuv_loop();
};

bool has_ports_of_yuv(const plan::Kernel& kernel) {
  const auto are = [](const std::vector<plan::Port>& ports, int number, int samples) {
    return count(ports) == number && std::ranges::all_of(ports, [&](const plan::Port& port) {
             return are_alike(port, {0, 0, 1, samples});
           });
  };
  return are(kernel.inputs, 1, 1) && (are(kernel.gathered, 1, 2) || are(kernel.gathered, 2, 1)) &&
         (are(kernel.outputs, 1, 3) || are(kernel.outputs, 1, 4));
}

}  // namespace

std::unique_ptr<device::Executable> load_yuv_decode(const plan::Kernel& kernel) {
  if (!has_ports_of_yuv(kernel) || yuv_loop() == nullptr) return nullptr;
  constexpr std::array<std::array<int, 4>, 4> orders{
      {{0, 1, 2, 3}, {2, 1, 0, 3}, {3, 0, 1, 2}, {3, 2, 1, 0}}};
  for (const std::array<int, 4>& order : orders) {
    for (const int ways : {0, 1, 2, 3}) {
      const YuvKind kind{ways % 2, ways / 2, order};
      if (std::optional<Match> match = match_yuv(kernel.head, kind))
        return std::make_unique<YuvDecode>(kernel, kind, *std::move(match));
    }
  }
  return nullptr;
}

}  // namespace pf::cpu
