// Runs a kernel whose filter has a Rounding. Down each tile, some source rows at a time are turned into
// columns, summed across, and turned back into a ring of rows. Sums down the ring then make each output row
// that has all its sources.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/interruption.hpp"
#include "cpu/executables.hpp"
#include "cpu/fixed_point_layout.hpp"
#include "cpu/halving.hpp"
#include "cpu/recent_tables.hpp"
#include "cpu/words.hpp"

namespace pf::cpu {
namespace fixed_point {
namespace {

using device::Job;

class Worker {
 public:
  Worker(const Stages& stages, const Layout& layout, const Job& job)
      : stages_(stages),
        layout_(layout),
        job_(job),
        per_plane_(stages.filter.channels / layout.planes),
        plane_length_(round_up(static_cast<int>(layout.cuts.tiling.tile.width) * per_plane_,
                               std::max(ring_vectors * stages.lanes, block))),
        rows_(layout.readers.size() * stages.rows_at_once()),
        bytes_(layout.readers.size()) {
    const std::ptrdiff_t row = std::ptrdiff_t{plane_length_} * layout.planes;
    ring_.reserve(row * layout.slots);
    results_.reserve(std::ptrdiff_t{layout.cuts.piece} * stages.layers * stages.lanes);
    if (suits_running_sums(stages.filter.y, job)) latest_.reserve(row);
    if (!stages.picks) head_.emplace(stages.head, job);
    if (layout.finish.kind != Finish::Kind::words) return;
    tail_.emplace(stages.tail, job);
    totals_.reserve(row * max_rows_down);
  }

  void run(const Tile& tile) {
    if (!layout_.row_pairs) turn_to(tile);
    const int top = tile.corner.y - layout_.box.top;
    const std::span under = std::span(layout_.y.under).subspan(top, tile.size.height);
    first_pair_ = under.front().first / 2;
    for (int done = 0, held = 2 * first_pair_; done < tile.size.height;) {
      if (job_.interruption != nullptr) job_.interruption->poll();
      for (; held < under[done].end; held += layout_.rows_at_once) {
        layout_.row_pairs ? fill_ring_along(*layout_.row_pairs, tile, held, under.back().end)
                          : fill_ring(tile.corner.image, held, under.back().end);
      }
      int rows = 1;
      while (rows < max_rows_down && done + rows < tile.size.height && under[done + rows].end <= held) ++rows;
      make_rows({tile.corner.x, tile.corner.y + done, tile.corner.image}, static_cast<int>(tile.size.width),
                rows);
      done += rows;
    }
  }

 private:
  /// Finds the runs of source columns under the tile.
  void turn_to(const Tile& tile) {
    const std::size_t left = tile.corner.x - layout_.box.left;
    sums_ = std::span(layout_.x.sums).subspan(left, tile.size.width);
    under_ = std::span(layout_.x.under).subspan(left, tile.size.width);
    first_place_ = under_.front().first & ~1;
    runs_.clear();
    for (int place = first_place_; place < under_.back().end; ++place) {
      const int source = layout_.x.sources[place];
      if (runs_.empty() || source != runs_.back().source_x + runs_.back().width)
        runs_.push_back({place - first_place_, source, 0});
      ++runs_.back().width;
    }
  }

  /// Room for a reader's rows. They lie on different sets of the cache.
  device::Plane rows_for(int reader) {
    const int row_bytes = (under_.back().end - first_place_) * layout_.readers[reader].pixel_bytes;
    const std::ptrdiff_t pitch = round_up(row_bytes, line_bytes) | line_bytes;
    return {reinterpret_cast<std::byte*>(bytes_[reader].reserve(pitch / 4 * stages_.rows_at_once())), pitch};
  }

  /// Where a reader finds the tile's places of a source row, side by side. It may be row `r` of its own.
  const std::byte* bytes_of(int reader, int image, int source_y, int r) {
    const auto [port, pixel_bytes, how] = layout_.readers[reader];
    const std::ptrdiff_t size = pixel_bytes;
    const std::byte* const row = head_ ? nullptr : job_.inputs[port].row(image, source_y);
    if (!head_ && runs_.size() == 1) return row + runs_[0].source_x * size;
    const device::Plane own = rows_for(reader);
    for (const auto [column, source_x, width] : runs_) {
      if (head_) {
        const Position at{source_x, source_y, image};
        head_->aim(stages_.head.inputs, job_.inputs, at, 1);
        head_->aim(stages_.head.outputs, {&own, 1}, {column, r}, 1);
        head_->run(at, width);
      } else {
        std::memcpy(own.row(0, r) + column * size, row + source_x * size, width * size);
      }
    }
    return own.row(0, r);
  }

