// Ops that pick one sample from each neighbourhood by its rank.
#include <bit>

#include "base/arithmetic.hpp"
#include "ops/filtering.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Samples = std::vector<Value>;

constexpr int max_rectangle_side = 255;
/// A larger rectangle is cheaper as a column and then a row.
constexpr int max_area_at_once = 9;

/// Sorts by Batcher's merge exchange. Tracing then drops every comparison that the middle does not need.
Value middle_of(Samples samples) {
  const int n = count(samples);
  const auto top = static_cast<int>(std::bit_floor(samples.size() - 1));
  const auto exchange = [&](int distance, int bit, int wanted) {
    for (int i = 0; i + distance < n; ++i) {
      if ((i & bit) != wanted) continue;
      const Value lower = min(samples[i], samples[i + distance]);
      samples[i + distance] = max(samples[i], samples[i + distance]);
      samples[i] = lower;
    }
  };
  for (int p = top; p > 0; p /= 2) {
    exchange(p, p, 0);
    for (int q = top; q > p; q /= 2) exchange(q - p, p, p);
  }
  return samples[n / 2];
}

void check_median(const Args& args) {
  if (const double size = args.number("size").pin(); size != 3 && size != 5) {
    args.where("size").fail("median takes a size of 3 or 5, not {}", size);
  }
  check_fill(args);
}

Picture extreme(const Picture& in, const Args& args, Value (*pick)(Value, Value)) {
  const Outside outside = outside_of(in, args);
  const auto pass = [&](const Picture& source, Neighbourhood around) {
    return stencil(source, around, outside, in.channels(), [&](const Samples& samples) {
      Value best = samples[0];
      for (int i = 1; i < count(samples); ++i) best = pick(best, samples[i]);
      return best;
    });
  };
  const auto [width, height] = neighbourhood_of(args, "size", max_rectangle_side);
  if (width * height <= max_area_at_once || width == 1 || height == 1) return pass(in, {width, height});
  return pass(pass(in, {1, height}), {width, 1});
}

std::vector<Parameter> rectangle_parameters() {
  return {{.name = "size",
           .type = Parameter::Type::numbers,
           .doc = "one number or [x, y], up to 255; a side of n starts n / 2 pixels before the pixel",
           .fallback = "3",
           .domain = Domain::counting},
          border_parameter(),
          fill_parameter()};
}

void check_rectangle(const Args& args) {
  neighbourhood_of(args, "size", max_rectangle_side);
  check_fill(args);
}

Op median() {
  return {.name = "median",
          .doc =
              "Takes the median of a square around each pixel. Each channel, alpha too, is ranked alone. "
              "OpenCV's medianBlur is border=replicate.",
          .args = {{.name = "size", .doc = "3 or 5", .fallback = "3"}, border_parameter(), fill_parameter()},
          .takes = Takes::anything,
          .check = check_median,
          .build = [](const Picture& in, const Args& args) {
            const auto size = static_cast<int>(args.number("size").pin());
            return stencil(in, {size, size}, outside_of(in, args), in.channels(), middle_of);
          }};
}

Op erode() {
  return {
      .name = "erode",
      .doc = "Takes the minimum of a rectangle around each pixel. Each channel, alpha too, is ranked alone.",
      .args = rectangle_parameters(),
      .takes = Takes::anything,
      .check = check_rectangle,
      .build = [](const Picture& in, const Args& args) { return extreme(in, args, ir::min); }};
}

Op dilate() {
  return {
      .name = "dilate",
      .doc = "Takes the maximum of a rectangle around each pixel. Each channel, alpha too, is ranked alone.",
      .args = rectangle_parameters(),
      .takes = Takes::anything,
      .check = check_rectangle,
      .build = [](const Picture& in, const Args& args) { return extreme(in, args, ir::max); }};
}

}  // namespace

std::vector<Op> rank_ops() { return {median(), erode(), dilate()}; }

}  // namespace pf::ops
