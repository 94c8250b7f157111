// Runs a kernel whose filter has windows. Down each tile, the head fills a ring of rows, and their
// weighted sums make lines. A few lines at a time are turned into columns, so that the sums along them
// need no gathers either, and are turned back for the tail.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/executables.hpp"
#include "cpu/lane_taps.hpp"
#include "cpu/recent_tables.hpp"
#include "cpu/window_table.hpp"

namespace pf::cpu {
namespace {

using device::Job;

/// The source columns under a tile: enough to pay for each row's overhead, and for what tiles share.
constexpr double usual_band = 1024;
constexpr double band_per_tap = 4;
constexpr double rows_per_tap = 32;
constexpr double max_tile_side = 4096;
/// These two bound a thread's memory. A wider band is taken in pieces, and under a taller window the
/// head runs once a tap.
constexpr int max_piece = 4096;
constexpr int max_ring_bytes = 4 << 20;
/// More rows than this at once would outrun the hardware's prefetcher.
constexpr int rows_per_pass = 16;

/// What jobs share. An axis without a window has nothing to do.
struct Stages {
  Code head;
  plan::Filter filter;
  std::optional<WindowCode> y, x;
  Code tail;
  WindowLoops loops = window_loops(filter.kind);
};

struct Span {
  int first = 0, end = 0;

  [[nodiscard]] int size() const { return end - first; }
};

/// What a job's threads share.
struct Tables {
  Tables(const Stages& stages, const Job& job, int tile_width) {
    const device::Box box = job.box();
    if (stages.y) y = tabulate(*stages.y, job, job.source.height, box.top, box.bottom);
    if (stages.x) x = tabulate(*stages.x, job, job.source.width, box.left, box.right);
    runs = x ? close_gaps(*x) : std::vector<Band::Run>{{0, 0, job.source.width}};
    if (x && stages.filter.kind == ir::Kind::f32) drop_zeros(*x);
    if (y && stages.filter.kind == ir::Kind::f32) drop_zeros(*y);
    for (int left = box.left; left < box.right; left += std::min(tile_width, box.right - left)) {
      bands.push_back(columns_under(left, std::min(tile_width, box.right - left)));
      piece = std::clamp(bands.back().size(), piece, max_piece);
    }
    if (y) slots = std::max(std::min(y->reach, max_ring_bytes / (4 * stages.filter.channels * piece)), 1);
  }

  [[nodiscard]] Span columns_under(int first_output, int outputs) const {
    if (!x) return {first_output, first_output + outputs};
    Span columns{std::numeric_limits<int>::max(), 0};
    for (int i = first_output; i < first_output + outputs; ++i) {
      const std::span taps = (*x)[i].taps;
      if (taps.empty()) continue;
      columns = {std::min(columns.first, taps.front().index), std::max(columns.end, taps.back().index + 1)};
    }
    return {std::min(columns.first, columns.end), columns.end};
  }

  std::optional<WindowTable> y, x;
  std::vector<Band::Run> runs;
  std::vector<Span> bands;  ///< One for each column of tiles.
  int piece = block;        ///< The most columns that are held at once.
  int slots = 0;            ///< In the ring.
};

class Worker {
 public:
  Worker(const Stages& stages, const Tables& tables, const Job& job, int tile_width)
      : stages_(stages),
        tables_(tables),
        job_(job),
        tile_width_(tile_width),
        channels_(stages.filter.channels),
        rows_at_once_(tables.x ? std::max(column_height / channels_, 1) : 1),
        layers_(tables.x ? ceil_div(rows_at_once_ * channels_, column_height) : 0),
        head_(stages.head, job),
        tail_(stages.tail, job),
        held_(tables.slots),
        ring_(tables.slots * channels_, padded(tables.piece + block)),
        lines_(std::max(layers_ * column_height, channels_), padded(tables.piece + block)),
        columns_(std::min(layers_, 1), tables.piece * column_height),
        column_sums_(layers_, tile_width * column_height),
        result_(layers_ * column_height, padded(tile_width)) {}

