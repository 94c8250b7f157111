// Converts between pairs of words and values, in the instructions that back ends have.
#include "ops/words.hpp"

#include "base/arithmetic.hpp"

namespace pf::ops {
namespace {

struct Pair {
  Value low, high;
};

/// The exponent's bias in an f64, less that in an f32.
constexpr int bias_gap = 1023 - 127;

/// To the nearest f32, half to even.
Value narrowed(const Pair& f64) {
  const Value exponent = (f64.high >> 20) & 0x7FF;
  const Value top = f64.high & 0xFFFFF;
  // The leading 31 bits of the significand. The last also stands for all that follow.
  const Value rest = min(f64.low & 0x3FFFFF, 1);
  const Value significand = (top | 0x100000) << 10 | unsigned_shift_right_by(f64.low, 22) | rest;
  const Value shift = min(max(bias_gap + 8 - exponent, 7), 31);
  const Value is_odd = shift_right_by(significand, shift) & 1;
  const Value rounded =
      unsigned_shift_right_by(significand + (shift_left_by(1, shift - 1) - 1) + is_odd, shift);
  Value bits = (max(exponent - (bias_gap + 1), 0) << 23) + rounded;
  bits = select(exponent < bias_gap - 23, 0, bits);
  const Value is_nan = equal(exponent, 0x7FF) & !equal(top | f64.low, 0);
  bits = select(exponent > bias_gap + 254, select(is_nan, 0x7FC00000, 0x7F800000), bits);
  return as_float(bits | (f64.high & INT32_MIN));
}

Pair widened(Value v) {
  const Value is_tiny = abs(v) < 0x1p-126F;
  const Value bits = float_bits(select(is_tiny, v * 0x1p64F, v));
  const Value exponent = (bits >> 23) & 0xFF;
  Value wide = exponent + select(is_tiny, bias_gap - 64, bias_gap);
  wide = select(equal(exponent, 0), 0, select(equal(exponent, 0xFF), 0x7FF, wide));
  return {bits << 29, (bits & INT32_MIN) | wide << 20 | (bits & 0x7FFFFF) >> 3};
}

Value fits_i32(const Pair& i64) { return equal(i64.high, i64.low >> 31); }

Value saturated(const Pair& i64) { return select(fits_i32(i64), i64.low, (i64.high >> 31) ^ INT32_MAX); }

Value float_of(const Pair& i64) {
  const Value low = fma(to_float(unsigned_shift_right_by(i64.low, 16)), 0x1p16F, to_float(i64.low & 0xFFFF));
  return select(fits_i32(i64), to_float(i64.low), fma(to_float(i64.high), 0x1p32F, low));
}

Pair integer_of(Value v) {
  const Value small = round_to_int(v);
  if (v.kind() == ir::Kind::i32) return {small, small >> 31};
  // Past an i32, floats are whole, and each of these steps is exact.
  const Value high = floor(v * 0x1p-32F);
  const Value low = fma(high, -0x1p32F, v);
  const Value wrapped = round_to_int(select(low < 0x1p31F, low, low - 0x1p32F));
  const Value clamped = select(v >= 0x1p63F, -1, select(v < -0x1p63F, 0, wrapped));
  const Value is_large = abs(v) >= 0x1p31F;
  return {select(is_large, clamped, small), select(is_large, round_to_int(high), small >> 31)};
}

Pair unsigned_of(const Pair& i64) {
  return {select(equal(i64.high, 0), i64.low, select(i64.high < 0, 0, -1)), 0};
}

ir::NodeId map_pairs(ir::Graph& graph, const Words& words,
                     const std::function<Value(const Pair&)>& function) {
  return graph.map({words.low, words.high}, graph[words.low].width, graph[words.low].height,
                   [&](const Pixel& both) {
                     Pixel pixel;
                     for (int c = 0, channels = count(both) / 2; c < channels; ++c)
                       pixel.push_back(function({both[c], both[channels + c]}));
                     return pixel;
                   });
}

}  // namespace

Picture from_words(const Picture& like, ir::NodeId low, ir::NodeId high) {
  const Words words{-1, low, high};
  Picture picture = like.with_node(
      map_pairs(*like.graph, words, like.format.type == SampleType::f64 ? narrowed : saturated));
  picture.words = {picture.node, low, high};
  picture.part = Picture::Part::values;
  return picture;
}

Picture for_each_word(const Picture& in, const std::function<Picture(const Picture&)>& move) {
  if (!has_words(in)) return move(in);
  const auto moved = [&](ir::NodeId node, Picture::Part part) {
    Picture words = in.with_node(node);
    words.part = part;
    return move(words);
  };
  const Picture low = moved(in.words.low, Picture::Part::low_words);
  return from_words(low, low.node, moved(in.words.high, Picture::Part::high_words).node);
}

Picture in_words(const Picture& in, SampleType type) {
  const auto converted = [&](const Pair& i64) { return type == SampleType::u32 ? unsigned_of(i64) : i64; };
  const auto half = [&](Value Pair::* word) {
    if (has_words(in) && in.is_integer() && type != SampleType::f64)
      return map_pairs(*in.graph, in.words, [&](const Pair& i64) { return converted(i64).*word; });
    return in.graph->map(in.node, [&](Pixel pixel) {
      for (Value& v : pixel)
        v = (type == SampleType::f64 ? widened(to_float(v)) : converted(integer_of(v))).*word;
      return pixel;
    });
  };
  const ir::NodeId low = half(&Pair::low);
  return from_words(in.with_node(in.node, with_type(in.format, type)), low, half(&Pair::high));
}

Picture as_floats(const Picture& in) {
  return in.is_integer() ? in.with_node(map_pairs(*in.graph, in.words, float_of)) : in;
}

}  // namespace pf::ops
