// Runs a kernel that has fixed taps. Down each tile, the head fills a ring of rows; each output row is
// their weighted sum, then a weighted sum along itself, and goes through the tail.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/band.hpp"
#include "cpu/executables.hpp"
#include "cpu/tap_programs.hpp"

namespace pf::cpu {
namespace {

using device::Job;

/// A tile is as wide as keeps its ring in L2. One that kept it in L1 would cut memory into runs that are too
/// short.
constexpr int ring_bytes = 256 * 1024;
constexpr int min_band = 256;
/// A tile's height. It starts with an empty ring, which then costs one row in this many.
constexpr int rows_per_tap = 32;

/// What threads share.
struct Stages {
  explicit Stages(const plan::Kernel& kernel)
      : Stages(kernel, head_with_sums(kernel), tail_with_sums(kernel)) {}

  Stages(const plan::Kernel& kernel, std::optional<Code> summing_head, std::optional<Code> summing_tail)
      : head_sums(summing_head),
        tail_sums(summing_tail),
        head(summing_head ? *std::move(summing_head)
                          : assemble(kernel.head, kernel.inputs, {}, kernel.gathered)),
        filter(*kernel.filter),
        tail(summing_tail ? *std::move(summing_tail)
                          : assemble(kernel.tail, {}, kernel.outputs, kernel.gathered)) {}

  [[nodiscard]] int ring_rows() const { return head_sums ? 0 : std::min(filter.y.count, max_ring_rows); }

  bool head_sums, tail_sums;  ///< Whether those two do the sums beside them.
  Code head;
  plan::Filter filter;
  Code tail;
  FilterLoops loops = filter_loops();
};

std::vector<float> floats_of(const Job& job, int first_uniform, int size) {
  std::vector<float> floats(size);
  for (int i = 0; i < size; ++i) floats[i] = std::bit_cast<float>(job.uniforms[first_uniform + i]);
  return floats;
}

/// One axis, with a job's numbers.
struct Axis : plan::Taps {
  Axis(const plan::Taps& taps, int channels, const Job& job)
      : Taps(taps),
        weights(floats_of(job, first_tap, count)),
        fill(floats_of(job, first_fill, border == ir::Border::constant ? channels : 0)),
        offsets(count) {}

  std::vector<float> weights, fill;
  std::vector<std::ptrdiff_t> offsets;  ///< Where the values under each tap start.
};

class Worker {
 public:
  Worker(const Stages& stages, const Job& job, int tile_width)
      : stages_(stages),
        job_(job),
        channels_(stages.filter.channels),
        y_(stages.filter.y, channels_, job),
        x_(stages.filter.x, channels_, job),
        head_(stages.head, job),
        tail_(stages.tail, job),
        held_(stages.ring_rows()),
        ring_(count(held_) * channels_, band_alignment + columns_under(x_, tile_width) + block),
        line_(channels_, static_cast<int>(ring_.pitch())),
        phases_(x_.step == 1 ? 0 : std::min(x_.step, x_.count), tile_width + x_.count / x_.step + block),
        result_(channels_, tile_width) {
    for (int k = 0; k < x_.count; ++k) x_.offsets[k] = k % x_.step * phases_.pitch() + k / x_.step;
  }

  void run(const Tile& tile) {
    const auto width = static_cast<int>(tile.size.width);
    band_ = band_under(x_, static_cast<int>(tile.corner.x), width, job_.source.width);
    std::ranges::fill(held_, nothing);
    for (Position at = tile.corner; at.y < tile.corner.y + tile.size.height; ++at.y) {
      stages_.head_sums ? sum_source_down(at) : sum_ring_down(at);
      for (int c = 0; c < channels_; ++c) {
        add_borders(c);
        stages_.tail_sums ? aim_taps(c) : sum_along(c, width);
      }
      tail_.aim(stages_.tail.outputs, job_.outputs, at, 1);
      tail_.run(at, width);
    }
  }

 private:
  static constexpr int nothing = -2;  // Neither a source row nor border_index's -1.

  /// Makes a slot of the ring hold the head's results for a source row, or the fill for -1.
  void hold(int slot, int image, int source_y) {
    if (std::exchange(held_[slot], source_y) == source_y) return;
    if (source_y < 0) {
      for (int c = 0; c < channels_; ++c) std::fill_n(ring_[slot * channels_ + c], band_.end, y_.fill[c]);
      return;
    }
    for (const auto [column, source_x, width] : band_.runs) {
      const Position at{source_x, source_y, image};
      head_.aim(stages_.head.inputs, job_.inputs, at, y_.step);
      head_.aim(stages_.head.outputs, ring_, slot * channels_, column);
      head_.run(at, width);
    }
  }

  [[nodiscard]] int row_under(int output_y, int tap) const {
    return border_index(y_.border, std::int64_t{output_y} * y_.step - y_.anchor() + tap, job_.source.height);
  }

