// The ops that take colours from one space to another, by way of linear light.
#include <bit>
#include <cmath>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "ops/op.hpp"
#include "ops/transfer_curves.hpp"

namespace pf::ops {
namespace {

/// HLG's display raises the luminance of the scene to this power.
constexpr double system_gamma = 1.2;

Parameter space_parameter(std::string_view name, std::string_view doc,
                          std::vector<std::string_view> words = color_space_names()) {
  return {.name = name,
          .type = Parameter::Type::numbers,
          .or_word = Parameter::OrWord::listed,
          .doc = doc,
          .domain = Domain::counting,
          .words = std::move(words)};
}

ColorSpace space_of(const Args& args, std::string_view name) {
  if (args.is_word(name)) return color_space_named(lowercase(args.word(name))).value();
  const std::vector<Scalar>& codes = args.numbers(name);
  if (codes.size() != 2) args.where(name).fail("{} takes a name, or [primaries, transfer]", name);
  const ColorSpace space{codes[0].pin_for_size(), codes[1].pin_for_size()};
  if (!chromaticities_of(space.primaries))
    args.where(name).fail("no primaries with the code {} are known", space.primaries);
  if (!space.is_hdr() && !power_curve_of(space.transfer))
    args.where(name).fail("no transfer function with the code {} is known", space.transfer);
  return space;
}

/// Makes the colours of each pixel from themselves and from a curve, whose argument runs from 0 to 1.
using Curve = std::function<Value(Value)>;
using ColorFunction = std::function<void(Pixel& colors, const Curve& curve)>;

/// A table is both quicker and closer than f32 arithmetic for these curves, whose exponents reach 79.
Picture map_with_curve(const Picture& in, const Scalar& argument,
                       double (*formula)(double x, double argument), const ColorFunction& function) {
  constexpr int steps = 4096;
  const auto build = [formula](std::span<const double> arguments) {
    std::vector<std::uint32_t> samples;
    for (int i = 0; i <= steps; ++i) {
      const double here = formula(1.0 * i / steps, arguments[0]);
      const double rise = i < steps ? formula((i + 1.0) / steps, arguments[0]) - here : 0;
      for (const double v : {here, rise})
        samples.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(v)));
    }
    return samples;
  };
  const ir::NodeId table = in.graph->table({{argument}, build}, std::vector<ir::Channel>(2), steps + 1, 1);
  const auto [width, height] = extent_of(in);
  return in.with_node(in.graph->map({in.node, table}, width, height, [&](const Pixel& all) {
    Pixel pixel(all.begin(), all.begin() + in.colors());
    function(pixel, [&](Value x) {
      const Value position = saturate(x) * float{steps};
      const Value cell = floor(position);
      const Pixel entry = load({all.end() - 2, all.end()}, round_to_int(cell), 0);
      return fma(position - cell, entry[1], entry[0]);
    });
    pixel.insert(pixel.end(), all.begin() + in.colors(), all.end() - 2);
    return pixel;
  }));
}

Value luminance(const Pixel& colors, int primaries) {
  if (colors.size() == 1) return max(colors[0], 0.0F);
  const std::array weights = to_xyz(chromaticities_of(primaries).value())[1];
  return max(ir::affine({{colors[0], weights[0]}, {colors[1], weights[1]}, {colors[2], weights[2]}}), 0.0F);
}

Picture to_light(const Picture& in, const ColorSpace& space) {
  if (space.transfer == h273::pq) {
    const auto formula = [](double signal, double) {
      return pq_to_light(signal) * pq_peak_nits / white_nits;
    };
    return map_with_curve(in, 0, formula, [](Pixel& colors, const Curve& curve) {
      for (Value& v : colors) v = curve(v);
    });
  }
  if (space.transfer == h273::hlg) {
    const auto formula = [](double signal, double) { return hlg_to_light(signal); };
    return map_with_curve(in, 0, formula, [&](Pixel& colors, const Curve& curve) {
      for (Value& v : colors) v = curve(v);
      const Value gain = pow(luminance(colors, space.primaries), float{system_gamma - 1}) *
                         static_cast<float>(usual_peak_nits / white_nits);
      for (Value& v : colors) v = v * gain;
    });
  }
  return map_color(in, [&](Value v, int) { return decode_power(v, power_curve_of(space.transfer).value()); });
}