  void run(const Tile& tile) {
    const auto width = static_cast<int>(tile.size.width);
    const Span band = tables_.bands[(tile.corner.x - job_.box().left) / tile_width_];
    const int pieces = std::max(ceil_div(band.size(), tables_.piece), 1);
    take_piece(tile, band, band.first);
    is_in_lanes_ = tables_.x && pieces == 1 && arrange_in_lanes(sums_, piece_.first, lane_sums_);
    const int rows_at_once = is_in_lanes_ ? std::max(4 / channels_, 1) : rows_at_once_;
    for (int done = 0; done < tile.size.height; done += rows_at_once) {
      const Position top{tile.corner.x, tile.corner.y + done, tile.corner.image};
      const int rows = std::min(rows_at_once, tile.size.height - done);
      for (int p = 0; p < pieces; ++p) {
        if (pieces > 1) take_piece(tile, band, band.first + p * tables_.piece);
        for (int r = 0; r < rows; ++r) make_lines(top.image, top.y + r, r * channels_);
        if (tables_.x) sum_along(rows * channels_, p > 0, p == pieces - 1);
      }
      for (int r = 0; r < rows; ++r) {
        const Position at{top.x, top.y + r, top.image};
        tail_.aim(stages_.tail.inputs, tables_.x ? result_ : lines_, r * channels_, 0);
        tail_.aim(stages_.tail.outputs, job_.outputs, at, 1);
        tail_.run(at, width);
      }
    }
  }

 private:
  /// To an odd number of blocks, or the rows of a column would all compete for one set of the cache.
  static int padded(int length) { return (ceil_div(length, block) | 1) * block; }

  /// Turns to the band's columns from `first` on: finds their runs, and the part of each sum that is theirs.
  void take_piece(const Tile& tile, Span band, int first) {
    piece_ = {first, first + std::min(tables_.piece, band.end - first)};
    std::ranges::fill(held_, -1);

    runs_.clear();
    const auto end_of = [](const Band::Run& run) { return run.column + run.width; };
    for (auto run = std::ranges::upper_bound(tables_.runs, first, {}, end_of);
         run != tables_.runs.end() && run->column < piece_.end; ++run) {
      const int left = std::max(run->column, first);
      runs_.push_back(
          {left - first, run->source_x + (left - run->column), std::min(end_of(*run), piece_.end) - left});
    }

    sums_.clear();
    for (std::int64_t i = 0; tables_.x && i < tile.size.width; ++i) {
      const auto [taps, scale] = (*tables_.x)[tile.corner.x + i];
      sums_.push_back({{std::ranges::lower_bound(taps, piece_.first, {}, &Tap::index),
                        std::ranges::lower_bound(taps, piece_.end, {}, &Tap::index)},
                       piece_.end == band.end ? scale : 1.0F});
    }
  }

  void run_head(int image, int source_y, int rows_ahead, const FloatRows& rows, int first_row) {
    for (const auto [column, source_x, width] : runs_) {
      const Position at{source_x, source_y, image};
      head_.aim(stages_.head.inputs, job_.inputs, at, rows_ahead);
      head_.aim(stages_.head.outputs, rows, first_row, column);
      head_.run(at, width);
    }
  }

  /// From a source row under output row `y` to the next one that is worth prefetching.
  [[nodiscard]] int rows_ahead(int y) const {
    const std::span taps = (*tables_.y)[y].taps;
    const std::span next = (*tables_.y)[std::min(y + 1, tables_.y->end - 1)].taps;
    const bool skips = !taps.empty() && !next.empty() && next.front().index > taps.back().index + 1;
    return skips ? next.front().index - taps.front().index : 1;
  }

  /// A line for each channel of output row `y`.
  void make_lines(int image, int y, int first_line) {
    if (!tables_.y) return run_head(image, y, 1, lines_, first_line);
    const auto [taps, scale] = (*tables_.y)[y];
    const int ahead = rows_ahead(y);
    int done = 0;
    do {
      const int size = std::min({count(taps) - done, tables_.slots, rows_per_pass});
      for (int k = 0; k < size; ++k) {
        const auto [source_y, weight] = taps[done + k];
        const int slot = source_y % tables_.slots;
        if (std::exchange(held_[slot], source_y) != source_y) {
          run_head(image, source_y, ahead, ring_, slot * channels_);
        }
        pass_[k] = {slot * channels_, weight};
      }
      const Sum sum{std::span(pass_).first(size), done + size == count(taps) ? scale : 1.0F};
      for (int c = 0; c < channels_; ++c) {
        stages_.loops.sum_rows(sum, ring_[c], ring_.pitch(), done > 0, lines_[first_line + c], piece_.size());
      }
      done += size;
    } while (done < count(taps));
  }

