// Ops that adjust tone and colour, or change what samples mean.
#include <array>
#include <numbers>

#include "base/formats.hpp"
#include "ops/levels.hpp"
#include "ops/op.hpp"
#include "ops/pillow.hpp"
#include "ops/transfer_curves.hpp"
#include "ops/words.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;
using Row = std::array<Scalar, 3>;

/// BT.601, as in `gray`.
constexpr std::array<double, 3> luma = luma_weights[0];

/// Multiplies R, G and B by the matrix whose columns are what `linear` makes of the primaries. It is for
/// functions that keep greys, so a grey picture stays as it is.
Picture map_linear(const Picture& in, const std::function<Row(const Row&)>& linear) {
  if (in.channels() < 3) return in;
  const std::array columns{linear({1, 0, 0}), linear({0, 1, 0}), linear({0, 0, 1})};
  return map(in, [&](const Pixel& p) {
    Pixel out = p;
    for (int c = 0; c < 3; ++c) {
      out[c] = ir::affine({{p[0], columns[0].at(c)}, {p[1], columns[1].at(c)}, {p[2], columns[2].at(c)}});
    }
    return out;
  });
}

Scalar luma_of(const Row& color) { return luma[0] * color[0] + luma[1] * color[1] + luma[2] * color[2]; }

Op rgb() {
  return {.name = "rgb",
          .doc =
              "Makes R, G and B of any image. Grey is spread over the three, alpha is dropped, and YUV is "
              "stored as RGB.",
          .takes = Takes::anything,
          .needs_colors = true,
          .drops_alpha = [](const Args&) { return true; },
          .build =
              [](const Picture& in, const Args&) {
                const auto colors = [](const Pixel& p) {
                  return p.size() < 3 ? Pixel(3, p[0]) : Pixel{p[0], p[1], p[2]};
                };
                Picture out = for_each_word(in, [&](const Picture& part) { return map(part, colors); });
                out.format = without_yuv(out.format);
                return out;
              }};
}

Op brightness() {
  return {.name = "brightness",
          .doc = "Turns each colour v into factor * v.",
          .args = {{.name = "factor",
                    .type = Type::numbers,
                    .doc = "one value, or one a colour; 1 changes nothing"}},
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar> factor = args.broadcast("factor", in, in.colors());
            return map_color(in, [&](Value v, int c) { return ir::affine({{v, factor[c]}}); });
          }};
}

Op contrast() {
  return {.name = "contrast",
          .doc = "Turns each colour v into pivot + factor * (v - pivot).",
          .args = {{.name = "factor",
                    .type = Type::numbers,
                    .doc = "one value, or one a colour; 1 changes nothing"},
                   {.name = "pivot",
                    .type = Type::numbers,
                    .doc = "the value that stays as it is",
                    .fallback = "0.5"}},
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar> factor = args.broadcast("factor", in, in.colors());
            const std::vector<Scalar> pivot = args.samples("pivot", in, in.colors());
            return map_color(
                in, [&](Value v, int c) { return ir::affine({{v, factor[c]}}, pivot[c] * (1 - factor[c])); });
          }};
}

Op saturation() {
  return {.name = "saturation",
          .doc = "Turns each colour v into Y + factor * (v - Y), where Y is 0.299 R + 0.587 G + 0.114 B.",
          .args = {{.name = "factor", .doc = "0 gives grey, and 1 changes nothing"}},
          .needs_colors = true,
          .build = [](const Picture& in, const Args& args) {
            return map_linear(in, [&](Row color) {
              const Scalar y = luma_of(color);
              for (Scalar& v : color) v = y + args.number("factor") * (v - y);
              return color;
            });
          }};
}

