// The ops that adjust tone as Pillow does, and color_jitter.
#include <array>
#include <optional>

#include "ops/draws.hpp"
#include "ops/pillow.hpp"

namespace pf::ops {
namespace {

Op posterize_op() {
  return {
      .name = "posterize",
      .doc =
          "Rounds each colour down to one of 2^bits levels. On u8 it keeps the highest bits, as Pillow does.",
      .args = {{.name = "bits", .doc = "a whole number from 0 to 24"}},
      .check =
          [](const Args& args) {
            const Scalar bits = args.number("bits");
            if (((abs(bits - 12) > 12) + (floor(bits) < bits)).surely_holds())
              args.where("bits").fail("bits is a whole number from 0 to 24, not {}", bits.pin());
          },
      .build =
          [](const Picture& in, const Args& args) {
            check_has_white(in, args);
            return posterize(in, args.number("bits"));
          }};
}

Op solarize_op() {
  return {.name = "solarize",
          .doc = "Turns each colour v from the threshold up into 1 - v. On u8 it equals Pillow's.",
          .args = {{.name = "threshold", .doc = "the least value that changes", .fallback = "0.5"}},
          .build = [](const Picture& in, const Args& args) {
            check_has_white(in, args);
            return solarize(in, args.samples("threshold", in, 1).front());
          }};
}

Op sharpness() {
  return {.name = "sharpness",
          .doc =
              "Turns each colour v into s + factor * (v - s), and clamps. s is a smoothed copy: the sum of "
              "the eight "
              "neighbours and 5 v, over 13. The outermost pixels stay. On u8 it equals Pillow's.",
          .args = {{.name = "factor", .doc = "0 smooths, and 1 changes nothing"}},
          .build = [](const Picture& in, const Args& args) {
            check_has_white(in, args);
            return enhance_sharpness(in, args.number("factor"));
          }};
}

/// One of the four adjustments, for an image. They go in the order of their ranks.
struct Jitter {
  Scalar amount, rank;
};

std::optional<Jitter> jitter_of(const Picture& in, const Args& args, std::string_view name) {
  if (!args.has(name)) return std::nullopt;
  Interval range = interval_of(args, name, name == "hue" ? 0 : 1);
  if (name != "hue") range.low = ir::max(range.low, 0);
  const Scalar amount = range.draw(in.graph->host());
  return Jitter{amount, in.graph->host().draw()};
}

/// Brightness and saturation are one formula, so an image's order of them is only a choice of numbers.
class Jitters {
 public:
  Jitters(const Picture& in, const Args& args)
      : brightness_(jitter_of(in, args, "brightness")),
        saturation_(jitter_of(in, args, "saturation")),
        hue_(jitter_of(in, args, "hue")) {}

  /// Applies those whose ranks lie in the interval.
  [[nodiscard]] Picture apply(const Picture& in, const Interval& ranks) const {
    if (!hue_) return blend(in, ranks);
    const Scalar middle = clamp(hue_->rank, ranks.low, ranks.high);
    const Picture before = blend(in, {ranks.low, middle});
    return blend(either(is_among(*hue_, ranks), turn_hsv_hue(before, hue_->amount), before),
                 {middle, ranks.high});
  }

 private:
  static Scalar is_among(const Jitter& jitter, const Interval& ranks) {
    return (jitter.rank < ranks.high) - (jitter.rank < ranks.low);
  }

  [[nodiscard]] Picture blend(const Picture& in, const Interval& ranks) const {
    const auto factor = [&](const Jitter& jitter) {
      return select(is_among(jitter, ranks), jitter.amount, 1);
    };
    if (!saturation_) return brightness_ ? enhance(in, {}, factor(*brightness_)) : in;
    if (!brightness_) return enhance(in, {.has_gray = 1}, factor(*saturation_));
    Picture out = in;
    const Scalar saturates_first = saturation_->rank < brightness_->rank;
    for (const Scalar& saturates : {saturates_first, 1 - saturates_first})
      out = enhance(out, {.has_gray = saturates},
                    select(saturates, factor(*saturation_), factor(*brightness_)));
    return out;
  }

  std::optional<Jitter> brightness_, saturation_, hue_;
};

Op color_jitter() {
  const auto factors = [](std::string_view name) {
    return Parameter{.name = name,
                     .type = Parameter::Type::numbers,
                     .doc = "the factor's range: [low, high], or how far from 1",
                     .optional = true};
  };
  return {.name = "color_jitter",
          .doc =
              "Changes brightness, contrast, saturation and hue by random amounts, in a random order. It "
              "clamps after each. "
              "On u8 it equals torchvision's ColorJitter on a Pillow image.",
          .args = {factors("brightness"),
                   factors("contrast"),
                   factors("saturation"),
                   {.name = "hue",
                    .type = Parameter::Type::numbers,
                    .doc = "in turns, from -0.5 to 0.5: [low, high], or how far from 0",
                    .optional = true}},
          .needs_colors = true,
          .check =
              [](const Args& args) {
                for (const std::string_view name : {"brightness", "contrast", "saturation"}) {
                  if (args.has(name)) interval_of(args, name, 1);
                }
                if (const Interval hue = args.has("hue") ? interval_of(args, "hue", 0) : Interval{};
                    (ir::max(-hue.low, hue.high) > 0.5).surely_holds())
                  args.where("hue").fail("hue is in turns, from -0.5 to 0.5");
              },
          .build =
              [](const Picture& in, const Args& args) {
                check_has_white(in, args);
                const Jitters others(in, args);
                const std::optional<Jitter> contrast = jitter_of(in, args, "contrast");
                if (!contrast) return others.apply(in, {0, 1});
                const Picture before = others.apply(in, {0, contrast->rank});
                return others.apply(enhance(before, {mean_gray(before, args)}, contrast->amount),
                                    {contrast->rank, 1});
              }};
}

}  // namespace

std::vector<Op> enhance_ops() { return {posterize_op(), solarize_op(), sharpness(), color_jitter()}; }

}  // namespace pf::ops