  void sum_along(int lines, bool resume, bool finish) {
    const WindowLoops& loops = stages_.loops;
    if (is_in_lanes_)
      return loops.sum_lanes(lane_sums_, lines_[0], lines_.pitch(), lines, result_[0], result_.pitch());
    for (int layer = 0; layer < layers_; ++layer) {
      loops.to_columns(lines_[layer * column_height], lines_.pitch(), columns_[0], piece_.size());
      loops.sum_columns(sums_, columns_[0], piece_.first, resume, column_sums_[layer]);
      if (finish)
        loops.to_rows(column_sums_[layer], result_[layer * column_height], result_.pitch(), count(sums_));
    }
  }

  const Stages& stages_;
  const Tables& tables_;
  const Job& job_;
  int tile_width_, channels_;
  int rows_at_once_;
  int layers_;  // Of `column_height` lines each.
  Interpreter head_, tail_;
  Span piece_;
  std::vector<Band::Run> runs_;  // Of the piece, as are the sums.
  std::vector<Sum> sums_;
  LaneSums lane_sums_;
  std::array<Tap, rows_per_pass> pass_;  // Their indices number the rows of the ring.
  bool is_in_lanes_ = false;
  std::vector<int> held_;  // The source row in each slot of the ring.
  FloatRows ring_;         // For each slot, a row for each channel.
  FloatRows lines_, columns_, column_sums_, result_;
};

/// About how an axis reads its source.
struct Pace {
  double reach = 1;
  double step = 1;  ///< The source pixels that are computed for each output.

  Pace(const plan::Taps& taps, const Job& job, int min_skipped) {
    if (!taps.window) return;
    reach = std::max(static_cast<std::int32_t>(job.uniforms[taps.window->reach]), 1);
    const double stride = std::bit_cast<float>(job.uniforms[taps.window->stride]);
    step = std::max(1 / max_tile_side, std::min(stride, reach + min_skipped));
  }

  /// The outputs that lie over so many source pixels.
  [[nodiscard]] int outputs_over(double pixels) const {
    return static_cast<int>(std::clamp(pixels / step, 1.0, max_tile_side));
  }
};

std::optional<WindowCode> code_of(const plan::Taps& taps, const plan::Kernel& kernel) {
  if (!taps.window) return std::nullopt;
  return WindowCode(*taps.window, kernel.gathered);
}

class Windowed final : public Tiled {
 public:
  Windowed(const plan::Kernel& kernel, const plan::Filter& filter)
      : stages_{assemble(kernel.head, kernel.inputs, {}, kernel.gathered), filter, code_of(filter.y, kernel),
                code_of(filter.x, kernel), assemble(kernel.tail, {}, kernel.outputs, kernel.gathered)} {}

  void run(const Job& job) const override {
    const Tiling tiling = tiling_of(job);
    const auto tile_width = static_cast<int>(tiling.tile.width);
    const auto make = [&] { return Tables(stages_, job, tile_width); };
    const auto tables =
        job.gathered.empty() ? tables_.get(job, make) : std::make_shared<const Tables>(make());
    run_workers(tiling, [&](TileQueue& queue) {
      Worker worker(stages_, *tables, job, tile_width);
      while (const std::optional<Tile> tile = queue.next()) worker.run(*tile);
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return {cpu::describe(tiling_of(job)), "before the windows: " + cpu::describe(stages_.head),
            "after the windows: " + cpu::describe(stages_.tail)};
  }

 private:
  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const Pace y(stages_.filter.y, job, 0);
    const Pace x(stages_.filter.x, job, min_skipped_columns);
    const int outputs = x.outputs_over(std::max(usual_band, band_per_tap * x.reach));
    const Extent largest{outputs > block ? outputs - outputs % block : outputs,
                         y.outputs_over(rows_per_tap * std::max(y.reach, 8.0))};

    const int channels = stages_.filter.channels;
    const double column_cost = stages_.head.cost() * y.step + channels * (y.reach + 4);
    const double cost = x.step * column_cost + channels * (x.reach + 4) + stages_.tail.cost();
    return make_tiling(tile_of(job.box()), job.batch, largest, cost, job.threads);
  }

  Stages stages_;
  RecentTables<Tables> tables_;
};

}  // namespace

std::unique_ptr<device::Executable> load_windowed(const plan::Kernel& kernel, const plan::Filter& filter) {
  return std::make_unique<Windowed>(kernel, filter);
}

}  // namespace pf::cpu
