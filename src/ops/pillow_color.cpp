// Pillow blends codes in f32, without an fma, and truncates.
#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"
#include "ir/elementary.hpp"
#include "ops/filtering.hpp"
#include "ops/pillow.hpp"
#include "ops/population.hpp"

namespace pf::ops {
namespace {

constexpr int white = 255;

/// Inside a trace: samples as f32 numbers from 0 to 255.
class Codes {
 public:
  explicit Codes(const Picture& in) : are_whole_(is_of_bytes(in)) {}

  [[nodiscard]] Value of(Value sample) const {
    return are_whole_ ? to_float(quantize(sample, white)) : sample * 255.0F;
  }
  [[nodiscard]] Value truncated(Value number) const { return are_whole_ ? floor(number) : number; }
  [[nodiscard]] Value nearest(Value number) const { return are_whole_ ? floor(number + 0.5F) : number; }
  [[nodiscard]] Value sample(Value code) const {
    return are_whole_ ? unorm(round_code(code, white), white) : saturate(code / 255.0F);
  }

  /// On bytes, each step is exact.
  [[nodiscard]] Value gray(const Pixel& pixel) const {
    if (pixel.size() < 3) return of(pixel[0]);
    const Value red = of(pixel[0]) * (19595 * 0x1p-16F);
    const Value with_green = fma(of(pixel[1]), 38470 * 0x1p-16F, red);
    return nearest(fma(of(pixel[2]), 7471 * 0x1p-16F, with_green));
  }

  [[nodiscard]] Value blend(Value base, Value sample, Value factor) const {
    const Value change = factor * (of(sample) - base);
    return this->sample(truncated(base + change));
  }

