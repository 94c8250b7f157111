// Runs a nearest or linear warp from bytes to bytes of the same layout. The program's own code finds the
// positions, however it does that, and warp_loops.cpp does the rest.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <optional>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/float_mode.hpp"
#include "cpu/executables.hpp"
#include "cpu/pattern.hpp"
#include "cpu/warp_loops.hpp"

namespace pf::cpu {
namespace {

using device::Job;
using ir::Op;

/// How far below its own row the loops prefetch.
constexpr float warp_rows_ahead = 8;

/// The programs of warps differ in these ways.
struct WarpKind {
  WarpFilter filter;
  ir::Border border;
  bool has_origin;
};

/// The slots of a warp's numbers. Each of x has that of y after it, and there is a fill for each sample.
constexpr int origin_slot = 0, last_slot = 2, period_slot = 4, reciprocal_slot = 6, fill_slot = 8;

bool repeats(ir::Border border) { return border != ir::Border::constant && border != ir::Border::replicate; }

/// The program that ops/warp_sampling.cpp traces, as the plan leaves it. Its two holes are the positions.
class WarpPattern {
 public:
  using Node = Pattern::Node;

  WarpPattern(WarpKind kind, int samples) : kind_(kind), x_(axis(0)), y_(axis(1)) {
    for (int s = 0; s < samples; ++s) outputs_.push_back(output(s));
  }

  [[nodiscard]] std::optional<Match> match(const ir::Program& program) const {
    return p_.match(outputs_, program);
  }

 private:
  struct Axis {
    Node fraction;
    std::array<Node, 2> wanted, folded;
  };

  Axis axis(int number) {
    const Node bounded = p_(
        Op::min, {p_(Op::max, {p_.any(), p_.constant(-farthest_position)}), p_.constant(farthest_position)});
    const Node before = p_(Op::floor, {bounded});
    Node index = p_(Op::round_to_int, {before});
    if (kind_.has_origin) index = p_(Op::add, {index, p_.number(origin_slot + number)});
    Axis axis{p_(Op::sub, {bounded, before}), {index, p_(Op::add, {index, p_.constant(1)})}, {}};
    if (kind_.filter == WarpFilter::nearest)
      axis.wanted[0] =
          p_(Op::select, {p_(Op::less, {axis.fraction, p_.constant(0.5F)}), index, axis.wanted[1]});
    for (int i = 0; i < 2; ++i) axis.folded[i] = fold(axis.wanted[i], number);
    return axis;
  }

  Node modulo(Node index, int axis) {
    const auto period = [&] { return p_.number(period_slot + axis); };
    const Node quotient =
        p_(Op::floor, {p_(Op::mul, {p_(Op::to_float, {index}), p_.number(reciprocal_slot + axis)})});
    const Node rest = p_(Op::sub, {index, p_(Op::mul, {p_(Op::round_to_int, {quotient}), period()})});
    const Node raised =
        p_(Op::select, {p_(Op::less, {rest, p_.constant(0)}), p_(Op::add, {rest, period()}), rest});
    return p_(Op::select, {p_(Op::less, {raised, period()}), raised, p_(Op::sub, {raised, period()})});
  }

  Node fold(Node index, int axis) {
    using enum ir::Border;
    const auto last = [&] { return p_.number(last_slot + axis); };
    if (repeats(kind_.border)) index = modulo(index, axis);
    if (kind_.border == reflect || kind_.border == reflect101) {
      const int edge = kind_.border == reflect ? 1 : 0;
      const Node back = p_(Op::sub, {last(), p_(Op::sub, {p_(Op::sub, {index, last()}), p_.constant(edge)})});
      const Node mirrored = p_(Op::select, {p_(Op::less, {last(), index}), back, index});
      index = p_(Op::max, {mirrored, p_(Op::sub, {p_.constant(-edge), index})});
    }
    return p_(Op::min, {p_(Op::max, {index, p_.constant(0)}), last()});
  }

  Node load(int row, int column, int sample) {
    return p_(Op::load, {x_.folded[column], y_.folded[row]}, sample);
  }

  Node corner(int row, int column, int sample) {
    Node code = load(row, column, sample);
    if (kind_.filter == WarpFilter::linear_by_alpha && sample < 3)
      code = p_(Op::mul, {code, load(row, column, 3)});
    const Node value = p_(Op::to_float, {code});
    if (kind_.border != ir::Border::constant) return value;
    const Node is_inside = p_(Op::bit_and, {p_(Op::equal, {y_.wanted[row], y_.folded[row]}),
                                            p_(Op::equal, {x_.wanted[column], x_.folded[column]})});
    return p_(Op::select, {is_inside, value, p_.number(fill_slot + sample)});
  }

