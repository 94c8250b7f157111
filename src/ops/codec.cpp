// Decodes and encodes samples, and arranges them in memory order.
#include "ops/codec.hpp"

#include <bit>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "ops/yuv.hpp"

namespace pf::ops {
namespace {

ir::Storage storage_of(const Format& format) {
  return {.sample_bytes = sample_bytes(format),
          .samples = format.layout == Layout::packed ? 1 : count(format.order.letters()),
          .planar = format.layout == Layout::planar};
}

Value decode(Value sample, const Format& format, int channel) {
  switch (format.type) {
    case SampleType::u8:
    case SampleType::u16: return unorm(sample, full_scale(format, channel));
    case SampleType::f16: return from_half(sample);
    case SampleType::bf16: return from_bfloat(sample);
    case SampleType::f32: return as_float(sample);
    case SampleType::i32: break;
  }
  return sample;
}

/// One channel of a picture on its way to another format.
struct Conversion {
  Format from, to;
  int channel;
  bool scale;

  [[nodiscard]] bool keeps_number() const {
    return !scale || from.type == SampleType::i32 || to.type == SampleType::i32;
  }

  /// The value in the units that `to` is to receive.
  [[nodiscard]] Value rescale(Value v) const {
    return keeps_number() && holds_codes(from) ? ir::affine({{v, full_scale(from, channel)}}) : v;
  }

  [[nodiscard]] Value encode(Value v) const {
    v = rescale(v);
    switch (to.type) {
      case SampleType::u8:
      case SampleType::u16:
        return keeps_number() ? round_code(v, full_scale(to, channel)) : quantize(v, full_scale(to, channel));
      case SampleType::f16: return to_half(v);
      case SampleType::bf16: return to_bfloat(v);
      case SampleType::f32: return float_bits(v);
      case SampleType::i32: break;
    }
    return round_to_int(v);
  }
};

/// The bits of a sample at full scale, for an x or an alpha that the picture lacks.
Value opaque(const Format& format, int channel) {
  if (format.type == SampleType::i32) return 0;
  return Conversion{Format::rgbf32, format, channel, true}.encode(1.0F);
}

/// Raw samples in memory order, from one for each channel.
Pixel arrange(const Pixel& samples, const Format& format) {
  if (format.layout != Layout::packed) {
    Pixel arranged(format.order.letters().size(), opaque(format, 0));
    for (int c = 0; c < count(samples); ++c) arranged[position_of(format, c)] = samples[c];
    return arranged;
  }
  std::uint32_t unused = ~0U;
  for (int c = 0; c < count(samples); ++c) unused &= ~format.masks[position_of(format, c)];
  Value word = std::bit_cast<std::int32_t>(unused);
  for (int c = 0; c < count(samples); ++c) {
    word = word | (samples[c] << std::countr_zero(format.masks[position_of(format, c)]));
  }
  return {word};
}

Value pick(const Pixel& arranged, const Format& format, int channel) {
  const int position = position_of(format, channel);
  if (format.layout != Layout::packed) return arranged[position];
  return (arranged[0] >> std::countr_zero(format.masks[position])) & full_scale(format, channel);
}

/// Grey spreads to three colours and alpha may go. An alpha that is missing is not added here.
Pixel fit_channels(Pixel pixel, Format from, Format to) {
  from = assuming_alpha(from);
  to = assuming_alpha(to);
  if (from.channels() >= 3 && to.channels() < 3) {
    fail(Error::Kind::view, "{} has no room for colour; add gray or swizzle to the pipeline", to.name());
  }
  if (from.channels() % 2 < to.channels() % 2) pixel.pop_back();
  if (from.channels() % 2 > to.channels() % 2 && to.type == SampleType::i32) {
    fail(Error::Kind::view, "{} has an alpha that the image lacks, and i32 has no value for opaque",
         to.name());
  }
  if (has_alpha(from) && has_alpha(to) && from.alpha != to.alpha) {
    if (from.type == SampleType::i32)
      fail(Error::Kind::view, "i32 samples cannot change their kind of alpha");
    pixel = to.alpha == Alpha::premultiplied ? premultiply(pixel) : unpremultiply(pixel);
  }
  if (from.channels() < 3 && to.channels() >= 3) pixel.insert(pixel.begin(), 2, Value(pixel.front()));
  return pixel;
}

void store_as_yuv(const Picture& picture, Format format, int index, Gamut gamut) {
  if (is_of_jpeg(format))
    fail(Error::Kind::view, "{} can only be read; to store such planes, use the tags bt601 full center",
         format.name());
  const ir::Node& node = (*picture.graph)[picture.node];
  format = yuv::settled(inherit_tags(format, picture.format), node.width, node.height);
  if (!yuv::store_unchanged(picture, format, index))
    yuv::store(rearrange_as_yuv(picture, format), format, index, gamut);
}

}  // namespace

Picture load(ir::Graph& graph, int index, const Format& format, const Scalar& width, const Scalar& height,
             Gamut gamut) {
  if (format.is_yuv())
    return yuv::load(graph, index, yuv::settled(format, width, height), width, height, gamut);
  const ir::NodeId raw = graph.input(index, storage_of(format), width, height);
  const auto decode_all = [&](const Pixel& arranged) {
    Pixel pixel;
    for (int c = 0; c < format.channels(); ++c) pixel.push_back(decode(pick(arranged, format, c), format, c));
    return pixel;
  };
  return {&graph, graph.map(raw, decode_all), format};
}

void store(const Picture& picture, const Format& format, int index, Gamut gamut) {
  if (format.is_yuv()) {
    store_as_yuv(picture, format, index, gamut);
    return;
  }
  const auto encode_all = [&](const Pixel& pixel) {
    Pixel samples = fit_channels(pixel, picture.format, format);
    for (int c = 0; c < count(samples); ++c) {
      samples[c] = Conversion{picture.format, format, c, true}.encode(samples[c]);
    }
    if (count(samples) < format.channels()) samples.push_back(opaque(format, count(samples)));
    return arrange(samples, format);
  };
  picture.graph->outputs.push_back({picture.graph->map(picture.node, encode_all), storage_of(format), index});
}

Picture convert(const Picture& in, const Format& format, bool scale) {
  const auto round_trip = [&](const Pixel& source) {
    Pixel pixel = fit_channels(source, in.format, format);
    for (int c = 0; c < count(pixel); ++c) {
      const Conversion conversion{in.format, format, c, scale};
      // Values are f32 already, and going through their bits would hide them from the planner.
      pixel[c] = format.type == SampleType::f32 ? to_float(conversion.rescale(pixel[c]))
                                                : decode(conversion.encode(pixel[c]), format, c);
    }
    if (count(pixel) < format.channels()) pixel.emplace_back(1.0F);
    return pixel;
  };
  return in.with_node(in.graph->map(in.node, round_trip), format);
}

Picture rearrange_as_yuv(const Picture& in, const Format& format) {
  if (in.is_integer()) return convert(in, format, false);
  if (in.channels() != format.channels()) return rearrange(in, format);
  return in.with_node(in.node, format);
}

Picture rearrange(const Picture& in, const Format& format) {
  const auto fit = [&](const Pixel& source) {
    Pixel pixel = fit_channels(source, in.format, format);
    if (count(pixel) < format.channels()) pixel.emplace_back(1.0F);
    return pixel;
  };
  return in.with_node(in.graph->map(in.node, fit), format);
}

}  // namespace pf::ops