 private:
  bool are_whole_;
};

/// The exact product decides, and not its f32.
Value code_below(Value fraction) {
  const Value nearest = ir::round_even(fraction * 255.0F);
  return select(fma(fraction, 255.0F, 0.0F - nearest) < 0.0F, nearest - 1.0F, nearest);
}

/// In sixths of a turn, from -1 to 5. Of the two shares, one is 1, so the sum rounds once, as one of doubles
/// would.
Value hue_of(const Pixel& rgb, Value most, Value range) {
  const Value is_red = equal(rgb[0], most);
  const Value is_green = equal(rgb[1], most);
  const auto share = [&](int first) {
    const Value unless_red = select(is_green, rgb[(first + 1) % 3], rgb[(first + 2) % 3]);
    return (most - select(is_red, rgb[first], unless_red)) / range;
  };
  const Value start = select(is_red, 0.0F, select(is_green, 2.0F, 4.0F));
  const Value gained = share(2);
  const Value lost = share(1);
  const Value falling = start + 1.0F - lost;
  const Value rising = start - 1.0F + gained;
  return select(equal(gained, 1.0F), falling, rising);
}

/// The f32 that is nearest to hue / 6, or for a negative hue to 1 more.
Value turns_of(Value hue) {
  const Value turns = hue / 6.0F;
  const Value lost_by_dividing = fma(turns, -6.0F, hue) * (1 / 6.0F);
  const Value wrapped = turns + 1.0F;
  const Value lost_by_adding = turns - (wrapped - 1.0F);
  return select(hue < 0.0F, wrapped + (lost_by_adding + lost_by_dividing), turns);
}

}  // namespace

void check_has_white(const Picture& in, const Args& args) {
  if (!has_full_scale(in.format))
    args.where().fail("{} has no value for white; scale it to [0, 1] with normalize first",
                      type_name(in.format));
}

Picture in_whole_codes(const Picture& in) {
  if (!is_of_bytes(in)) return in;
  return map(in, [](Pixel pixel) {
    for (Value& v : pixel) v = unorm(quantize(v, white), white);
    return pixel;
  });
}

Pixel premultiply_codes(Pixel codes) {
  for (int c = 0; c + 1 < count(codes); ++c) {
    const Value product = codes[c] * codes.back() + 128;
    codes[c] = ((product >> 8) + product) >> 8;
  }
  return codes;
}

Pixel unpremultiply_codes(Pixel codes) {
  const Value alpha = select(equal(codes.back(), 0), 255, codes.back());
  for (int c = 0; c + 1 < count(codes); ++c) codes[c] = min(round_to_int(floor(codes[c] * 255 / alpha)), 255);
  return codes;
}

Value pillow_gray(const Picture& in, const Pixel& pixel) { return Codes(in).sample(Codes(in).gray(pixel)); }

Scalar mean_gray(const Picture& in, const Args& args) {
  const Picture gray = map(in, [&](const Pixel& pixel) { return Pixel{pillow_gray(in, pixel)}; });
  const Scalar mean = moments({gray, args.where()}, false).front().mean;
  constexpr double slack = 1e-10;  // So that a half, which was divided by 255, still goes up.
  return is_of_bytes(in) ? floor(mean * white + (0.5 + slack)) / white : mean;
}

Picture enhance(const Picture& in, const Base& base, const Scalar& factor) {
  const Codes codes(in);
  return map(in, [&](Pixel pixel) {
    const Value level = base.level * white;
    const Value from = base.has_gray.is(0) ? level : fma(codes.gray(pixel), base.has_gray, level);
    for (int c = 0; c < in.colors(); ++c) pixel[c] = codes.blend(from, pixel[c], factor);
    return pixel;
  });
}

Picture enhance_sharpness(const Picture& in, const Scalar& factor) {
  const Codes codes(in);
  const Extent size = extent_of(in);
  const auto sharpened = [&](const std::vector<Value>& samples) {
    const Value middle = codes.of(samples[4]);
    Value sum = middle * 4.0F;
    for (const Value& sample : samples) sum = sum + codes.of(sample);
    const Value from_start = min(ir::pixel_x(), ir::pixel_y());
    const Value from_right = whole(size.width - 1) - ir::pixel_x();
    const Value from_end = min(from_right, whole(size.height - 1) - ir::pixel_y());
    const Value smooth = codes.nearest(sum * (1 / 13.0F));
    return codes.blend(select(min(from_start, from_end) > 0, smooth, middle), samples[4], factor);
  };
  return stencil(in_whole_codes(in), {3, 3}, {ir::Border::replicate}, in.colors(), sharpened);
}

Picture posterize(const Picture& in, const Scalar& bits) {
  const Scalar levels = power_of_two(clamp(floor(bits), 0, is_of_bytes(in) ? 8 : 24));
  return map_color(in, [&](Value v, int) {
    if (is_of_bytes(in)) return unorm(quantize(v, white) & whole(256 - 256 / levels) & white, white);
    return min(floor(saturate(v) * Value(levels)), levels - 1) * Value(1 / levels);
  });
}

Picture solarize(const Picture& in, const Scalar& threshold) {
  return map_color(in, [&](Value v, int) {
    if (!is_of_bytes(in)) return select(v < Value(threshold), v, 1.0F - v);
    constexpr double slack = 1e-9;  // For a code that was divided by 255.
    const Value code = quantize(v, white);
    const Value inverted = white - code;
    return unorm(select(code < whole(ceil(threshold * white - slack)), code, inverted), white);
  });
}

Picture add_to_dark(const Picture& in, const Scalar& amount) {
  const Codes codes(in);
  return map_color(in, [&](Value v, int) {
    const Value code = codes.of(v);
    const Value raised = code + Value(amount * white);
    return codes.sample(select(code < 128.0F, raised, code));
  });
}

/// Pillow keeps hue and saturation in a byte each. Its turn has 255 steps, but adding to it wraps at 256.
Picture turn_hsv_hue(const Picture& in, const Scalar& turns) {
  if (in.channels() < 3) return in;
  const Codes codes(in);
  const bool are_bytes = is_of_bytes(in);
  const Scalar within_half = turns - round(turns);
  return map(in, [&](Pixel pixel) {
    const Pixel rgb{codes.of(pixel[0]), codes.of(pixel[1]), codes.of(pixel[2])};
    const Value most = max(max(rgb[0], rgb[1]), rgb[2]);
    const Value range = most - min(min(rgb[0], rgb[1]), rgb[2]);
    const Value has_hue = range > 0.0F;
    const Value own_turns = turns_of(hue_of(rgb, most, select(has_hue, range, 1.0F)));
    Value saturation = select(has_hue, range / select(most > 0.0F, most, 1.0F), 0.0F);
    Value hue = own_turns;
    if (are_bytes) {
      const Scalar steps = floor(abs(within_half) * white + 1e-9) * (1 - 2 * (within_half < 0));
      hue = to_float((truncate(code_below(hue)) + whole(steps)) & white);
      saturation = code_below(saturation);
    } else {
      hue = ir::fract(hue + Value(within_half)) * 255.0F;
      saturation = saturation * 255.0F;
    }
    for (int c = 0; c < 3; ++c) {
      // In 255ths of a sixth of a turn, from where the colour starts to fade.
      const Value far = fma(hue, 6.0F, static_cast<float>(white * (5 - 2 * c)));
      const Value place = select(far < 1530.0F, far, far - 1530.0F);
      const Value faded = ir::clamp(min(place, 1020.0F - place), 0.0F, 255.0F);
      pixel[c] = codes.sample(most * (65025.0F - saturation * faded) / 65025.0F);
    }
    return pixel;
  });
}

}  // namespace pf::ops