  /// Of these places, of which the first is even.
  const Pair* columns_of(int first, int end) {
    const std::ptrdiff_t rows = 2 * std::ptrdiff_t{stages_.lanes};
    Pair* const columns = columns_.reserve(((end - first) / 2 + spare_pairs) * rows * stages_.layers);
    for (int layer = 0; layer < count(layout_.readers) * stages_.stack; ++layer) {
      const auto [port, pixel_bytes, how] = layout_.readers[layer / stages_.stack];
      stages_.loops.to_columns(&rows_[layer * rows], std::ptrdiff_t{first - first_place_} * pixel_bytes,
                               (end - first) * pixel_bytes, how, columns + layer * rows);
    }
    return columns;
  }

  [[nodiscard]] Ring ring_of(int plane) const {
    return {ring_.data() + std::ptrdiff_t{plane} * plane_length_ * layout_.slots, layout_.slots};
  }

  /// With the rows from place `first` on. From `end` on, it repeats the last.
  void fill_ring(int image, int first, int end) {
    for (int i = 0; i < count(rows_); ++i) {
      const int r = i % stages_.rows_at_once();
      rows_[i] = first + r < end
                     ? bytes_of(i / stages_.rows_at_once(), image, layout_.y.sources[first + r], r)
                     : rows_[i - 1];
    }
    const int slot = (first / 2 - first_pair_) % layout_.slots;
    const int piece = layout_.cuts.piece;
    const int layer_pitch = per_plane_ > 1 ? 1 : piece;
    for (int left = 0; left < count(sums_); left += piece) {
      const int outputs = std::min(piece, count(sums_) - left);
      const int origin = under_[left].first / 2;
      stages_.loops.sum_across.at(stages_.layers - 1)({sums_.subspan(left, outputs), layout_.x.weights.data(),
                                                       columns_of(2 * origin, under_[left + outputs - 1].end),
                                                       origin, layout_.shift, stages_.rounding.clamps,
                                                       results_.data(), per_plane_, layer_pitch});
      for (int layer = 0; layer < stages_.layers; layer += per_plane_) {
        stages_.loops.to_rows(results_.data() + std::ptrdiff_t{layer} * layer_pitch * stages_.lanes,
                              outputs * per_plane_, ring_of(layer / stages_.stack),
                              slot + layer % stages_.stack * stages_.lanes, left * per_plane_);
      }
    }
  }

  /// The same without columns.
  void fill_ring_along(const RowPairs& table, const Tile& tile, int first, int end) {
    const device::Plane& source = job_.inputs[layout_.readers[0].port];
    const auto row_at = [&](int place) {
      return source.row(tile.corner.image, layout_.y.sources[std::min(place, end - 1)]);
    };
    const std::ptrdiff_t lane = (tile.corner.x - layout_.box.left) * per_plane_ * table.pairs;
    std::array<const std::byte*, SumsAlong::rows_at_once> rows;
    for (int place = first; place < std::min(first + layout_.rows_at_once, end); place += count(rows)) {
      for (int r = 0; r < count(rows); ++r) rows[r] = row_at(place + r);
      stages_.loops.sum_along({table.windows.at(lane), table.weights.data() + lane, table.pairs,
                               static_cast<int>(tile.size.width) * per_plane_, layout_.x.sums[0].start,
                               layout_.shift, rows.data(), row_at(place + count(rows)) - rows[0], ring_of(0),
                               (place / 2 - first_pair_) % layout_.slots});
    }
  }

