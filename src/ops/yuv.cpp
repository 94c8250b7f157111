// What YUV codes mean, and where they lie.
#include "ops/yuv.hpp"

#include <array>
#include <cmath>

#include "base/formats.hpp"
#include "base/views.hpp"

namespace pf::ops::yuv {
namespace {

int spare_low_bits(const Format& format) {
  return format.high_bits ? 8 * sample_bytes(format) - bit_depth(format) : 0;
}

}  // namespace

Format settled(Format format, const Scalar& width, const Scalar& height) {
  if (format.matrix == YuvMatrix::unspecified) {
    const bool is_hd = max(width > hd_width - 1, height > hd_height - 1).holds();
    format.matrix = is_hd ? YuvMatrix::bt709 : YuvMatrix::bt601;
  }
  return settle_tags({.format = format});
}

Coding coding_of(const Format& format) {
  const auto& weights = luma_weights.at(static_cast<int>(format.matrix) - static_cast<int>(YuvMatrix::bt601));
  const double red = weights.front(), blue = weights.back();
  const double unit = std::ldexp(1, bit_depth(format) - 8);
  const bool full = format.range == YuvRange::full;
  return {.red = red,
          .green = 1 - red - blue,
          .blue = blue,
          .black = full ? 0 : 16 * unit,
          .luma_span = full ? 256 * unit - 1 : 219 * unit,
          .neutral = 128 * unit,
          .chroma_span = full ? 256 * unit - 1 : 224 * unit};
}

Phase phase_x(const Format& format) {
  if (chroma_step_x(format) == 1) return Phase::full;
  return format.siting == ChromaSiting::center ? Phase::midway : Phase::cosited;
}

Phase phase_y(const Format& format) {
  if (chroma_step_y(format) == 1) return Phase::full;
  return format.siting == ChromaSiting::top_left ? Phase::cosited : Phase::midway;
}

Value code_of(Value sample, const Format& format) { return sample >> spare_low_bits(format); }
Value sample_of(Value code, const Format& format) { return code << spare_low_bits(format); }

ir::Storage luma_storage(const Format& format) {
  return {.sample_bytes = sample_bytes(format), .samples = format.layout == Layout::interleaved ? 2 : 1};
}

ir::Storage chroma_storage(const Format& format) {
  return {.sample_bytes = sample_bytes(format),
          .samples = format.layout == Layout::interleaved ? 4 : 2,
          .planar = format.layout == Layout::planar};
}

int place_of(char letter, const Format& format) {
  const auto place = static_cast<int>(format.order.letters().find(letter));
  return letter == 'y' ? place : place - chroma_plane(format);
}

Pixel read(const Pixel& channels, Value x, Value y) {
  return x.op() == ir::Op::x && y.op() == ir::Op::y ? channels : ir::load(channels, x, y);
}

}  // namespace pf::ops::yuv