Op hue() {
  return {.name = "hue",
          .doc =
              "Turns hues by an angle, and keeps luma. With Y = 0.299 R + 0.587 G + 0.114 B, Cb = (B - Y) / "
              "1.772 and Cr = (R - Y) / 1.402, Cb becomes Cb cos - Cr sin, and Cr becomes Cb sin + Cr cos. "
              "hue(degrees, hsv) keeps HSV's saturation and value instead, and on u8 is within one code of "
              "torchvision's on a Pillow image.",
          .args = {{.name = "degrees", .doc = "a positive angle takes red towards yellow"},
                   {.name = "model",
                    .type = Type::word,
                    .doc = "whose hue it is",
                    .fallback = "ycbcr",
                    .words = {"ycbcr", "hsv"}}},
          .needs_colors = true,
          .build = [](const Picture& in, const Args& args) {
            if (args.word("model") == "hsv") {
              check_has_white(in, args);
              return turn_hsv_hue(in, args.number("degrees") / 360);
            }
            const Scalar angle = args.number("degrees") * (std::numbers::pi / 180);
            const Scalar cos = Scalar::apply(ir::HostOp::cos, angle);
            const Scalar sin = Scalar::apply(ir::HostOp::sin, angle);
            return map_linear(in, [&](const Row& color) {
              const Scalar y = luma_of(color);
              const Scalar cb = (color[2] - y) / 1.772;
              const Scalar cr = (color[0] - y) / 1.402;
              const Scalar b = y + 1.772 * (cb * cos - cr * sin);
              const Scalar r = y + 1.402 * (cb * sin + cr * cos);
              return Row{r, (y - luma[0] * r - luma[2] * b) / luma[1], b};
            });
          }};
}

Op threshold() {
  return {.name = "threshold",
          .doc =
              "Turns each colour into 1 if it is above the level, and otherwise into 0. threshold(otsu) "
              "finds the level that parts each colour best: among the codes of an 8-bit image, as OpenCV "
              "does, and otherwise among 256 from the least sample to the greatest.",
          .args = {{.name = "level",
                    .type = Type::numbers,
                    .or_word = Parameter::OrWord::listed,
                    .doc = "one value, or one a colour",
                    .fallback = "0.5",
                    .words = {"otsu"}}},
          .build = [](const Picture& in, const Args& args) {
            if (args.is_word("level")) return threshold_by_otsu(in, args);
            const std::vector<Scalar> level = args.samples("level", in, in.colors());
            return map_color(in, [&](Value v, int c) { return select(v > Value(level[c]), 1.0F, 0.0F); });
          }};
}

Picture with_transfer(const Picture& in, Value (*apply)(Value, const PowerCurve&), int transfer) {
  Picture out = map_color(in, [&](Value v, int) { return apply(v, power_curve_of(h273::srgb).value()); });
  if (in.color_space) out.color_space = {in.color_space->primaries, transfer};
  return out;
}

Op srgb_to_linear() {
  return {
      .name = "srgb_to_linear",
      .doc =
          "Decodes sRGB to linear light. Each colour v becomes v / 12.92 up to 0.04045, and "
          "((v + 0.055) / 1.055)^2.4 above.",
      .build = [](const Picture& in, const Args&) { return with_transfer(in, decode_power, h273::linear); }};
}

Op linear_to_srgb() {
  return {
      .name = "linear_to_srgb",
      .doc =
          "Encodes linear light as sRGB. Each colour v becomes 12.92 v up to 0.0031308, and "
          "1.055 v^(1/2.4) - 0.055 above.",
      .build = [](const Picture& in, const Args&) { return with_transfer(in, encode_power, h273::srgb); }};
}

Picture with_alpha(Picture picture, Alpha alpha) {
  picture.format.alpha = alpha;
  return picture;
}

Op premultiply_op() {
  return {.name = "premultiply",
          .doc =
              "Multiplies colour by alpha, and marks the image as premultiplied. An image that is so marked "
              "already, or has no alpha, stays as it is.",
          .build = [](const Picture& in, const Args&) {
            if (!has_alpha(assuming_alpha(in.format)) || in.format.alpha == Alpha::premultiplied) return in;
            return with_alpha(map(in, premultiply), Alpha::premultiplied);
          }};
}

Op unpremultiply_op() {
  return {
      .name = "unpremultiply",
      .doc =
          "Divides colour by alpha, however the image is marked, and marks it as straight. Where alpha is "
          "0, colour becomes 0. An image without alpha stays as it is.",
      .build = [](const Picture& in, const Args&) {
        return has_alpha(assuming_alpha(in.format)) ? with_alpha(map(in, unpremultiply), Alpha::straight)
                                                    : in;
      }};
}

}  // namespace

std::vector<Op> tone_ops() {
  return {rgb(),       brightness(),     contrast(),       saturation(),     hue(),
          threshold(), srgb_to_linear(), linear_to_srgb(), premultiply_op(), unpremultiply_op()};
}

}  // namespace pf::ops