/// The tables take roots of the light, which spreads their entries out near black.
Picture from_light(const Picture& in, const ColorSpace& space) {
  if (space.transfer == h273::pq) {
    const auto formula = [](double root, double) { return light_to_pq(std::pow(root, 4)); };
    return map_with_curve(in, 0, formula, [](Pixel& colors, const Curve& curve) {
      for (Value& v : colors)
        v = curve(sqrt(sqrt(saturate(v * static_cast<float>(white_nits / pq_peak_nits)))));
    });
  }
  if (space.transfer == h273::hlg) {
    const auto formula = [](double root, double) { return light_to_hlg(root * root); };
    return map_with_curve(in, 0, formula, [&](Pixel& colors, const Curve& curve) {
      for (Value& v : colors) v = max(v, 0.0F) * static_cast<float>(white_nits / usual_peak_nits);
      const Value gain =
          pow(max(luminance(colors, space.primaries), 1e-12F), static_cast<float>(1 - 1 / system_gamma));
      const Value reciprocal = 1.0F / gain;
      for (Value& v : colors) v = curve(sqrt(saturate(v * reciprocal)));
    });
  }
  return map_color(in, [&](Value v, int) { return encode_power(v, power_curve_of(space.transfer).value()); });
}

Picture with_primaries(const Picture& light, int from, int to) {
  const Chromaticities old = chromaticities_of(from).value(), fresh = chromaticities_of(to).value();
  if (old == fresh || light.colors() == 1) return light;
  const Matrix m = between(old, fresh);
  return map(light, [&](const Pixel& p) {
    Pixel out = p;
    for (int c = 0; c < 3; ++c) out[c] = ir::affine({{p[0], m[c][0]}, {p[1], m[c][1]}, {p[2], m[c][2]}});
    return out;
  });
}

/// The light that BT.2390's curve shows for that of a source with such a peak, where white is the most.
double compressed(double light, double peak) {
  const auto signal_of = [](double relative) { return light_to_pq(relative * white_nits / pq_peak_nits); };
  const double top = signal_of(peak), most = signal_of(1) / top, knee = std::max(1.5 * most - 0.5, 0.0);
  const double signal = signal_of(light) / top;
  if (signal <= knee || most >= 1) return light;
  const double t = (signal - knee) / (1 - knee), s = 1 - t;
  const double shown = s * s * ((1 + 2 * t) * knee + t * (1 - knee)) + t * t * (3 - 2 * t) * most;
  return pq_to_light(shown * top) * pq_peak_nits / white_nits;
}

/// All three colours take the gain of the brightest, which keeps their hue.
Picture compress_highlights(const Picture& light, const Scalar& peak_nits) {
  const Scalar peak = clamp(peak_nits, white_nits, pq_peak_nits) / white_nits;
  const auto gain_at = [](double root, double top) {
    const double brightest = std::max(root * root * top, 1e-9);
    return compressed(brightest, top) / brightest;
  };
  return map_with_curve(light, peak, gain_at, [&](Pixel& colors, const Curve& curve) {
    Value brightest = 0.0F;
    for (const Value v : colors) brightest = max(v, brightest);
    const Value share = brightest * Value(1 / peak);
    const Value gain = curve(sqrt(share)) / max(share, 1.0F);
    for (Value& v : colors) v = saturate(v * gain);
  });
}

/// `change` is given linear light in the new primaries.
Picture convert(const Picture& in, const ColorSpace& from, const ColorSpace& to, const Args& args,
                const std::function<Picture(const Picture&)>& change = {}) {
  if (args.has("when"))
    args.where("when").fail("the images of a batch have one colour space, so this takes no when");
  if (!has_full_scale(in.format) || in.colors() % 2 == 0)
    args.where().fail("a colour space needs grey or RGB with a full scale, and this is {}", in.format.name());
  Picture out = in;
  if (from != to || change) {
    const bool is_premultiplied = has_alpha(in.format) && in.format.alpha == Alpha::premultiplied;
    out = with_primaries(to_light(is_premultiplied ? map(in, unpremultiply) : in, from), from.primaries,
                         to.primaries);
    out = from_light(change ? change(out) : out, to);
    // YUV would keep colours that lie outside the new primaries.
    if (holds_codes(in.format)) out = map_color(out, [](Value v, int) { return saturate(v); });
    if (is_premultiplied) out = map(out, premultiply);
  }
  if (out.format.is_yuv() && from.primaries != to.primaries)
    out.format.matrix = to.primaries == h273::bt2020 ? YuvMatrix::bt2020 : YuvMatrix::bt709;
  out.color_space = to;
  return out;
}

