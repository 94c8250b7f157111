// Decodes and encodes samples, and arranges them in memory order.
#include "ops/codec.hpp"

#include <bit>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "ops/words.hpp"
#include "ops/yuv.hpp"

namespace pf::ops {
namespace {

ir::Storage storage_of(const Format& format) {
  const int layers = std::max(format.channel_count, 1);
  return {.sample_bytes = sample_bytes(format),
          .samples = format.layout == Layout::packed ? 1 : samples_per_pixel(format) / layers,
          .planar = format.layout == Layout::planar,
          .layers = layers};
}

/// For a type that does not take words.
Value decode(Value sample, const Format& format, int channel) {
  switch (format.type) {
    case SampleType::u8:
    case SampleType::u16: return format.labels ? sample : unorm(sample, full_scale(format, channel));
    case SampleType::i8:
    case SampleType::i16: {
      const int unused = 32 - bit_depth(format);
      const Value number = (sample << unused) >> unused;
      return format.labels ? number : to_float(number);
    }
    case SampleType::boolean: return min(sample, 1);
    case SampleType::f16: return from_half(sample);
    case SampleType::bf16: return from_bfloat(sample);
    case SampleType::f32: return as_float(sample);
    default: return sample;
  }
}

/// One channel of a picture on its way to another format.
struct Conversion {
  Format from, to;
  int channel;
  bool scale;

  [[nodiscard]] bool keeps_number() const {
    return !scale || !has_full_scale(to) || !(has_full_scale(from) || from.type == SampleType::boolean);
  }

  /// The value in the units that `to` is to receive.
  [[nodiscard]] Value rescale(Value v) const {
    return keeps_number() && holds_codes(from) ? ir::affine({{v, full_scale(from, channel)}}) : v;
  }

