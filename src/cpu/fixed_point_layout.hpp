// What a filter in fixed point works out before it touches a pixel: for its kernel, and for each job.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "base/arithmetic.hpp"
#include "cpu/byte_ports.hpp"
#include "cpu/halving.hpp"
#include "cpu/pair_table.hpp"
#include "cpu/row_pairs.hpp"
#include "cpu/tiles.hpp"

namespace pf::cpu::fixed_point {

/// A tile's ring stays in L2. Its rows are taken across in pieces, whose columns stay in L1.
inline constexpr int ring_bytes = 192 << 10, piece_bytes = 24 << 10;
/// No piece is narrower than this many windows, since its neighbour turns one of them into columns again.
inline constexpr int windows_per_piece = 3;
/// Pieces are multiples of this many outputs, and so of any vector.
inline constexpr int piece_unit = 16;

/// What jobs share.
struct Stages {
  Stages(const plan::Kernel& kernel, const plan::Filter& filter, const plan::Rounding& rounding)
      : filter(filter),
        rounding(rounding),
        inputs(kernel.inputs),
        head(assemble(kernel.head, kernel.inputs, {{{.sample_bytes = 1, .samples = filter.channels}}},
                      kernel.gathered)),
        tail(assemble(kernel.tail, {}, kernel.outputs, kernel.gathered)),
        picks(picks_of(kernel)),
        byte_tail(ByteTail::of(kernel)) {
    if (filter.x.window) x.emplace(*filter.x.window, kernel.gathered);
    if (filter.y.window) y.emplace(*filter.y.window, kernel.gathered);
  }

  /// The source rows that are summed across at once.
  [[nodiscard]] int rows_at_once() const { return stack * 2 * lanes; }

  plan::Filter filter;
  plan::Rounding rounding;
  std::vector<plan::Port> inputs;
  Code head, tail;
  std::optional<std::vector<Pick>> picks;
  std::optional<ByteTail> byte_tail;
  std::optional<WindowCode> x, y;
  FixedPointLoops loops = fixed_point_loops();
  int lanes = vector_lanes();
  /// The layers of each channel. One layer alone would load a weight for every two products.
  int stack = filter.channels == 1 ? 3 : 1;
  int layers = stack * filter.channels;
};

/// About how an axis reads its source.
struct Spacing {
  Spacing(const plan::Taps& taps, const device::Job& job, int source_size, int min_gap)
      : reach(taps.count), step(taps.step), runs(suits_running_sums(taps, job)) {
    if (taps.window) {
      reach = std::max(static_cast<std::int32_t>(job.uniforms[taps.window->reach]), 1);
      step = std::max<double>(std::bit_cast<float>(job.uniforms[taps.window->stride]), 1e-3);
    }
    reach = std::min<double>(reach, source_size);
    step = std::min(step, reach + min_gap);
  }

  /// For each sample, in the units of Code::cost.
  [[nodiscard]] double cost() const { return 2 + (runs ? 2 : reach / 2); }

  double reach;
  double step;  ///< The places for each output.
  bool runs;
};

/// The sizes that a job's work is cut to.
struct Cuts {
  Cuts(const Stages& stages, const device::Job& job) {
    const Spacing x(stages.filter.x, job, job.source.width, min_skipped_columns);
    const Spacing y(stages.filter.y, job, job.source.height, 0);
    const int channels = stages.filter.channels;
    const double places = piece_bytes / (4.0 * stages.lanes * stages.layers);
    const double outputs =
        std::max(std::min(places / x.step, 2 * places), windows_per_piece * x.reach / x.step);
    piece = round_up(static_cast<int>(std::clamp(outputs, 1.0, 1e6)), piece_unit);

    const double fitting = ring_bytes / (2 * channels * (y.reach + stages.rows_at_once()));
    const double widest = std::min(fitting, 4096 / x.step);
    const Extent largest{round_up(std::max(static_cast<int>(widest), piece), block), job.target.height};
    const double rows_shared = y.reach + stages.rows_at_once() / 2.0;
    const Extent overlap{static_cast<int>((block + (x.runs ? x.reach : 0)) / x.step),
                         static_cast<int>(rows_shared / y.step)};
    const double head_cost = stages.picks ? channels : stages.head.cost();
    const double cost = y.step * (x.step * head_cost + channels * x.cost()) + channels * y.cost() +
                        (stages.byte_tail ? channels : stages.tail.cost());
    tiling = make_tiling(tile_of(job.box()), job.batch, largest, overlap, cost, job.threads);
    const auto width = static_cast<int>(tiling.tile.width);
    piece = round_up(ceil_div(width, ceil_div(width, piece)), piece_unit);
  }

