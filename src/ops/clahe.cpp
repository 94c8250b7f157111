// Contrast-limited adaptive histogram equalisation, with OpenCV's definition.
#include <bit>

#include "base/arithmetic.hpp"
#include "ir/elementary.hpp"
#include "ir/fold.hpp"
#include "ops/geometry.hpp"
#include "ops/levels.hpp"

namespace pf::ops {
namespace {

constexpr int max_tiles = 256;
/// In all tiles of one colour.
constexpr int max_bins = 1 << 26;

/// Exact for numbers up to 2^16, and far quicker than that of integers.
Value small_quotient(Value a, Value b) { return truncate(to_float(a) / to_float(b)); }

/// The two tiles along an axis whose centres lie around a pixel.
struct Between {
  Value cell;  ///< The later of them, or one past the last.
  Value fraction;

  Between(Value position, const Scalar& tile_size, int tiles) : cell(0), fraction(0.0F) {
    const Value place = position * Value(1 / tile_size) - 0.5F;
    fraction = place - floor(place);
    cell = ir::clamp(round_to_int(floor(place)) + 1, 0, tiles);
  }
};

class Clahe {
 public:
  Clahe(const Picture& in, const Args& args)
      : in_(in),
        population_(finite_samples_of(in, args)),
        levels_(population_),
        across_(static_cast<int>(args.broadcast("tiles", 2)[0].pin())),
        down_(static_cast<int>(args.broadcast("tiles", 2)[1].pin())) {
    if (across_ * down_ > max_bins / levels_.size())
      args.where("tiles").fail("this image takes at most {} tiles in all", max_bins / levels_.size());
    check_sampled_extent(extent_of(in), args);
    const Population whole_tiles = population_.with_node(padded());
    const auto [width, height] = extent_of(whole_tiles.picture());
    tile_ = {width / across_, height / down_};
    const Scalar area = tile_.width * tile_.height;
    const Scalar clip = args.number("clip");
    const Scalar cap = select(clip > 0, clamp(floor(clip * area / levels_.size()), 1, area), area);
    totals_ = {
        levels_.running_counts(whole_tiles, {.tiles_across = across_, .tiles_down = down_, .cap = cap})};
    if (population_.may_leave_out())
      totals_.push_back(whole_tiles.reduce({.tiles_across = across_, .tiles_down = down_},
                                           [](Value, int) { return Pixel{1}; }));
  }

  [[nodiscard]] Picture apply() const {
    constexpr int least_packed_pixels =
        4096;  // Of a tile. With fewer, the larger table costs more than it saves.
    const bool packs = levels_.size() == 256 && !(tile_.width * tile_.height < least_packed_pixels).holds();
    return look_up(in_, packs ? table_of_cells() : table_of_tiles(), [&](Value sample, int c, Value entries) {
      const Between x(ir::pixel_x(), tile_.width, across_);
      const Between y(ir::pixel_y(), tile_.height, down_);
      const Value level = levels_.of(sample, c);
      const auto at = [&](Value column, Value row) {
        return load(entries, column * levels_.size() + level, row * in_.colors() + c);
      };
      const auto corner = [&](int index) {
        if (packs) return to_float(at(x.cell, y.cell) >> 8 * index & UINT8_MAX);
        return to_float(at(tile_of(x.cell, index % 2, across_), tile_of(y.cell, index / 2, down_)));
      };
      const auto blend = [](Value a, Value b, Value fraction) { return fma(b - a, fraction, a); };
      const Value above = blend(corner(0), corner(1), x.fraction);
      const Value code = blend(above, blend(corner(2), corner(3), x.fraction), y.fraction);
      return population_.sample_at(unorm(code, levels_.size() - 1));
    });
  }

 private:
  [[nodiscard]] int level_bits() const { return std::countr_zero(static_cast<unsigned>(levels_.size())); }

  static Value tile_of(Value cell, int is_later, int tiles) {
    return ir::clamp(cell + (is_later - 1), 0, tiles - 1);
  }