  Node blend(int sample) {
    const auto across = [&](int row) {
      return p_.lerp(corner(row, 0, sample), corner(row, 1, sample), x_.fraction);
    };
    return p_.lerp(across(0), across(1), y_.fraction);
  }

  Node output(int sample) {
    if (kind_.filter == WarpFilter::nearest)
      return kind_.border == ir::Border::constant ? p_(Op::round_code, {corner(0, 0, sample)}, UINT8_MAX)
                                                  : load(0, 0, sample);
    if (kind_.filter == WarpFilter::linear || sample == 3)
      return p_(Op::round_code, {blend(sample)}, UINT8_MAX);
    const Node alpha = blend(3);
    const Node is_none =
        p_(Op::less, {p_.unorm(p_(Op::abs, {alpha})), p_.constant(std::numeric_limits<float>::min())});
    const Node reciprocal =
        p_(Op::div, {p_.constant(1.0F), p_(Op::select, {is_none, p_.constant(255.0F), alpha})});
    const Node color = p_(Op::select, {is_none, p_.constant(0.0F), p_(Op::mul, {blend(sample), reciprocal})});
    return p_(Op::round_code, {color}, UINT8_MAX);
  }

  WarpKind kind_;
  Pattern p_;
  Axis x_, y_;
  std::vector<Node> outputs_;
};

class Warp final : public Tiled {
 public:
  Warp(const plan::Kernel& kernel, WarpKind kind, Match match)
      : kind_(kind),
        match_(std::move(match)),
        pixel_bytes_(kernel.outputs[0].samples),
        positions_(assemble(ir::without_dead_code({kernel.head.inputs, kernel.head.code, match_.values}),
                            kernel.inputs, {}, kernel.gathered)),
        general_(load_scattered(kernel)) {
    if (!general_) general_ = load_pointwise(kernel);
  }

