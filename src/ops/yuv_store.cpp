// Into YUV: from RGB, or straight from the samples of a like format.
#include <array>
#include <functional>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "ops/sampling.hpp"
#include "ops/yuv.hpp"

namespace pf::ops::yuv {
namespace {

/// One axis of the image as a Map over its chroma samples sees it.
struct Axis {
  Phase phase;
  Scalar size;

  [[nodiscard]] int step() const { return phase == Phase::full ? 1 : 2; }
  [[nodiscard]] Scalar blocks() const { return chroma_size(size, phase); }
  /// Whether a block of pixels that share a chroma sample starts there. It pins the answer.
  [[nodiscard]] bool splits_at(const Scalar& position) const {
    return phase == Phase::full || !(ir::floor(position / 2) < position / 2).holds();
  }

  /// The pixel `offset` (-1 to 1) after a block's first, or the nearest that exists.
  [[nodiscard]] Value pixel(Value block, int offset) const {
    if (phase == Phase::full) return block;
    const Value first = block << 1;
    if (offset == 0) return first;
    if (offset < 0) return max(first - 1, 0);
    return splits_at(size) ? first + 1 : min(first + 1, whole(size - 1));
  }

  [[nodiscard]] int total_weight() const { return phase == Phase::cosited ? 4 : step(); }

  /// The pixels around a chroma sample, weighted 1 1 or 1 2 1.
  [[nodiscard]] Value sum(Value block, const std::function<Value(Value)>& at) const {
    const Value first = at(pixel(block, 0));
    if (phase == Phase::full) return first;
    const Value second = at(pixel(block, 1));
    return phase == Phase::midway ? first + second : fma(first, 2.0F, at(pixel(block, -1)) + second);
  }
};

/// One of the caller's outputs.
struct Target {
  Target(const Picture& picture, const Format& format, int index)
      : graph(picture.graph),
        format(format),
        index(index),
        across{phase_x(format), (*graph)[picture.node].width},
        down{phase_y(format), (*graph)[picture.node].height} {}

  [[nodiscard]] bool is_interleaved() const { return format.layout == Layout::interleaved; }

  [[nodiscard]] ir::NodeId map_blocks(const std::vector<ir::NodeId>& inputs,
                                      const ir::PixelFunction& function) const {
    return graph->map(inputs, across.blocks(), down.blocks(), function, across.step() * down.step());
  }

  /// A block's pixels of `channels`, row by row, each made a sample by `luma`.
  [[nodiscard]] Pixel lumas(const Pixel& channels, const std::function<Value(const Pixel&)>& luma) const {
    Pixel samples;
    for (int row = 0; row < down.step(); ++row) {
      for (int column = 0; column < across.step(); ++column) {
        const Value x = across.pixel(ir::pixel_x(), column);
        samples.push_back(luma(read(channels, x, down.pixel(ir::pixel_y(), row))));
      }
    }
    return samples;
  }

  /// Adds a block's chroma to its lumas, each in its place in memory.
  [[nodiscard]] Pixel arrange(Pixel samples, const Pixel& uv) const {
    const bool u_first = place_of('u', format) < place_of('v', format);
    const Value first = uv[u_first ? 0 : 1];
    const Value second = uv[u_first ? 1 : 0];
    if (!is_interleaved()) {
      samples.insert(samples.end(), {first, second});
      return samples;
    }
    return place_of('y', format) == 0 ? Pixel{samples[0], first, samples[1], second}
                                      : Pixel{first, samples[0], second, samples[1]};
  }

  void put_luma(ir::NodeId node) const { graph->outputs.push_back({node, luma_storage(format), index}); }

  void put_chroma(ir::NodeId node, int first_channel = 0) const {
    graph->outputs.push_back({node, chroma_storage(format), index, chroma_plane(format), first_channel});
  }

  /// Takes what `arrange` makes of whole blocks.
  void put_blocks(ir::NodeId node) const {
    const int luma_rows = is_interleaved() ? 0 : down.step();
    for (int row = 0; row < luma_rows; ++row) {
      graph->outputs.push_back({.node = node,
                                .storage = {.sample_bytes = sample_bytes(format), .samples = across.step()},
                                .index = index,
                                .first_channel = row * across.step(),
                                .first_row = row,
                                .row_step = down.step()});
    }
    put_chroma(node, luma_rows * across.step());
  }

