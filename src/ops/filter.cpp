// Ops that weigh a pixel's neighbours, one axis at a time.
#include "base/strings.hpp"
#include "ops/filtering.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

constexpr int max_taps = 65'535;
constexpr int max_radius = max_taps / 2;

std::vector<Scalar> taps_of(const Args& args, std::string_view name) {
  return args.has(name) ? args.numbers(name) : std::vector<Scalar>{};
}

void check_taps(const Args& args, std::string_view name) {
  if (const std::size_t size = taps_of(args, name).size(); size > max_taps) {
    args.where(name).fail("{} taps are too many; the limit is {}", with_commas(size), with_commas(max_taps));
  }
}

void check_filter(const Args& args) {
  check_taps(args, "taps");
  check_fill(args);
}

void check_separable(const Args& args) {
  if (!args.has("taps") && !args.has("x") && !args.has("y"))
    args.where().fail("separable needs taps, x or y");
  if (args.has("taps") && args.has("x") && args.has("y"))
    args.where("taps").fail("x and y leave no axis for taps");
  check_taps(args, "x");
  check_taps(args, "y");
  check_filter(args);
}

Op separable() {
  const auto taps = [](std::string_view name, std::string_view doc) {
    return Parameter{.name = name, .type = Type::numbers, .doc = doc, .optional = true};
  };
  return {.name = "separable",
          .doc =
              "Correlates columns and rows with a list of taps. With n taps, output i is the sum of "
              "taps[k] * in[i * step + k - n / 2], and a side of s pixels becomes ceil(s / step). Taps "
              "with a gain within 5% of 1 average, so they weigh colour by alpha; others pass alpha through.",
          .args = {taps("taps", "for both axes"),
                   taps("x", "along rows, in place of taps"),
                   taps("y", "down columns, in place of taps"),
                   {.name = "step",
                    .type = Type::numbers,
                    .doc = "keeps every step-th sample: one number or [x, y]",
                    .fallback = "1",
                    .domain = Domain::counting},
                   border_parameter(),
                   fill_parameter()},
          .check = check_separable,
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar> step = args.broadcast("step", 2);
            return filter_axes(in, {taps_of(args, args.has("x") ? "x" : "taps"), step[0].pin_for_size()},
                               {taps_of(args, args.has("y") ? "y" : "taps"), step[1].pin_for_size()},
                               outside_of(in, args));
          }};
}

Op pyrdown() {
  return {.name = "pyrdown",
          .doc =
              "Blurs, and halves each side. It is separable(taps, step=2): the even samples are kept, and a "
              "side of s pixels becomes (s + 1) / 2.",
          .args = {{.name = "taps",
                    .type = Type::numbers,
                    .doc = "for both axes",
                    .fallback = "[1, 4, 6, 4, 1] / 16"},
                   border_parameter(),
                   fill_parameter()},
          .changes_size = true,
          .keeps_colors = true,
          .check = check_filter,
          .build = [](const Picture& in, const Args& args) {
            const AxisTaps halve{taps_of(args, "taps"), 2};
            return filter_axes(in, halve, halve, outside_of(in, args));
          }};
}

/// For x and for y.
std::vector<Scalar> gaussian_radii(const Args& args) {
  if (args.has("radius")) return args.broadcast("radius", 2);
  std::vector<Scalar> radii = args.broadcast("sigma", 2);
  for (Scalar& radius : radii) radius = ceil(3 * radius);
  return radii;
}

void check_gaussian(const Args& args) {
  for (const Scalar& sigma : args.broadcast("sigma", 2)) {
    if (sigma.is_on_device() && !args.has("radius"))
      args.where("sigma").fail(
          "this sigma may differ from image to image, so give a radius too: three times the largest");
    if ((sigma < 0).surely_holds()) args.where("sigma").fail("sigma must be 0 or more, not {}", sigma.pin());
  }
  for (const Scalar& radius : gaussian_radii(args)) {
    if ((radius < 0).holds() || (floor(radius) < radius).holds()) {
      args.where("radius").fail("radius must be a whole number, 0 or more, not {}", radius.pin());
    }
    if ((radius > max_radius).holds()) {
      args.where(args.has("radius") ? "radius" : "sigma")
          .fail("a radius of {} is above the limit of {}; give a smaller radius, or shrink the image first",
                radius.pin(), with_commas(max_radius));
    }
  }
  check_fill(args);
}