Op colorspace() {
  return {.name = "colorspace",
          .doc =
              "Converts colours from one space to another, and tags a file or a video with the new one. "
              "bt709 and "
              "bt2020 have the camera's curve of BT.709; pq and hlg have BT.2020's primaries, and linear has "
              "sRGB's. "
              "Linear light is 1 at white, which in HDR is 203 nits. Colours that the new space lacks are "
              "clipped, "
              "except in floats. With one space for both, it only tags.",
          .args = {space_parameter("from", "the input's, by name or as H.273's [primaries, transfer]"),
                   space_parameter("to", "likewise the result's")},
          .needs_colors = true,
          .check =
              [](const Args& args) {
                space_of(args, "from");
                space_of(args, "to");
              },
          .build =
              [](const Picture& in, const Args& args) {
                return convert(in, space_of(args, "from"), space_of(args, "to"), args);
              }};
}

Picture tone_mapped(const Picture& in, const Args& args) {
  const ColorSpace from = space_of(args, "from"), to = space_of(args, "to");
  if (!from.is_hdr() && from.transfer != h273::linear) return convert(in, from, to, args);
  const Scalar given = args.number("peak");
  const Scalar peak =
      given.is_on_device() ? Scalar(given.pin()) : given;  // Which refuses it: it shapes a table.
  return convert(in, from, to, args, [&](const Picture& light) { return compress_highlights(light, peak); });
}

Op tonemap() {
  Parameter from = space_parameter("from", "as for colorspace",
                                   {"pq", "p3_pq", "hlg", "linear", "p3_linear", "bt2020_linear"});
  from.fallback = source_space_param;
  from.declares = "[9, 16]";
  Parameter to = space_parameter("to", "likewise", {"srgb", "p3", "display_p3", "bt709", "bt2020"});
  to.fallback = "srgb";
  return {
      .name = "tonemap",
      .doc =
          "Takes HDR to SDR, by the curve of ITU-R BT.2390. The peak becomes white, shadows and middle tones "
          "keep "
          "their light, and the brightest of R, G and B sets the gain for all three. The params source_space "
          "and source_peak say pq and 1,000 nits, unless the command line sets them from a file. SDR is only "
          "converted.",
      .args = {from,
               to,
               {.name = "peak",
                .doc = "the source's brightest, in nits",
                .fallback = source_peak_param,
                .declares = "1000",
                .domain = Domain::positive}},
      .needs_colors = true,
      .check =
          [](const Args& args) {
            space_of(args, "from");
            if (space_of(args, "to").is_hdr())
              args.where("to").fail("tonemap makes SDR; colorspace makes HDR");
          },
      .build = tone_mapped};
}

/// From -0.49 to 0.49, and far apart at neighbouring pixels: a step along either axis adds an irrational
/// share of the range, as in Roberts' sequence R2.
Value dither_pattern() {
  constexpr std::int32_t across = -1'052'792'407, down = -1'847'521'883;  // 0.7549 and 0.5698 of 2^32.
  const Value along = ir::pixel_x() * across;
  return to_float((along + ir::pixel_y() * down) >> 16) * (0.49F / 32768);
}

Op dither() {
  return {
      .name = "dither",
      .doc =
          "Makes the result u8, with a fine, fixed pattern that hides the steps in smooth gradients. Each "
          "colour "
          "goes to one of the two nearest codes, so that the mean of an area keeps its value. YUV stays YUV.",
      .keeps_colors = true,
      .build = [](const Picture& in, const Args& args) {
        if (!has_full_scale(in.format))
          args.where().fail("{} has no full scale to spread over u8", type_name(in.format));
        const bool is_limited = in.format.is_yuv() && in.format.range != YuvRange::full;
        Picture out = map_color(
            in, [&](Value v, int) { return fma(dither_pattern(), is_limited ? 1.0F / 219 : 1.0F / 255, v); });
        if (!in.format.is_yuv()) return out.with_node(out.node, with_type(in.format, SampleType::u8));
        out.format.type = SampleType::u8;
        out.format.bits = 0;
        out.format.high_bits = false;
        return out;
      }};
}

}  // namespace

std::vector<Op> color_space_ops() { return {colorspace(), tonemap(), dither()}; }

}  // namespace pf::ops
