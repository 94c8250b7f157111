// Runs a filter of a few f32 taps from bytes to bytes of the same layout, without splitting the channels.
#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/interruption.hpp"
#include "cpu/executables.hpp"
#include "cpu/source_rows.hpp"

namespace pf::cpu {
namespace {

using device::Job;

/// Each tap down converts its bytes again, which with more taps costs more than a ring of floats.
constexpr int max_byte_taps = 9;

/// The input that a value is that op of, or `unused`.
int input_under(const ir::Program& program, ir::Id id, ir::Op op, std::uint32_t imm) {
  const ir::Instruction& value = program.code[id];
  if (value.op != op || value.imm != imm || program.code[value.operands[0]].op != ir::Op::input)
    return unused;
  return static_cast<int>(program.code[value.operands[0]].imm);
}

class ByteFilter final : public Tiled {
 public:
  explicit ByteFilter(const plan::Kernel& kernel) : filter_(kernel.filter.value()), ports_(kernel.inputs) {}

  void run(const Job& job) const override {
    const Tiling tiling = tiling_of(job);
    const std::vector<float> across = weights_of(filter_.x, job);
    const std::vector<float> down = weights_of(filter_.y, job);
    run_workers(tiling, [&](TileQueue& queue) {
      const int row_bytes = (static_cast<int>(tiling.tile.width) + filter_.x.count) * widest_pixel();
      RowRing ring(filter_.y.count, row_bytes);
      const FloatRows sums(1, row_bytes + 2 * rank_turn);
      std::vector<const std::byte*> rows(down.size());
      while (const std::optional<Tile> tile = queue.next()) {
        const SourceRows source(filter_, job, *tile, false);
        const auto [left, top, image] = tile->corner;
        for (int p = 0; p < count(ports_); ++p) {
          const int size = ports_[p].samples;
          for (int row = 0; row + 1 < count(rows); ++row) source.add_to(ring, p, size, row);
          for (int y = 0; y < tile->size.height; ++y) {
            if (job.interruption != nullptr && y % 16 == 0) job.interruption->poll();
            source.add_to(ring, p, size, y + std::ssize(rows) - 1);
            for (int k = 0; k < count(rows); ++k) rows[k] = ring[count(rows) - 1 - k];
            loops_.sum({rows, down.data(), across, size, sums[0],
                        job.outputs[p].row(image, top + y) + left * size, tile->size.width * size});
          }
        }
      }
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return {cpu::describe(tiling_of(job)), "sums in f32, from bytes to bytes"};
  }

 private:
  static std::vector<float> weights_of(const plan::Taps& taps, const Job& job) {
    std::vector<float> weights;
    for (int k = 0; k < taps.count; ++k)
      weights.push_back(std::bit_cast<float>(job.uniforms[taps.first_tap + k]));
    return weights;
  }

  [[nodiscard]] int widest_pixel() const {
    return std::ranges::max(ports_, {}, &plan::Port::samples).samples;
  }

  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const Extent largest = largest_for_rings(job, (filter_.y.count + 4) * widest_pixel(), widest_pixel());
    const double cost = filter_.channels * (2 + (filter_.x.count + filter_.y.count) / 2.0);
    return make_tiling(tile_of(job.box()), job.batch, largest, {block, filter_.y.count}, cost, job.threads);
  }

  plan::Filter filter_;
  std::vector<plan::Port> ports_;  // The outputs are like these.
  ByteLoops loops_ = byte_loops();
};

}  // namespace

bool is_byte_filter(const plan::Kernel& kernel) {
  const auto suits = [](const plan::Taps& taps) {
    return !taps.window && taps.count <= max_byte_taps && taps.step == 1 && !taps.skips_zeros &&
           taps.border != ir::Border::constant;
  };
  if (!suits(kernel.filter.value().x) || !suits(kernel.filter.value().y) || !has_like_ports_of_bytes(kernel))
    return false;
  for (int sample = 0; const ir::Id output : kernel.tail.outputs) {
    const int channel = input_under(kernel.tail, output, ir::Op::round_code, UINT8_MAX);
    if (channel == unused ||
        input_under(kernel.head, kernel.head.outputs[channel], ir::Op::to_float, 0) != sample++)
      return false;
  }
  return true;
}

std::unique_ptr<device::Executable> load_byte_filter(const plan::Kernel& kernel) {
  return std::make_unique<ByteFilter>(kernel);
}

}  // namespace pf::cpu