  ir::Graph* graph;
  Format format;
  int index;
  Axis across, down;
};

Value encode(const Pixel& rgb, const std::array<double, 3>& weights, double scale, double bias,
             const Format& format) {
  std::vector<ir::Term> terms;
  for (int c = 0; c < count(weights); ++c) terms.push_back({rgb[c], weights[c] * scale});
  return sample_of(round_code(ir::affine(terms, bias), full_scale(format, 0)), format);
}

Value luma_of(const Pixel& rgb, const Format& format) {
  const Coding coding = coding_of(format);
  return encode(rgb, {coding.red, coding.green, coding.blue}, coding.luma_span, coding.black, format);
}

/// U and V for the block that is being traced.
Pixel chroma_of(const Pixel& rgb, const Target& to) {
  Pixel sums;
  for (const Value& channel : rgb) {
    sums.push_back(to.across.sum(ir::pixel_x(), [&](Value x) {
      return to.down.sum(ir::pixel_y(), [&](Value y) { return read({channel}, x, y).front(); });
    }));
  }
  const Coding c = coding_of(to.format);
  const double scale = c.chroma_span / (2 * to.across.total_weight() * to.down.total_weight());
  return {encode(sums, {-c.red, -c.green, 1 - c.blue}, scale / (1 - c.blue), c.neutral, to.format),
          encode(sums, {1 - c.red, -c.green, -c.blue}, scale / (1 - c.red), c.neutral, to.format)};
}

bool mean_the_same(const Format& a, const Format& b) {
  return phase_x(a) == phase_x(b) && phase_y(a) == phase_y(b) && bit_depth(a) == bit_depth(b) &&
         a.matrix == b.matrix && a.range == b.range;
}

/// Whether pixels that shared a chroma sample still do. The sample then moves with them, as in ffmpeg, even
/// if that puts it on the other side of its block.
bool keeps_blocks(const Move& move, const Target& to) {
  const auto keeps = [](const Axis& axis, const Move::Line& line) {
    return axis.splits_at(line.start + (line.direction < 0));
  };
  return (!move.transposes || to.across.step() == to.down.step()) && keeps(to.across, move.x) &&
         keeps(to.down, move.y);
}

/// The same code, for a like format. Where it lies in the same bits, the spare ones are kept too.
Value realign(Value sample, const Format& from, const Format& to) {
  if (from.high_bits == to.high_bits) return sample;
  return from.high_bits ? code_of(sample, from) : sample_of(min(sample, full_scale(from, 0)), to);
}

}  // namespace

void store(const Picture& rgb, const Format& format, int index, Gamut gamut) {
  const Target to(rgb, format, index);
  // Colours clamp as they would in an RGB format, before they mix with each other or their neighbours.
  const ir::NodeId colors =
      gamut == Gamut::yuv ? rgb.node : map_color(rgb, [](Value v, int) { return saturate(v); }).node;
  const auto luma = [&](const Pixel& pixel) { return luma_of(pixel, format); };
  if (to.is_interleaved() || (to.across.splits_at(to.across.size) && to.down.splits_at(to.down.size))) {
    to.put_blocks(to.map_blocks({colors}, [&](const Pixel& channels) {
      const Pixel lumas = to.lumas(channels, luma);
      return to.arrange(lumas, chroma_of(channels, to));
    }));
    return;
  }
  to.put_luma(to.graph->map(colors, [&](const Pixel& pixel) { return Pixel{luma(pixel)}; }));
  to.put_chroma(to.map_blocks(
      {colors}, [&](const Pixel& channels) { return to.arrange({}, chroma_of(channels, to)); }));
}

bool store_unchanged(const Picture& picture, const Format& format, int index) {
  if (!picture.source || picture.source->node != picture.node) return false;
  const YuvSource& source = *picture.source;
  const Format& from = source.format;
  const Target to(picture, format, index);
  if (!mean_the_same(from, format) || !keeps_blocks(source.move, to)) return false;

  ir::Graph& graph = *picture.graph;
  const bool is_whole = source.move.is_none() && to.across.size.is(graph[source.luma].width) &&
                        to.down.size.is(graph[source.luma].height);
  const auto copy = [&](const Pixel& samples, char letter, int step_x, int step_y) {
    const Value sample = samples[place_of(letter, from)];
    if (is_whole) return realign(sample, from, format);
    Move move = source.move;
    move.x.start = floor(move.x.start / step_x);
    move.y.start = floor(move.y.start / step_y);
    return realign(move.load({sample}).front(), from, format);
  };
  const auto copy_chroma = [&](const Pixel& samples) {
    return Pixel{copy(samples, 'u', to.across.step(), to.down.step()),
                 copy(samples, 'v', to.across.step(), to.down.step())};
  };
  const ir::NodeId luma = graph.map({source.luma}, to.across.size, to.down.size,
                                    [&](const Pixel& samples) { return Pixel{copy(samples, 'y', 1, 1)}; });
  if (to.is_interleaved()) {
    to.put_blocks(to.map_blocks({luma, source.chroma}, [&](const Pixel& channels) {
      const Pixel lumas = to.lumas({channels.front()}, [](const Pixel& y) { return y.front(); });
      return to.arrange(lumas, copy_chroma({channels.begin() + 1, channels.end()}));
    }));
    return true;
  }
  to.put_luma(luma);
  to.put_chroma(graph.map({source.chroma}, to.across.blocks(), to.down.blocks(),
                          [&](const Pixel& samples) { return to.arrange({}, copy_chroma(samples)); }));
  return true;
}

}  // namespace pf::ops::yuv
