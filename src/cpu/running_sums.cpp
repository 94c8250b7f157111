// Runs a filter that only adds integers. Down each tile, a line of sums gains the row that enters the box and
// loses the one that leaves it. The head makes that row again, which is quicker than keeping them all.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/band.hpp"
#include "cpu/executables.hpp"

namespace pf::cpu {
namespace {

using device::Job;

/// Of a tile's three lines, in all their channels. They then stay in L1, or nearly.
constexpr int max_line_samples = 3072;

class RunningSums final : public Tiled {
 public:
  explicit RunningSums(const plan::Kernel& kernel)
      : filter_(kernel.filter.value()),
        head_(assemble(kernel.head, kernel.inputs, {}, kernel.gathered)),
        tail_(assemble(kernel.tail, {}, kernel.outputs, kernel.gathered)) {}

  void run(const Job& job) const override {
    const Tiling tiling = tiling_of(job);
    run_workers(tiling, [&](TileQueue& queue) {
      Worker worker(*this, job, static_cast<int>(tiling.tile.width));
      while (const std::optional<Tile> tile = queue.next()) worker.run(*tile);
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return {cpu::describe(tiling_of(job)), "into running sums: " + cpu::describe(head_),
            "after the filter: " + cpu::describe(tail_)};
  }

 private:
  class Worker {
   public:
    Worker(const RunningSums& code, const Job& job, int tile_width)
        : code_(code),
          filter_(code.filter_),
          job_(job),
          head_(code.head_, job),
          tail_(code.tail_, job),
          lines_(3 * filter_.channels + 1,
                 band_alignment + columns_under(filter_.x, tile_width) + 2 * block) {}

    void run(const Tile& tile) {
      const auto width = static_cast<int>(tile.size.width);
      band_ = band_under(filter_.x, static_cast<int>(tile.corner.x), width, job_.source.width);
      std::fill_n(line(leaving, 0), lines_.pitch() * 2 * filter_.channels, 0);
      const std::int64_t top = std::int64_t{tile.corner.y} - filter_.y.anchor();
      for (int k = 0; k < filter_.y.count; ++k) slide_down(tile.corner.image, top + k);
      for (int y = 0; y < tile.size.height; ++y) {
        if (y > 0) {
          make_row(leaving, tile.corner.image, top + y - 1);
          slide_down(tile.corner.image, top + y - 1 + filter_.y.count);
        }
        finish_row({tile.corner.x, tile.corner.y + y, tile.corner.image}, width);
      }
    }

   private:
    /// Each has a line for each channel.
    enum Lines : std::uint8_t { entering, leaving, sums, spare };

    [[nodiscard]] std::int32_t* line(Lines lines, int channel) const {
      return reinterpret_cast<std::int32_t*>(lines_[lines * filter_.channels + channel]);
    }

    void make_row(Lines lines, int image, std::int64_t y) {
      const int source_y = border_index(filter_.y.border, y, job_.source.height);
      if (source_y < 0) return void(std::fill_n(line(lines, 0), filter_.channels * lines_.pitch(), 0));
      for (const auto [column, source_x, width] : band_.runs) {
        const Position at{source_x, source_y, image};
        head_.aim(code_.head_.inputs, job_.inputs, at, 1);
        head_.aim(code_.head_.outputs, lines_, lines * filter_.channels, column);
        head_.run(at, width);
      }
    }

    void slide_down(int image, std::int64_t entering_y) {
      make_row(entering, image, entering_y);
      code_.loops_.slide_down(line(entering, 0), line(leaving, 0), line(sums, 0),
                              filter_.channels * lines_.pitch());
    }

    void finish_row(Position at, int width) {
      for (int c = 0; c < filter_.channels; ++c) {
        std::int32_t* const columns = line(sums, c);
        for (const auto [column, original] : band_.repeats) columns[column] = columns[original];
        for (const int column : band_.fills) columns[column] = 0;
        code_.loops_.slide_along(columns + band_.first, filter_.x.count, line(spare, 0), line(entering, c),
                                 width);
      }
      tail_.aim(code_.tail_.inputs, lines_, entering, 0);
      tail_.aim(code_.tail_.outputs, job_.outputs, at, 1);
      tail_.run(at, width);
    }

    const RunningSums& code_;
    const plan::Filter& filter_;
    const Job& job_;
    Interpreter head_, tail_;
    FloatRows lines_;
    Band band_;
  };

  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const int columns = std::max(max_line_samples / filter_.channels, 4 * filter_.x.count);
    const double cost = 2 * head_.cost() + 4 * filter_.channels + tail_.cost();
    return make_tiling(tile_of(job.box()), job.batch, {round_up(columns, block), job.target.height},
                       {filter_.x.count, filter_.y.count / 3}, cost, job.threads);
  }

  plan::Filter filter_;
  Code head_, tail_;
  FilterLoops loops_ = filter_loops();
};

}  // namespace

std::unique_ptr<device::Executable> load_running_sums(const plan::Kernel& kernel) {
  return std::make_unique<RunningSums>(kernel);
}

}  // namespace pf::cpu