  Tiling tiling;
  int piece = 0;  ///< Its outputs.
};

/// Takes layers from an input or, unless the head only picks, from what that makes.
struct Reader {
  int port = 0;
  int pixel_bytes = 1;
  Unpacking how;
};

/// The taps of a job's windows. An axis with fixed taps has none.
struct JobWindows {
  JobWindows(const Stages& stages, const device::Job& job) {
    const device::Box box = job.box();
    if (stages.x) x = tabulate(*stages.x, job, job.source.width, box.left, box.right);
    if (stages.y) y = tabulate(*stages.y, job, job.source.height, box.top, box.bottom);
  }

  [[nodiscard]] std::vector<std::int32_t> as_words() const {
    std::vector<std::int32_t> words(x.starts.size() + y.starts.size() + 2 * (x.taps.size() + y.taps.size()));
    auto next = words.begin();
    for (const WindowTable* table : {&x, &y}) {
      next = std::ranges::copy(table->starts, next).out;
      for (const auto [index, weight] : table->taps)
        next = std::ranges::copy(std::array{index, weight}, next).out;
    }
    return words;
  }

  WindowTable x, y;
};

/// What a job's threads share.
struct Layout {
  Layout(const Stages& stages, const device::Job& job, const JobWindows& windows)
      : cuts(stages, job), box(job.box()), shift(static_cast<int>(job.uniforms[stages.rounding.shift] % 32)) {
    const auto pair = [&](const plan::Taps& taps, const WindowTable& window, const Outputs& outputs) {
      return taps.window ? pair_window(window, outputs) : pair_fixed_taps(taps, job, outputs);
    };
    const auto [width, height] = cuts.tiling.tile;
    const auto bias = static_cast<std::int32_t>(job.uniforms[stages.rounding.bias]);
    x = pair(stages.filter.x, windows.x,
             {box.left,
              box.right,
              job.source.width,
              min_skipped_columns,
              {static_cast<int>(width), cuts.piece},
              bias});
    y = pair(stages.filter.y, windows.y, {box.top, box.bottom, job.source.height, 1, {height, height}});

    std::vector<int> order(stages.filter.channels);
    std::iota(order.begin(), order.end(), 0);
    if (const auto rounds = stages.byte_tail ? stages.byte_tail->finish_for(job) : std::nullopt) {
      finish = *rounds;
      order = stages.byte_tail->channels();
    }
    planes = finish.kind == Finish::Kind::words ? stages.filter.channels : count(job.outputs);
    if (stages.picks) {
      read_in_place(stages, *stages.picks, order);
    } else {
      readers = {{0, count(order), unpacking_of(count(order), order, stages.layers)}};
    }

    int reach = 0;
    for (const auto [first, end] : y.under) reach = std::max(reach, end - first);
    rows_at_once = row_pairs ? max_rows_down : stages.rows_at_once();
    slots = (rows_at_once + round_up(reach, rows_at_once)) / 2;
  }

  void read_in_place(const Stages& stages, const std::vector<Pick>& picks, const std::vector<int>& order) {
    const bool is_one_port = std::ranges::count(picks, picks[0].port, &Pick::port) == count(picks);
    std::vector<int> samples;
    for (const int channel : order) {
      samples.push_back(picks[channel].sample);
      if (is_one_port && samples.size() < order.size()) continue;
      const int pixel_bytes = stages.inputs[picks[channel].port].pixel_bytes();
      readers.push_back(
          {picks[channel].port, pixel_bytes, unpacking_of(pixel_bytes, samples, stages.layers)});
      if (is_one_port && planes == 1 && stages.x && !stages.rounding.clamps)
        look_for_short_sums(stages, pixel_bytes, samples);
      samples.clear();
    }
  }

  void look_for_short_sums(const Stages& stages, int pixel_bytes, const std::vector<int>& samples) {
    const bool keeps_pixels = count(samples) == pixel_bytes &&
                              std::ranges::adjacent_find(samples, std::greater_equal()) == samples.end();
    halves = keeps_pixels && stages.loops.halve[0] != nullptr && is_halving(x, y, shift, finish);
    if (!halves) row_pairs = RowPairs::of(x, pixel_bytes, samples);
  }

  Cuts cuts;
  device::Box box;
  int shift;  ///< Between the axes.
  PairTable x, y;
  bool halves = false;                ///< Then nothing but the means of 2x2 pixels is worked out.
  std::optional<RowPairs> row_pairs;  ///< In place of columns, where that is quicker.
  int rows_at_once = 0;               ///< Of the source, that are summed across.
  Finish finish;
  int planes = 1;               ///< Of the ring. With one, the channels lie side by side.
  int slots = 0;                ///< Likewise.
  std::vector<Reader> readers;  ///< One for all channels, or one for each.
};

}  // namespace pf::cpu::fixed_point
