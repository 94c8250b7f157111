// RandAugment and TrivialAugment: each image draws one of many changes. The curves share one
// kernel, and the warps another, so a round takes the same few kernels whatever is drawn.
#include <algorithm>
#include <numbers>

#include "base/arithmetic.hpp"
#include "ops/device_numbers.hpp"
#include "ops/draws.hpp"
#include "ops/levels.hpp"
#include "ops/pillow.hpp"

namespace pf::ops {
namespace {

constexpr int max_rounds = 8;

enum class Change : std::uint8_t {
  none,
  shear_x,  ///< By a slope.
  shear_y,
  translate_x,  ///< By pixels of the source.
  translate_y,
  rotate,    ///< By degrees.
  brighten,  ///< These four are by a factor.
  saturate,
  spread,
  sharpen,
  posterize,    ///< To bits.
  solarize,     ///< From a code.
  add_to_dark,  ///< A code.
  stretch,
  equalize,
  invert
};

/// What a library chooses from, evenly, and the amount of each.
using Menu = std::vector<std::pair<Change, Scalar>>;

/// What one image has drawn.
class Chosen {
 public:
  Chosen(ir::HostProgram& host, Menu menu, const Scalar& is_taken)
      : menu_(std::move(menu)), index_(select(is_taken, draw_whole(host, 0, count(menu_)), -1)) {}

  /// 1 or 0.
  [[nodiscard]] Scalar is(std::initializer_list<Change> changes) const {
    return sum_over(changes, [](const Scalar&) { return 1; });
  }
  /// The amount, if it is one of these.
  [[nodiscard]] Scalar amount(std::initializer_list<Change> changes, const Scalar& otherwise) const {
    const Scalar is_one = is(changes);
    return is_one.is_literal() ? otherwise : sum_over(changes, std::identity()) + keep(1 - is_one, otherwise);
  }

 private:
  [[nodiscard]] Scalar sum_over(std::initializer_list<Change> changes, const auto& function) const {
    Scalar total = 0;
    for (int i = 0; i < count(menu_); ++i) {
      if (std::ranges::count(changes, menu_[i].first) != 0)
        total = total + keep(abs(index_ - i) < 1, function(menu_[i].second));
    }
    return total;
  }

