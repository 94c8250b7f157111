// The op that smooths an image and keeps its edges.
#include <cmath>
#include <numbers>

#include "base/arithmetic.hpp"
#include "ir/flow.hpp"
#include "ops/filtering.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

constexpr int max_diameter = 101;
/// A larger disc is summed by a loop over its rows.
constexpr int max_unrolled_radius = 4;

/// The weighted sums of each colour, and then of the weights.
class Sums {
 public:
  Sums(const Picture& in, const Pixel& channels, const Args& args, int radius)
      : in_(in),
        channels_(channels),
        outside_(outside_of(in, args)),
        radius_(radius),
        of_color_(exponent_for(args.number("sigma_color"))),
        of_distance_(exponent_for(args.number("sigma_space"))) {}

  /// Adds the pixel at that offset.
  [[nodiscard]] Pixel with(Pixel sums, Value dx, Value dy) const {
    const Extent image = extent_of(in_);
    const Value x = ir::pixel_x() + dx;
    const Pixel other =
        pixel_at(channels_, x, ir::pixel_y() + dy, image.width, image.height, outside_, radius_);
    Value difference = abs(other[0] - channels_[0]);
    for (int c = 1; c < in_.colors(); ++c) difference = difference + abs(other[c] - channels_[c]);
    const Value squared = dx * dx;
    const Value by_distance = (squared + dy * dy) * of_distance_;
    Value weight = approx_exp2(fma(difference * difference, of_color_, by_distance));
    if (has_straight_alpha(in_)) weight = weight * other.back();
    for (int c = 0; c < in_.colors(); ++c) sums[c] = fma(other[c], weight, sums[c]);
    sums.back() = sums.back() + weight;
    return sums;
  }

  [[nodiscard]] Pixel unrolled() const {
    Pixel sums(in_.colors() + 1, 0.0F);
    for (int dy = -radius_; dy <= radius_; ++dy) {
      for (int dx = -radius_; dx <= radius_; ++dx) {
        if (dx * dx + dy * dy <= radius_ * radius_) sums = with(sums, dx, dy);
      }
    }
    return sums;
  }

  [[nodiscard]] Pixel looped() const {
    std::vector<ir::Variable> cells;
    for (int c = 0; c <= in_.colors(); ++c) cells.emplace_back(0.0F);
    const auto read = [&] {
      Pixel sums;
      for (const ir::Variable& cell : cells) sums.push_back(cell.get());
      return sums;
    };
    ir::loop(2 * radius_ + 1, [&](const ir::Block& rows) {
      const Value dy = rows.round() - radius_;
      const Value room = radius_ * radius_ - dy * dy;
      for (int dx = -radius_; dx <= radius_; ++dx) {
        ir::branch(Value(dx * dx) <= room, [&](const ir::Block&) {
          const Pixel sums = with(read(), dx, dy);
          for (int c = 0; c < count(sums); ++c) cells[c].set(sums[c]);
        });
      }
    });
    return read();
  }

 private:
  /// What the square of a distance is multiplied by, for a power of two.
  static Value exponent_for(const Scalar& sigma) {
    return ir::max(-std::numbers::log2e / (2 * sigma * sigma), -1e30);
  }

  const Picture& in_;
  const Pixel& channels_;
  Outside outside_;
  int radius_;
  Value of_color_, of_distance_;
};

Op bilateral() {
  return {
      .name = "bilateral",
      .doc =
          "Smooths, but keeps edges. Each pixel within diameter / 2, rounded down and at least 1, weighs "
          "exp(-d^2 / (2 sigma_color^2) - r^2 / (2 sigma_space^2)), where r is its distance and d is the sum "
          "of the absolute differences of its colours, as in OpenCV's bilateralFilter. Colour is weighed by "
          "alpha, which passes through.",
      .args =
          {{.name = "diameter", .doc = "in pixels, up to 101", .fallback = "5", .domain = Domain::counting},
           {.name = "sigma_color",
            .doc = "a fraction of full scale: OpenCV's 50 is 50/255",
            .fallback = "0.2",
            .domain = Domain::positive},
           {.name = "sigma_space", .doc = "in pixels", .fallback = "3", .domain = Domain::positive},
           border_parameter(),
           fill_parameter()},
      .check =
          [](const Args& args) {
            neighbourhood_of(args, "diameter", max_diameter);
            check_fill(args);
          },
      .build =
          [](const Picture& in, const Args& args) {
            args.check_sample("sigma_color", args.number("sigma_color"), in);
            const int radius = std::max(neighbourhood_of(args, "diameter", max_diameter).width / 2, 1);
            return map(in, [&](Pixel pixel) {
              const Pixel channels = pixel;
              const Sums disc(in, channels, args, radius);
              const Pixel mean =
                  unpremultiply(radius <= max_unrolled_radius ? disc.unrolled() : disc.looped());
              std::copy_n(mean.begin(), in.colors(), pixel.begin());
              return pixel;
            });
          }};
}

}  // namespace

std::vector<Op> bilateral_ops() { return {bilateral()}; }

}  // namespace pf::ops