  void run(const Job& job) const override {
    const std::optional<std::vector<WarpStrip>> planes = planes_of(job);
    if (!planes) return general_->run(job);
    run_workers(tiling_of(job), [&](TileQueue& queue) {
      Interpreter interpreter(positions_, job);
      const FloatRows positions(2, max_warp_strip + block);
      while (const std::optional<Tile> tile = queue.next())
        run_tile(job, *tile, *planes, interpreter, positions);
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    if (!planes_of(job)) return general_->describe(job);
    return {cpu::describe(tiling_of(job)), "for the positions: " + cpu::describe(positions_),
            "samples them from bytes to bytes"};
  }

 private:
  void run_tile(const Job& job, const Tile& tile, std::span<const WarpStrip> planes, Interpreter& interpreter,
                const FloatRows& positions) const {
    const auto width = static_cast<int>(tile.size.width);
    std::array<float, 2> middle{};
    for (Position at = tile.corner; at.y < tile.corner.y + tile.size.height; ++at.y) {
      interpreter.aim(positions_.inputs, job.inputs, at, 1);
      interpreter.aim(positions_.outputs, positions, 0, 0);
      interpreter.run(at, width);
      // The rows below are likely to move on through the source as this one has.
      const auto moved = [&](int axis) {
        const float position = positions[axis][width / 2];
        const float distance = warp_rows_ahead * (position - std::exchange(middle[axis], position));
        return std::abs(distance) < max_warp_strip ? static_cast<std::ptrdiff_t>(distance) : 0;
      };
      const std::ptrdiff_t columns = moved(0);
      const std::ptrdiff_t rows = moved(1);
      for (int p = 0; p < count(planes); ++p) {
        WarpStrip strip = planes[p];
        strip.x.positions = positions[0];
        strip.y.positions = positions[1];
        strip.source = job.gathered[p].row(at.image, 0);
        strip.to = job.outputs[p].row(at.image, at.y) + at.x * pixel_bytes_;
        strip.pixels = width;
        strip.source_ahead = rows * strip.pitch + columns * pixel_bytes_;
        strip.to_ahead = job.outputs[p].pitch;
        loop_(strip);
      }
    }
  }

  /// The pixel whose samples the program would turn into those numbers, if there is one.
  [[nodiscard]] std::optional<std::array<std::byte, 4>> pixel_for(std::span<const std::uint32_t> fill) const {
    std::array<std::byte, 4> pixel{};
    const auto last = std::bit_cast<float>(fill.back());
    for (int s = 0; s < pixel_bytes_; ++s) {
      const auto wanted = std::bit_cast<float>(fill[s]);
      const bool is_weighed = kind_.filter == WarpFilter::linear_by_alpha && s < 3;
      const float code = std::nearbyint(is_weighed ? wanted / std::max(last, 1.0F) : wanted);
      const bool is_same = kind_.filter == WarpFilter::nearest || (is_weighed ? code * last : code) == wanted;
      if (!is_same || !(code >= 0 && code <= UINT8_MAX)) return std::nullopt;
      pixel.at(s) = static_cast<std::byte>(static_cast<int>(code));
    }
    return pixel;
  }

  /// Nothing if a sum of indices could overflow, or if the border would move an index that is inside.
  [[nodiscard]] std::optional<WarpStrip::Axis> axis_of(std::span<const std::uint32_t> numbers,
                                                       int number) const {
    const std::uint32_t origin = numbers[origin_slot + number];
    const std::uint32_t last = numbers[last_slot + number];
    const std::uint32_t period = numbers[period_slot + number];
    const auto reciprocal = std::bit_cast<float>(numbers[reciprocal_slot + number]);
    const bool is_periodic = period > last && reciprocal == static_cast<float>(1.0 / period);
    if (std::max({origin, last, period / 4}) > 1U << 23U || (repeats(kind_.border) && !is_periodic))
      return std::nullopt;
    return WarpStrip::Axis{nullptr, static_cast<int>(origin), static_cast<int>(last),
                           static_cast<int>(period), reciprocal};
  }

  /// What all the strips of each output have in common. Nothing unless the job suits the loops.
  [[nodiscard]] std::optional<std::vector<WarpStrip>> planes_of(const Job& job) const {
    const DefaultFloatMode float_mode;
    const auto numbers = match_.bits(fill_slot + count(job.outputs) * pixel_bytes_, job.uniforms);
    if (!numbers) return std::nullopt;
    const std::optional<WarpStrip::Axis> x = axis_of(*numbers, 0);
    const std::optional<WarpStrip::Axis> y = axis_of(*numbers, 1);
    if (!x || !y) return std::nullopt;
    std::vector<WarpStrip> planes;
    for (std::span fills = std::span(*numbers).subspan(fill_slot);
         const device::Plane& source : job.gathered) {
      const auto fill = pixel_for(fills.first(pixel_bytes_));
      const double bytes =
          (y->last + 1.0) * static_cast<double>(std::abs(source.pitch)) + (x->last + 1.0) * pixel_bytes_;
      if (!fill || bytes > INT32_MAX) return std::nullopt;
      planes.push_back({.x = *x, .y = *y, .pitch = source.pitch, .border = kind_.border, .fill = *fill});
      fills = fills.subspan(pixel_bytes_);
    }
    return planes;
  }

  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const bool blends = kind_.filter != WarpFilter::nearest;
    const double cost = positions_.cost() +
                        count(job.outputs) * (blends ? 45.0 + 15 * pixel_bytes_ : 30.0 + 4 * pixel_bytes_);
    return make_tiling(tile_of(job.box()), job.batch, {max_warp_strip, scattered_tile}, cost, job.threads);
  }

  WarpKind kind_;
  Match match_;
  int pixel_bytes_;
  Code positions_;
  std::unique_ptr<device::Executable> general_;
  WarpLoop loop_ = warp_loop(kind_.filter, pixel_bytes_);
};

}  // namespace

std::unique_ptr<device::Executable> load_warp(const plan::Kernel& kernel) {
  if (!gathers_like_ports_of_bytes(kernel)) return nullptr;
  const int pixel_bytes = kernel.outputs[0].samples;
  if (warp_loop(WarpFilter::nearest, pixel_bytes) == nullptr || !contains(kernel.head, Op::floor))
    return nullptr;
  for (const WarpFilter filter : {WarpFilter::nearest, WarpFilter::linear, WarpFilter::linear_by_alpha}) {
    if (filter == WarpFilter::linear_by_alpha && (pixel_bytes != 4 || count(kernel.outputs) != 1)) break;
    for (int ways = 0; ways < 2 * count(ir::border_names); ++ways) {
      const WarpKind kind{filter, static_cast<ir::Border>(ways / 2), ways % 2 == 0};
      if (std::optional<Match> match = WarpPattern(kind, count(kernel.head.outputs)).match(kernel.head))
        return std::make_unique<Warp>(kernel, kind, *std::move(match));
    }
  }
  return nullptr;
}

}  // namespace pf::cpu