  /// For a type that does not take words.
  [[nodiscard]] Value encode(Value v) const {
    if (to.type == SampleType::boolean) return select(equal(v, 0), 0, 1);
    if (holds_codes(from) && to.labels && to.type == from.type && bit_depth(to) == bit_depth(from))
      return quantize(v, full_scale(to, channel));  // Which the planner can cancel against a load.
    v = rescale(v);
    switch (to.type) {
      case SampleType::u8:
      case SampleType::u16:
        return keeps_number() ? round_code(v, full_scale(to, channel)) : quantize(v, full_scale(to, channel));
      case SampleType::i8:
      case SampleType::i16: {
        const int limit = 1 << (bit_depth(to) - 1);
        return min(max(round_to_int(v), -limit), limit - 1) & (2 * limit - 1);
      }
      case SampleType::f16: return to_half(v);
      case SampleType::bf16: return to_bfloat(v);
      case SampleType::f32: return float_bits(v);
      default: return round_to_int(v);
    }
  }
};

/// The bits of a sample at full scale, for an x or an alpha that the picture lacks.
Value opaque(const Format& format, int channel) {
  return has_full_scale(format) ? Conversion{Format::rgbf32, format, channel, true}.encode(1.0F) : 0;
}

/// Raw samples in memory order, from one for each channel.
Pixel arrange(const Pixel& samples, const Format& format, Value filler) {
  if (format.layout != Layout::packed) {
    Pixel arranged(storage_of(format).samples, filler);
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

bool changes_alpha(const Format& from, const Format& to) {
  return has_alpha(assuming_alpha(from)) && has_alpha(assuming_alpha(to)) &&
         assuming_alpha(from).alpha != assuming_alpha(to).alpha;
}

/// Grey spreads to three colours and alpha may go. An alpha that is missing is not added here.
Pixel fit_channels(Pixel pixel, Format from, Format to) {
  if (from.channel_count != to.channel_count) {
    fail(Error::Kind::view, "{} does not suit an image of {} channel{}; choose them with swizzle", to.name(),
         from.channels(), from.channels() == 1 ? "" : "s");
  }
  if (from.channel_count != 0) return pixel;
  from = assuming_alpha(from);
  to = assuming_alpha(to);
  if (from.channels() >= 3 && to.channels() < 3) {
    fail(Error::Kind::view, "{} has no room for colour; add gray or swizzle to the pipeline", to.name());
  }
  if (has_channel_a(from) && !has_channel_a(to)) pixel.pop_back();
  if (!has_channel_a(from) && has_channel_a(to) && !has_full_scale(to)) {
    fail(Error::Kind::view, "{} has an alpha that the image lacks, and {} has no value for opaque", to.name(),
         type_name(to));
  }
  if (changes_alpha(from, to)) {
    if (!has_full_scale(from))
      fail(Error::Kind::view, "{} samples cannot change their kind of alpha", type_name(from));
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

Picture load_words(ir::Graph& graph, ir::NodeId raw, const Format& format) {
  const Picture like{&graph, raw, format};
  const std::ptrdiff_t words = storage_of(format).words();
  const auto word = [&](int index) {
    return graph.map(raw, [&](const Pixel& all) {
      Pixel pixel;
      for (int c = 0; c < like.channels(); ++c)
        pixel.push_back(index < words ? all[words * position_of(format, c) + index] : 0);
      return pixel;
    });
  };
  const ir::NodeId low = word(0);
  return from_words(like, low, word(1));
}

/// A node of the raw samples.
ir::NodeId store_words(const Picture& picture, const Format& format) {
  Picture converted = convert(picture, format, true);
  if (!has_words(converted)) converted = in_words(converted, format.type);
  const auto [node, low, high] = converted.words;
  ir::Graph& graph = *picture.graph;
  return graph.map({low, high}, graph[low].width, graph[low].height, [&](const Pixel& both) {
    constexpr int high_word_of_one = 0x3FF00000;
    const auto middle = both.begin() + converted.channels();
    const Pixel lows = arrange({both.begin(), middle}, format, 0);
    const Pixel highs = arrange({middle, both.end()}, format, has_full_scale(format) ? high_word_of_one : 0);
    Pixel words;
    for (int s = 0; s < count(lows); ++s) {
      words.push_back(lows[s]);
      if (format.type != SampleType::u32) words.push_back(highs[s]);
    }
    return words;
  });
}

void store_rows(const Picture& picture, const Format& format, int index) {
  ir::Graph& graph = *picture.graph;
  const ir::NodeId raw = graph.map(picture.rows.channels, [&](Pixel pixel) {
    for (Value& v : pixel) v = Conversion{picture.format, format, 0, true}.encode(v);
    return pixel;
  });
  const int rows = count(graph[raw].channels);
  for (int row = 0; row < rows; ++row) {
    graph.outputs.push_back({.node = raw,
                             .storage = storage_of(format),
                             .index = index,
                             .first_channel = row,
                             .first_row = row,
                             .row_step = rows});
  }
}

/// The picture with the values from which samples of that format are made.
Picture source_for(const Picture& picture, const Format& format) {
  return has_words(picture) && holds_floats(format) ? as_floats(picture) : picture;
}

}  // namespace

Picture load(ir::Graph& graph, int index, const Format& format, const Scalar& width, const Scalar& height,
             Gamut gamut) {
  if (format.is_yuv())
    return yuv::load(graph, index, yuv::settled(format, width, height), width, height, gamut);
  const ir::NodeId raw = graph.input(index, storage_of(format), width, height);
  if (takes_words(format.type)) return load_words(graph, raw, format);
  return map({&graph, raw, format}, [&](const Pixel& arranged) {
    Pixel pixel;
    for (int c = 0; c < format.channels() / graph[raw].layers; ++c)
      pixel.push_back(decode(pick(arranged, format, c), format, c));
    return pixel;
  });
}

void store(const Picture& picture, const Format& format, int index, Gamut gamut) {
  if (format.is_yuv()) {
    store_as_yuv(picture, format, index, gamut);
    return;
  }
  if (picture.rows.node == picture.node && samples_per_pixel(format) == 1 && !takes_words(format.type))
    return store_rows(picture, format, index);
  const auto encode_all = [&](const Pixel& pixel) {
    Pixel samples = fit_channels(pixel, picture.format, format);
    for (int c = 0; c < count(samples); ++c) {
      samples[c] = Conversion{picture.format, format, c, true}.encode(samples[c]);
    }
    if (count(samples) * picture.layers() < format.channels())
      samples.push_back(opaque(format, count(samples)));
    return arrange(samples, format, opaque(format, 0));
  };
  const ir::NodeId raw = takes_words(format.type)
                             ? store_words(picture, format)
                             : picture.graph->map(source_for(picture, format).node, encode_all);
  picture.graph->outputs.push_back({raw, storage_of(format), index});
}

Picture convert(const Picture& in, const Format& format, bool scale) {
  if (has_words(in) && takes_words(format.type) && holds_floats(in.format) == holds_floats(format) &&
      !changes_alpha(in.format, format))
    return rearrange(in.format.type == format.type ? in : in_words(in, format.type), format);

  const auto round_trip = [&](const Pixel& source) {
    Pixel pixel = fit_channels(source, in.format, format);
    for (int c = 0; c < count(pixel); ++c) {
      const Conversion conversion{in.format, format, c, scale};
      // Values are f32 already, and going through their bits would hide them from the planner.
      if (format.type == SampleType::f32 || format.type == SampleType::f64) {
        pixel[c] = to_float(conversion.rescale(pixel[c]));
      } else {
        pixel[c] = takes_words(format.type) ? conversion.rescale(pixel[c])
                                            : decode(conversion.encode(pixel[c]), format, c);
      }
    }
    if (count(pixel) * in.layers() < format.channels()) pixel.emplace_back(1.0F);
    return pixel;
  };
  const Picture out = in.with_node(in.graph->map(source_for(in, format).node, round_trip), format);
  return takes_words(format.type) && !holds_floats(format) ? in_words(out, format.type) : out;
}

Picture as_labels(const Picture& in) {
  if (holds_labels(in.format)) return in;
  Format format = without_yuv(in.format);
  if (format.layout == Layout::packed) format = with_type(format, format.type);
  format.labels = true;
  return convert(in, format, true);
}

Picture rearrange_as_yuv(const Picture& in, const Format& format) {
  if (!has_full_scale(in.format)) return convert(in, format, in.format.type == SampleType::boolean);
  if (in.channels() != format.channels()) return rearrange(in, format);
  return in.with_node(in.node, format);
}

Picture rearrange(const Picture& in, const Format& format) {
  return for_each_word(in, [&](const Picture& part) {
    const auto fit = [&](const Pixel& source) {
      Pixel pixel = fit_channels(source, part.format, format);
      if (count(pixel) * part.layers() < format.channels()) pixel.push_back(part.constant(1));
      return pixel;
    };
    return part.with_node(part.graph->map(part.node, fit), format);
  });
}

}  // namespace pf::ops