  /// If either side leaves a rest, OpenCV extends both, even one that has none.
  [[nodiscard]] ir::NodeId padded() const {
    const Extent size = extent_of(in_);
    const Extent whole{floor(size.width / across_) * across_, floor(size.height / down_) * down_};
    if (!differ(size, whole)) return in_.node;
    return in_.graph->map({in_.node}, whole.width + across_, whole.height + down_, [&](const Pixel& source) {
      const Value x = fold(ir::Border::reflect101, ir::pixel_x(), size.width, across_);
      return load(source, x, fold(ir::Border::reflect101, ir::pixel_y(), size.height, down_));
    });
  }

  /// What the cap has taken is shared among all bins, and the rest of that goes to evenly spaced ones.
  [[nodiscard]] Value entry(const Pixel& totals, Value level, Value column, Value row) const {
    const int bins = levels_.size();
    const Value samples = count(totals) > 1 ? load(totals[1], column * 2, row)
                                            : Value(tile_.width * tile_.height, ir::Kind::i32);
    const Value taken = samples - load(totals[0], column * bins + (bins - 1), row);
    const Value rest = taken & (bins - 1);
    const Value extra = min(small_quotient(level, small_quotient(bins, max(rest, 1))) + 1, rest);
    const Value shared = (taken >> level_bits()) * (level + 1) + extra;
    const Value running = load(totals[0], column * bins + level, row) + shared;
    const Value code =
        round_code(to_float(running) * (static_cast<float>(bins - 1) / to_float(samples)), bins - 1);
    return ir::clamp(select(samples > 0, code, level), 0, bins - 1);
  }

  [[nodiscard]] ir::NodeId table_of_tiles() const {
    return in_.graph->map(totals_, levels_.size() * across_, in_.colors() * down_, [&](const Pixel& totals) {
      const Value column = ir::pixel_x() >> level_bits();
      return Pixel{entry(totals, ir::pixel_x() & (levels_.size() - 1), column, ir::pixel_y())};
    });
  }

  /// A cell lies between the centres of four tiles. With their bytes in one word, a pixel needs only one
  /// load.
  [[nodiscard]] ir::NodeId table_of_cells() const {
    return in_.graph->map(
        totals_, levels_.size() * (across_ + 1), in_.colors() * (down_ + 1), [&](const Pixel& totals) {
          const Value cell_row = small_quotient(ir::pixel_y(), in_.colors());
          const Value color = ir::pixel_y() - cell_row * in_.colors();
          Value word = 0;
          for (int index = 0; index < 4; ++index) {
            const Value column = tile_of(ir::pixel_x() >> 8, index % 2, across_);
            const Value row = tile_of(cell_row, index / 2, down_) * in_.colors() + color;
            word = word | entry(totals, ir::pixel_x() & UINT8_MAX, column, row) << 8 * index;
          }
          return Pixel{word};
        });
  }

  const Picture& in_;
  Population population_;
  Levels levels_;
  int across_, down_;
  Extent tile_;
  std::vector<ir::NodeId> totals_;  // The running counts, and the samples of each tile unless all count.
};

}  // namespace

Op clahe_op() {
  return {.name = "clahe",
          .doc =
              "Equalises each colour by the histograms of the tiles around each pixel, with a limit on their "
              "bins. On grey u8 and u16 it is within one code of OpenCV's.",
          .args = {{.name = "clip",
                    .doc = "the most that a bin may hold, in times their mean; 0 is no limit",
                    .fallback = "2"},
                   {.name = "tiles",
                    .type = Parameter::Type::numbers,
                    .doc = "along each side, or [across, down]",
                    .fallback = "8",
                    .domain = Domain::counting}},
          .check =
              [](const Args& args) {
                if ((args.number("clip") < 0).surely_holds())
                  args.where("clip").fail("clip must be 0 or more, not {}", args.number("clip").pin());
                for (const Scalar& tiles : args.broadcast("tiles", 2)) {
                  if ((tiles > max_tiles).holds())
                    args.where("tiles").fail("a side has at most {} tiles", max_tiles);
                }
              },
          .build = [](const Picture& in, const Args& args) { return Clahe(in, args).apply(); }};
}

}  // namespace pf::ops