  Menu menu_;
  Scalar index_;
};

Affine matrix_of(const Chosen& chosen, const Extent& size) {
  using enum Change;
  const Scalar angle = chosen.amount({rotate}, 0) * (std::numbers::pi / 180);
  const Scalar cos = Scalar::apply(ir::HostOp::cos, angle);
  const Scalar sin = Scalar::apply(ir::HostOp::sin, angle);
  const Scalar x = size.width / 2;
  const Scalar y = size.height / 2;
  return {cos,
          chosen.amount({shear_x}, 0) - sin,
          x - cos * x + sin * y + chosen.amount({translate_x}, 0),
          chosen.amount({shear_y}, 0) + sin,
          cos,
          y - sin * x - cos * y + chosen.amount({translate_y}, 0)};
}

Picture apply(const Picture& in, const Chosen& chosen, Filter usual, const Args& args) {
  using enum Change;
  Picture out = enhance(in, {.has_gray = chosen.is({saturate})}, chosen.amount({brighten, saturate}, 1));
  const Scalar threshold = chosen.amount({solarize, invert}, 512) / 255;
  out = ops::solarize(out, threshold);
  if (is_of_bytes(in)) {
    out = ops::posterize(out, chosen.amount({posterize}, 8));
  } else {
    out = either(chosen.is({posterize}), ops::posterize(in, chosen.amount({posterize}, 8)), out);
  }
  if (!chosen.is({add_to_dark}).is_literal())
    out = ops::add_to_dark(out, chosen.amount({add_to_dark}, 0) / 255);

  out = either(chosen.is({brighten, saturate, solarize, invert, posterize, add_to_dark}), out, in);
  out = either(chosen.is({spread}), enhance(in, {mean_gray(in, args)}, chosen.amount({spread}, 1)), out);
  out = either(chosen.is({stretch, equalize}),
               in_whole_codes(equalize_or_stretch(in, chosen.is({equalize}), args)), out);
  out = either(chosen.is({sharpen}), enhance_sharpness(in, chosen.amount({sharpen}, 1)), out);
  const Affine matrix = matrix_of(chosen, extent_of(in));
  const Picture warped =
      with_filter(in, usual, args, [&](Filter filter) { return pillow_affine(in, matrix, filter, args); });
  return either(chosen.is({shear_x, shear_y, translate_x, translate_y, rotate}), warped, out);
}

Scalar draw_sign(ir::HostProgram& host) { return 1 - 2 * (host.draw() < 0.5); }

/// The greatest amounts of one of torchvision's policies.
struct Limits {
  double shear;
  Extent translation;
  double degrees, factor, lost_bits;
};

/// Its amounts are those of `torch.linspace`, which works in f32 from the nearer end.
Menu torchvision_menu(ir::HostProgram& host, const Limits& most, const Scalar& bin, const Scalar& bins) {
  const auto between = [&](const Scalar& first, const Scalar& last) {
    const Scalar step = rounded_to_f32(rounded_to_f32(last - first) / (bins - 1));
    return rounded_to_f32(
        select(bin < floor(bins / 2), first + step * bin, rounded_to_f32(last) - step * (bins - 1 - bin)));
  };
  const Scalar sign = draw_sign(host);
  const Scalar factor = 1 + sign * between(0, most.factor);
  using enum Change;
  return {{none, 0},
          {shear_x, sign * between(0, most.shear)},
          {shear_y, sign * between(0, most.shear)},
          {translate_x, -sign * floor(between(0, most.translation.width))},
          {translate_y, -sign * floor(between(0, most.translation.height))},
          {rotate, sign * between(0, most.degrees)},
          {brighten, factor},
          {saturate, factor},
          {spread, factor},
          {sharpen, factor},
          {posterize, 8 - round(bin / ((bins - 1) / most.lost_bits))},
          {solarize, 255 * between(1, 0)},
          {stretch, 0},
          {equalize, 0}};
}

Scalar number_or(const Args& args, std::string_view name, double fallback) {
  return args.has(name) ? args.number(name) : fallback;
}

Menu timm_menu(ir::HostProgram& host, const Extent& size, const Args& args) {
  const Scalar deviation = number_or(args, "std", 0);
  const Scalar is_even = deviation > 100;
  const Scalar even = draw_uniform(host, 0, args.number("magnitude"));
  const Scalar magnitude =
      select(is_even, even, draw_normal(host, args.number("magnitude"), keep(1 - is_even, deviation)));
  const Scalar level = clamp(magnitude, 0, number_or(args, "max_magnitude", 10)) / 10;
  const Scalar sign = draw_sign(host);
  const bool increases = args.has("increasing") && args.flag("increasing");
  const Scalar factor = increases ? ir::max(1 + sign * (level * 0.9), 0.1) : level * 1.8 + 0.1;
  const Scalar bits = floor(level * 4);
  const Scalar threshold = ir::min(floor(level * 256), 256);
  using enum Change;
  return {{stretch, 0},
          {equalize, 0},
          {invert, 0},
          {rotate, sign * (level * 30)},
          {posterize, increases ? 4 - bits : bits},
          {solarize, increases ? 256 - threshold : threshold},
          {add_to_dark, ir::min(floor(level * 110), 128)},
          {saturate, factor},
          {spread, factor},
          {brighten, factor},
          {sharpen, factor},
          {shear_x, sign * (level * 0.3)},
          {shear_y, sign * (level * 0.3)},
          {translate_x, sign * (level * 0.45) * size.width},
          {translate_y, sign * (level * 0.45) * size.height}};
}

void check_bins(const Args& args) {
  if ((number_or(args, "bins", 2) < 2).holds()) args.where("bins").fail("bins is at least 2");
}

void check_rand_augment(const Args& args) {
  const bool is_timm = args.word("like") == "timm";
  for (const std::string_view name : {"bins", "std", "max_magnitude", "p", "increasing"}) {
    if (args.has(name) && (name == "bins") == is_timm)
      args.where(name).fail("{} goes with like={}", name, is_timm ? "torchvision" : "timm");
  }
  check_bins(args);
  check_chance(args);
  if ((args.number("count") > max_rounds).holds())
    args.where("count").fail("count is at most {}", max_rounds);
  const Scalar magnitude = args.number("magnitude");
  const Scalar is_no_bin = (floor(magnitude) < magnitude) + (magnitude > number_or(args, "bins", 31) - 1);
  if (((magnitude < 0) + (is_timm ? 0 : is_no_bin)).surely_holds())
    args.where("magnitude")
        .fail("magnitude is {}, not {}", is_timm ? "0 or more" : "a whole number from 0, and under bins",
              magnitude.pin());
}

Picture rand_augmented(const Picture& in, const Args& args) {
  check_has_white(in, args);
  ir::HostProgram& host = in.graph->host();
  const Extent size = extent_of(in);
  Picture out = in;
  for (int round = 0; round < args.number("count").pin(); ++round) {
    if (args.word("like") == "timm") {
      const Scalar is_taken = host.draw() < number_or(args, "p", 0.5);
      out = apply(out, {host, timm_menu(host, size, args), is_taken}, Filter::cubic, args);
    } else {
      const Limits most{0.3, {150.0 / 331 * size.width, 150.0 / 331 * size.height}, 30, 0.9, 4};
      const Scalar bins = number_or(args, "bins", 31);
      const Scalar bin = clamp(floor(args.number("magnitude")), 0, bins - 1);
      out = apply(out, {host, torchvision_menu(host, most, bin, bins), 1}, Filter::nearest, args);
    }
  }
  return out;
}

Parameter uncovered() {
  Parameter fill = fill_parameter();
  fill.doc = "for what a warp uncovers: one value, one a colour or one a channel; all 0 by default";
  return fill;
}

Op rand_augment() {
  return {
      .name = "rand_augment",
      .doc =
          "Makes some random changes of tone or geometry to each image, in turn. On u8 it is within one "
          "code, for each "
          "change, of that library's RandAugment on a Pillow image.",
      .args =
          {{.name = "count", .doc = "how many changes, up to 8", .fallback = "2", .domain = Domain::counting},
           {.name = "magnitude", .doc = "torchvision's bin, or timm's level out of 10", .fallback = "9"},
           {.name = "like",
            .type = Parameter::Type::word,
            .doc = "whose changes and amounts",
            .fallback = "torchvision",
            .words = {"torchvision", "timm"}},
           filter_parameter("of the warps; nearest by default, or for timm cubic; random is linear or cubic"),
           uncovered(),
           {.name = "bins",
            .doc = "torchvision's number of magnitudes; 31 by default",
            .optional = true,
            .domain = Domain::counting},
           {.name = "std",
            .doc = "timm's standard deviation of the magnitude; past 100, it is drawn evenly from 0 up",
            .optional = true},
           {.name = "max_magnitude",
            .doc = "timm's limit on the magnitude; 10 by default",
            .optional = true,
            .domain = Domain::positive},
           {.name = "p", .doc = "timm's chance that a change is made; 0.5 by default", .optional = true},
           {.name = "increasing",
            .type = Parameter::Type::flag,
            .doc = "timm's inc1, under which all changes grow with the magnitude",
            .optional = true}},
      .needs_colors = true,
      .check = check_rand_augment,
      .build = rand_augmented};
}

Op trivial_augment() {
  return {
      .name = "trivial_augment",
      .doc =
          "Makes one random change to each image, of a random magnitude. On u8 it is within one code of "
          "torchvision's "
          "TrivialAugmentWide on a Pillow image.",
      .args =
          {filter_parameter("of the warps; nearest by default; random is linear or cubic"),
           uncovered(),
           {.name = "bins", .doc = "the number of magnitudes", .fallback = "31", .domain = Domain::counting}},
      .needs_colors = true,
      .check = check_bins,
      .build = [](const Picture& in, const Args& args) {
        check_has_white(in, args);
        ir::HostProgram& host = in.graph->host();
        const Scalar bin = draw_whole(host, 0, args.number("bins"));
        const Menu menu = torchvision_menu(host, {0.99, {32, 32}, 135, 0.99, 6}, bin, args.number("bins"));
        return apply(in, {host, menu, 1}, Filter::nearest, args);
      }};
}

}  // namespace

std::vector<Op> policy_ops() { return {rand_augment(), trivial_augment()}; }

}  // namespace pf::ops
