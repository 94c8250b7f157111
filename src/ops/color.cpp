// Ops on the colour of each pixel.
#include <array>

#include "base/formats.hpp"
#include "ops/op.hpp"
#include "ops/pillow.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

Op gray() {
  return {.name = "gray",
          .alias = "grey",
          .doc =
              "Makes one channel of luma. bt601 is 0.299 R + 0.587 G + 0.114 B; bt709 has "
              "0.2126, 0.7152 and 0.0722; bt2020 has 0.2627, 0.678 and 0.0593; pillow is bt601 with Pillow's "
              "rounding. Grey stays as it is.",
          .args = {{.name = "weights",
                    .type = Type::word,
                    .doc = "whose weights to use",
                    .fallback = "bt601",
                    .words = {"bt601", "bt709", "bt2020", "pillow"}},
                   {.name = "keep_alpha",
                    .type = Type::flag,
                    .doc = "whether an alpha stays, as a second channel",
                    .fallback = "false"}},
          .needs_colors = true,
          .drops_alpha = [](const Args& args) { return !args.flag("keep_alpha"); },
          .build =
              [](const Picture& in, const Args& args) {
                const bool is_pillows = args.word("weights") == "pillow";
                const auto& w = luma_weights.at(is_pillows ? 0 : args.choice("weights"));
                const bool keeps_alpha = in.channels() % 2 == 0 && args.flag("keep_alpha");
                return map(in, [&](const Pixel& p) {
                  Value luma = p.size() < 3 ? p[0] : ir::affine({{p[0], w[0]}, {p[1], w[1]}, {p[2], w[2]}});
                  if (is_pillows && is_of_bytes(in)) luma = pillow_gray(in, p);
                  return keeps_alpha ? Pixel{luma, p.back()} : Pixel{luma};
                });
              }};
}

void check_has_max(const Picture& in, const Args& args, std::string_view op, std::string_view example) {
  if (args.has("max") || has_full_scale(in.format) || in.format.type == SampleType::boolean) return;
  args.where().fail("{0} {1} no full scale, so {2} needs one, as in {2}({3})", type_name(in.format),
                    in.format.labels ? "labels have" : "has", op, example);
}

Op invert() {
  return {
      .name = "invert",
      .doc = "Turns each colour v into max - v. On i32 the result is exact, and wraps.",
      .args = {{.name = "max",
                .type = Type::numbers,
                .doc = "one value, or one a colour; 1 by default, but required where there is no full scale",
                .optional = true}},
      .takes = Takes::numbers,
      .build = [](const Picture& in, const Args& args) {
        check_has_max(in, args, "invert", "max=255");
        if (!args.has("max")) return map_color(in, [&](Value v, int) { return in.constant(1) - v; });
        const std::vector<Scalar> top = args.samples("max", in, in.colors());
        return map_color(in, [&](Value v, int c) {
          return in.is_integer() ? Value(top[c], ir::Kind::i32) - v : ir::affine({{v, -1}}, top[c]);
        });
      }};
}

Op clamp() {
  const auto bound = [](std::string_view name, std::string_view doc) {
    return Parameter{
        .name = name, .type = Type::numbers, .doc = doc, .optional = true, .domain = Domain::any};
  };
  return {
      .name = "clamp",
      .doc = "Limits each colour to [min, max]. NaN becomes min.",
      .args = {bound("min", "one value, or one a colour; 0 by default"),
               bound("max", "likewise; 1 by default, but required where there is no full scale")},
      .takes = Takes::numbers,
      .build = [](const Picture& in, const Args& args) {
        check_has_max(in, args, "clamp", "0, 255");
        if (!args.has("min") && !args.has("max") && !in.is_integer())
          return map_color(in, [](Value v, int) { return saturate(v); });
        const auto low = args.has("min") ? args.samples("min", in, in.colors()) : std::vector<Scalar>(4, 0);
        const auto high = args.has("max") ? args.samples("max", in, in.colors()) : std::vector<Scalar>(4, 1);
        return map_color(in, [&](Value v, int c) {
          const bool is_known = !low[c].is_on_device() && !high[c].is_on_device();
          for (int layer = 0; is_known && layer < std::max(low[c].layers(), high[c].layers()); ++layer) {
            const auto [least, most] = std::pair(low[c].layer(layer), high[c].layer(layer));
            if ((least > most).holds())
              args.where("min").fail("min is {}, which is above max, {}", least.pin(), most.pin());
          }
          const Value raised = max(v, Value(low[c], v.kind()));
          return min(raised, Value(high[c], v.kind()));
        });
      }};
}

Op gamma() {
  return {.name = "gamma",
          .doc = "Raises each colour to the power 1/g. Negative values and NaN become 0.",
          .args = {{.name = "g",
                    .type = Type::numbers,
                    .doc = "one value, or one a colour",
                    .domain = Domain::positive}},
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar> g = args.broadcast("g", in, in.colors());
            // The exponent has to stay finite in f32, and by 1e30 every result is 0, 1 or infinity.
            return map_color(in, [&](Value v, int c) { return pow(max(v, 0.0F), ir::min(1 / g[c], 1e30)); });
          }};
}

Op normalize() {
  return {.name = "normalize",
          .doc = "Turns each colour v into (v - mean) / std. The result is f32, or f64 from f64.",
          .args = {{.name = "mean", .type = Type::numbers, .doc = "one value, or one a colour"},
                   {.name = "std", .type = Type::numbers, .doc = "likewise", .domain = Domain::nonzero}},
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar> mean = args.samples("mean", in, in.colors());
            const std::vector<Scalar> std = args.samples("std", in, in.colors());
            Picture out = map_color(
                in, [&](Value v, int c) { return ir::affine({{v, 1 / std[c]}}, -mean[c] / std[c]); });
            if (out.format.type != SampleType::f64) out.format = with_type(out.format, SampleType::f32);
            return out;
          }};
}

}  // namespace

std::vector<Op> color_ops() { return {gray(), invert(), clamp(), gamma(), normalize()}; }

}  // namespace pf::ops
