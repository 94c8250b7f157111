// Ops on the colour of each pixel.
#include <array>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

void check_matrix(const Args& args) {
  const std::size_t size = args.numbers("m").size();
  if (size != 9 && size != 12) args.where("m").fail("matrix takes 9 or 12 numbers, not {}", size);
}

Op matrix() {
  return {.name = "matrix",
          .doc = "Multiplies R, G and B by a 3x3 matrix. With four numbers a row, the fourth is added.",
          .args = {{.name = "m",
                    .type = Type::gathered,
                    .doc = "9 or 12 numbers by rows; the first row makes R"}},
          .check = check_matrix,
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar>& m = args.numbers("m");
            if (in.channels() < 3)
              args.where().fail("matrix needs R, G and B; put swizzle(rgb) before it on grey");
            const int columns = count(m) / 3;
            return map(in, [&](const Pixel& p) {
              Pixel out = p;
              for (int c = 0; c < 3; ++c) {
                const auto row = m.begin() + std::ptrdiff_t{c} * columns;
                const auto offset = columns == 4 ? std::optional(row[3]) : std::nullopt;
                if (offset) args.check_sample("m", *offset, in);
                out[c] = ir::affine({{p[0], row[0]}, {p[1], row[1]}, {p[2], row[2]}}, offset);
              }
              return out;
            });
          }};
}

Op gray() {
  return {.name = "gray",
          .alias = "grey",
          .doc =
              "Makes one channel of luma. bt601 is 0.299 R + 0.587 G + 0.114 B; bt709 has "
              "0.2126, 0.7152 and 0.0722; bt2020 has 0.2627, 0.678 and 0.0593. Grey stays as it is.",
          .args = {{.name = "weights",
                    .type = Type::word,
                    .doc = "whose weights to use",
                    .fallback = "bt601",
                    .words = {"bt601", "bt709", "bt2020"}},
                   {.name = "keep_alpha",
                    .type = Type::flag,
                    .doc = "whether an alpha stays, as a second channel",
                    .fallback = "false"}},
          .drops_alpha = [](const Args& args) { return !args.flag("keep_alpha"); },
          .build =
              [](const Picture& in, const Args& args) {
                const auto& w = luma_weights.at(args.choice("weights"));
                const bool keeps_alpha = in.channels() % 2 == 0 && args.flag("keep_alpha");
                return map(in, [&](const Pixel& p) {
                  const Value luma =
                      p.size() < 3 ? p[0] : ir::affine({{p[0], w[0]}, {p[1], w[1]}, {p[2], w[2]}});
                  return keeps_alpha ? Pixel{luma, p.back()} : Pixel{luma};
                });
              }};
}

Op invert() {
  return {.name = "invert",
          .doc = "Turns each colour v into max - v. On i32 the result is exact, and wraps.",
          .args = {{.name = "max",
                    .type = Type::numbers,
                    .doc = "one value, or one a colour; 1 by default, but required on i32",
                    .optional = true}},
          .takes = Takes::anything,
          .build = [](const Picture& in, const Args& args) {
            if (in.is_integer() && !args.has("max")) {
              args.where().fail("i32 has no full scale, so invert needs one, as in invert(max=255)");
            }
            if (!args.has("max")) return map_color(in, [](Value v, int) { return 1.0F - v; });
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
               bound("max", "likewise; 1 by default, but required on i32")},
      .takes = Takes::anything,
      .build = [](const Picture& in, const Args& args) {
        if (in.is_integer() && !args.has("max")) {
          args.where().fail("i32 has no full scale, so clamp needs one, as in clamp(0, 255)");
        }
        if (!args.has("min") && !args.has("max"))
          return map_color(in, [](Value v, int) { return saturate(v); });
        const auto low = args.has("min") ? args.samples("min", in, in.colors()) : std::vector<Scalar>(4, 0);
        const auto high = args.has("max") ? args.samples("max", in, in.colors()) : std::vector<Scalar>(4, 1);
        return map_color(in, [&](Value v, int c) {
          if ((low[c] > high[c]).holds()) {
            args.where("min").fail("min is {}, which is above max, {}", low[c].pin(), high[c].pin());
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
            const std::vector<Scalar> g = args.broadcast("g", in.colors());
            // The exponent has to stay finite in f32, and by 1e30 every result is 0, 1 or infinity.
            return map_color(in, [&](Value v, int c) { return pow(max(v, 0.0F), ir::min(1 / g[c], 1e30)); });
          }};
}

Op normalize() {
  return {.name = "normalize",
          .doc = "Turns each colour v into (v - mean) / std. The result is f32.",
          .args = {{.name = "mean", .type = Type::numbers, .doc = "one value, or one a colour"},
                   {.name = "std", .type = Type::numbers, .doc = "likewise", .domain = Domain::nonzero}},
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar> mean = args.samples("mean", in, in.colors());
            const std::vector<Scalar> std = args.samples("std", in, in.colors());
            Picture out = map_color(
                in, [&](Value v, int c) { return ir::affine({{v, 1 / std[c]}}, -mean[c] / std[c]); });
            out.format = with_type(out.format, SampleType::f32);
            return out;
          }};
}

}  // namespace

std::vector<Op> color_ops() { return {matrix(), gray(), invert(), clamp(), gamma(), normalize()}; }

}  // namespace pf::ops