  /// Straight from the source to the line.
  void sum_source_down(Position output) {
    const std::size_t ports = job_.inputs.size();
    for (const auto [column, source_x, width] : band_.runs) {
      for (int k = 0; k < y_.count; ++k) {
        head_.aim(std::span(stages_.head.inputs).subspan(k * ports, ports), job_.inputs,
                  {source_x, row_under(output.y, k), output.image}, y_.step);
      }
      head_.aim(stages_.head.outputs, line_, 0, column);
      head_.run({}, width);
    }
  }

  /// See FilterLoops::weigh. The weights go with the axis's first offsets.
  void weigh(const Axis& axis, const float* values, std::span<const float> weights, bool resume, float* sum,
             int width) const {
    if (!axis.skips_zeros)
      return stages_.loops.weigh(values, axis.offsets.data(), weights, resume, sum, width);
    if (!resume) std::fill_n(sum, width, -0.0F);
    for (int k = 0; k < count(weights); ++k) {
      if (weights[k] != 0)
        stages_.loops.weigh(values, &axis.offsets[k], weights.subspan(k, 1), true, sum, width);
    }
  }

  /// From the ring to the line, as many taps at a time as the ring has slots.
  void sum_ring_down(Position output) {
    const int slots = count(held_);
    int slot = static_cast<int>(std::int64_t{output.y} * y_.step % slots);
    for (int first = 0; first < y_.count; first += slots) {
      const std::span weights = std::span(y_.weights).subspan(first, std::min(slots, y_.count - first));
      for (int k = 0; k < count(weights); ++k) {
        hold(slot, output.image, row_under(output.y, first + k));
        y_.offsets[k] = ring_.pitch() * slot * channels_;
        if (++slot == slots) slot = 0;
      }
      for (int c = 0; c < channels_; ++c) {
        weigh(y_, ring_[c], weights, first > 0, line_[c], band_.end);
      }
    }
  }

  void add_borders(int channel) {
    float* line = line_[channel];
    for (const auto [column, original] : band_.repeats) line[column] = line[original];
    for (const int column : band_.fills) line[column] = x_.fill[channel];
  }

  void aim_taps(int channel) {
    const int groups = ceil_div(x_.count, x_.step);
    for (int g = 0; g < groups; ++g)
      tail_.aim(stages_.tail.inputs[channel * groups + g],
                line_[channel] + band_.first + std::ptrdiff_t{g} * x_.step);
  }

  /// From the line to the result, which the tail takes. Under a step, the line is first dealt out into
  /// phases, so that the values under each tap lie side by side.
  void sum_along(int channel, int width) {
    const float* values = line_[channel] + band_.first;
    if (x_.step > 1) {
      for (int phase = 0; phase < std::min(x_.step, x_.count); ++phase) {
        stages_.loops.decimate(values + phase, x_.step, phases_[phase],
                               width + (x_.count - 1 - phase) / x_.step);
      }
      values = phases_[0];
    }
    weigh(x_, values, x_.weights, false, result_[channel], width);
    tail_.aim(stages_.tail.inputs[channel], result_[channel]);
  }

  const Stages& stages_;
  const Job& job_;
  int channels_;
  Axis y_, x_;
  Interpreter head_, tail_;
  Band band_;
  std::vector<int> held_;  // The source row in each slot of the ring.
  FloatRows ring_;         // For each slot, a row for each channel.
  FloatRows line_, phases_, result_;
};

class Filtered final : public Tiled {
 public:
  explicit Filtered(const plan::Kernel& kernel) : stages_(kernel) {}

  void run(const Job& job) const override {
    const Tiling tiling = tiling_of(job);
    run_workers(tiling, [&](TileQueue& queue) {
      Worker worker(stages_, job, static_cast<int>(tiling.tile.width));
      while (const std::optional<Tile> tile = queue.next()) worker.run(*tile);
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return {
        cpu::describe(tiling_of(job)),
        (stages_.head_sums ? "with the sums down: "
                           : fmt::format("into a {}-row ring: ", stages_.ring_rows())) +
            cpu::describe(stages_.head),
        (stages_.tail_sums ? "with the sums along: " : "after the filter: ") + cpu::describe(stages_.tail)};
  }

 private:
  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const auto [channels, y, x] = std::tie(stages_.filter.channels, stages_.filter.y, stages_.filter.x);
    const int columns = std::max(ring_bytes / (4 * channels * (stages_.ring_rows() + 2)), min_band);
    const int outputs = ceil_div(columns, x.step);
    const Extent largest{outputs > block ? outputs - outputs % block : outputs, rows_per_tap * y.count};

    const double columns_per_output = static_cast<double>(job.source.width) / job.target.width;
    const double column_cost = stages_.head_sums
                                   ? stages_.head.cost()
                                   : stages_.head.cost() * std::min(y.step, y.count) + channels * y.count;
    const double cost =
        columns_per_output * column_cost + (stages_.tail_sums ? 0 : channels * x.count) + stages_.tail.cost();
    return make_tiling(tile_of(job.box()), job.batch, largest, cost, job.threads);
  }

  Stages stages_;
};

}  // namespace

std::unique_ptr<device::Executable> load_filtered(const plan::Kernel& kernel) {
  return std::make_unique<Filtered>(kernel);
}

}  // namespace pf::cpu