/// Only the radius is pinned, so one plan serves every sigma that has it.
AxisTaps gaussian_taps(const Scalar& sigma, const Scalar& radius) {
  const int reach = static_cast<int>(radius.pin());
  if (reach == 0) return {};
  std::vector<Scalar> half{1};
  for (int k = 1; k <= reach; ++k) {
    const Scalar z = k / sigma;
    half.push_back(Scalar::apply(ir::HostOp::exp, -0.5 * z * z));
  }
  const Scalar total = 2 * sum(half) - 1;
  for (Scalar& tap : half) tap = tap / total;
  std::vector<Scalar> taps(half.rbegin(), half.rend());
  taps.insert(taps.end(), half.begin() + 1, half.end());
  return {taps};
}

Op gaussian() {
  return {.name = "gaussian",
          .doc =
              "Blurs with a Gaussian. The taps are exp(-k^2 / (2 sigma^2)) for k from -radius to radius, "
              "divided by their sum. Colour is weighed by alpha.",
          .args = {{.name = "sigma",
                    .type = Type::numbers,
                    .doc = "in pixels: one number or [x, y]; 0 leaves an axis as it is"},
                   {.name = "radius",
                    .type = Type::numbers,
                    .doc = "one number or [x, y]; ceil(3 sigma) by default",
                    .optional = true},
                   border_parameter(),
                   fill_parameter()},
          .check = check_gaussian,
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar> sigma = args.broadcast("sigma", 2);
            const std::vector<Scalar> radius = gaussian_radii(args);
            return filter_axes(in, gaussian_taps(sigma[0], radius[0]), gaussian_taps(sigma[1], radius[1]),
                               outside_of(in, args));
          }};
}

Picture unsharp_masked(const Picture& in, const Args& args) {
  const Picture blurred = gaussian().build(in, args);
  const Scalar threshold = args.number("threshold");
  args.check_sample("threshold", threshold, in);
  const auto [width, height] = extent_of(in);
  return in.with_node(in.graph->map({in.node, blurred.node}, width, height, [&](const Pixel& both) {
    Pixel pixel(both.begin(), both.begin() + in.channels());
    for (int c = 0; c < in.colors(); ++c) {
      const Value detail = pixel[c] - both[in.channels() + c];
      const Value sharp = fma(detail, args.number("amount"), pixel[c]);
      pixel[c] = threshold.is(0) ? sharp : select(abs(detail) < Value(threshold), pixel[c], sharp);
    }
    return pixel;
  }));
}

Op unsharp() {
  std::vector<Parameter> parameters = gaussian().args;
  parameters[0].fallback = "1";
  parameters.insert(
      parameters.begin() + 1,
      {{.name = "amount", .doc = "0 changes nothing", .fallback = "1"},
       {.name = "threshold", .doc = "a smaller difference, such as noise, is left alone", .fallback = "0"}});
  return {.name = "unsharp",
          .doc =
              "Sharpens with an unsharp mask. Each colour v becomes v + amount * (v - blurred), where the "
              "blur is "
              "gaussian's. Alpha passes through.",
          .args = parameters,
          .check = check_gaussian,
          .build = unsharp_masked};
}

AxisTaps box_taps(int size) { return {std::vector<Scalar>(size == 1 ? 0 : size, 1.0 / size)}; }

Op box() {
  return {.name = "box",
          .doc =
              "Takes the mean of a rectangle around each pixel. A side of n starts n / 2 pixels before it. "
              "Colour is weighed by alpha.",
          .args = {{.name = "size",
                    .type = Type::numbers,
                    .doc = "in pixels: one number or [x, y]",
                    .domain = Domain::counting},
                   border_parameter(),
                   fill_parameter()},
          .check =
              [](const Args& args) {
                neighbourhood_of(args, "size", max_taps);
                check_fill(args);
              },
          .build =
              [](const Picture& in, const Args& args) {
                const auto [width, height] = neighbourhood_of(args, "size", max_taps);
                return filter_axes(in, box_taps(width), box_taps(height), outside_of(in, args));
              }};
}

}  // namespace

std::vector<Op> filter_ops() { return {separable(), pyrdown(), gaussian(), unsharp(), box()}; }

}  // namespace pf::ops