  void make_rows(Position at, int width, int rows) {
    const int first = at.y - layout_.box.top;
    const int oldest = layout_.y.under[first].first / 2;
    const auto totals_of = [&](int plane, int row) {
      return totals_.data() + (std::ptrdiff_t{row} * layout_.planes + plane) * plane_length_;
    };
    for (int plane = 0; plane < layout_.planes; ++plane) {
      stages_.loops.sum_down(
          {std::span(layout_.y.sums).subspan(first, rows), layout_.y.weights.data(), ring_of(plane),
           oldest - (oldest - first_pair_) % layout_.slots,
           latest_.data() != nullptr ? latest_.data() + std::ptrdiff_t{plane} * plane_length_ : nullptr,
           width * per_plane_, layout_.finish,
           tail_ ? reinterpret_cast<std::byte*>(totals_of(plane, 0))
                 : job_.outputs[plane].row(at.image, at.y) + at.x * per_plane_,
           tail_ ? std::ptrdiff_t{4} * layout_.planes * plane_length_ : job_.outputs[plane].pitch});
    }
    for (int row = 0; tail_ && row < rows; ++row, ++at.y) {
      for (int c = 0; c < layout_.planes; ++c) tail_->aim(stages_.tail.inputs[c], totals_of(c, row));
      tail_->aim(stages_.tail.outputs, job_.outputs, at, 1);
      tail_->run(at, width);
    }
  }

  const Stages& stages_;
  const Layout& layout_;
  const Job& job_;
  int per_plane_;                           // The channels in a plane of the ring.
  int plane_length_;                        // The samples in each of its rows.
  std::optional<Interpreter> head_, tail_;  // Only where the loops cannot do their work.

  // Of the tile.
  std::span<const PairSum> sums_;  // Across, as are the next three.
  std::span<const PairTable::Places> under_;
  int first_place_ = 0;
  std::vector<Band::Run> runs_;
  int first_pair_ = 0;  // Of its rows. That is the first in slot 0.

  std::vector<const std::byte*> rows_;  // Those that are being summed across, for each reader in turn.
  std::vector<Words> bytes_;            // For each reader.
  Words columns_, results_, ring_, latest_, totals_;
};

class FixedPoint final : public Tiled {
 public:
  explicit FixedPoint(const plan::Kernel& kernel)
      : stages_(kernel, kernel.filter.value(), kernel.filter.value().rounding.value()) {}

  void run(const Job& job) const override {
    const std::shared_ptr<const Layout> kept = layout_of(job);
    const Layout& layout = *kept;
    if (layout.halves) {
      const Reader& reader = layout.readers[0];
      return halve(job, job.inputs[reader.port], {layout.x.sources[0], layout.y.sources[0]}, job.outputs[0],
                   reader.pixel_bytes);
    }
    run_workers(layout.cuts.tiling, [&](TileQueue& queue) {
      Worker worker(stages_, layout, job);
      while (const std::optional<Tile> tile = queue.next()) worker.run(*tile);
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    const bool rounds = stages_.byte_tail && stages_.byte_tail->finish_for(job);
    return {
        cpu::describe(tiling_of(job)),
        stages_.picks ? "reads the bytes in place" : "before the filter: " + cpu::describe(stages_.head),
        describe_sums(job),
        rounds ? "rounds the sums to bytes as it goes" : "after the filter: " + cpu::describe(stages_.tail)};
  }

 private:
  /// Windows that load their weights have to be read to tell whether they are the last ones.
  [[nodiscard]] std::shared_ptr<const Layout> layout_of(const Job& job) const {
    if (job.gathered.empty()) return layouts_.get(job, [&] { return Layout(stages_, job, {stages_, job}); });
    const JobWindows windows(stages_, job);
    return layouts_.get(job, [&] { return Layout(stages_, job, windows); }, windows.as_words());
  }

  /// Windows that load their weights cannot be worked out for a job that is only explained.
  [[nodiscard]] std::string describe_sums(const Job& job) const {
    if (!job.gathered.empty()) return "sums of pairs across and down";
    const Layout layout(stages_, job, {stages_, job});
    if (layout.halves) return "means of 2x2 pixels";
    if (layout.row_pairs) return "sums of pairs along each row, and down";
    const auto sums = [&](const plan::Taps& taps) {
      return suits_running_sums(taps, job) ? "running sums" : "sums of pairs";
    };
    return fmt::format("{} across {} rows at once, and {} down", sums(stages_.filter.x), layout.rows_at_once,
                       sums(stages_.filter.y));
  }

  [[nodiscard]] Tiling tiling_of(const Job& job) const override { return Cuts(stages_, job).tiling; }

  Stages stages_;
  RecentTables<Layout> layouts_;
};

}  // namespace
}  // namespace fixed_point

std::unique_ptr<device::Executable> load_fixed_point(const plan::Kernel& kernel) {
  return std::make_unique<fixed_point::FixedPoint>(kernel);
}

}  // namespace pf::cpu
