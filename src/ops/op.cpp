// What holds for every op: which pictures it refuses, and what its result keeps of its input.
#include "ops/op.hpp"

#include "base/arithmetic.hpp"
#include "ops/words.hpp"

namespace pf::ops {
namespace {

/// An op that has made grey of colours gives it to all three, and the alpha that it has dropped comes back.
ir::NodeId choose(const Scalar& condition, ir::Graph& graph, ir::NodeId with, ir::NodeId without) {
  const int made = count(graph[with].channels);
  return graph.map({with, without}, graph[without].width, graph[without].height, [&](const Pixel& both) {
    const Value holds =
        condition.is_literal() ? ir::boolean(condition.holds()) : Value(-condition, ir::Kind::boolean);
    Pixel pixel(both.begin() + made, both.end());
    const int colors = count(pixel) < 3 ? 1 : 3;
    for (int c = 0; c < colors; ++c) pixel[c] = select(holds, both[made < 3 ? 0 : c], pixel[c]);
    if (made % 2 == 0) pixel.back() = select(holds, both[made - 1], pixel.back());
    return pixel;
  });
}

Picture under_condition(const Op& op, const Picture& in, const Picture& out, const Args& args) {
  const Location& where = args.where("when");
  if (differ(extent_of(in), extent_of(out)))
    where.fail("when needs an op that keeps the size, and here {} does not", op.name);
  const bool keeps_channels = in.format.channels() == out.format.channels();
  const bool fits = in.layers() == out.layers() && out.channels() <= in.channels() &&
                    (out.channels() % 2 == 1 || in.channels() % 2 == 0);
  const bool keeps_alpha =
      out.channels() % 2 == 1 || assuming_alpha(in.format).alpha == assuming_alpha(out.format).alpha;
  if (!fits || !keeps_alpha || in.is_integer() != out.is_integer() ||
      holds_labels(in.format) != holds_labels(out.format)) {
    where.fail("when needs a result that can stand beside the input, but {} makes {} of {}", op.name,
               out.format.name(), in.format.name());
  }
  Picture result = either(args.number("when"), out, in);
  if (!keeps_channels) result.format = in.format;
  return result;
}

}  // namespace

Picture either(const Scalar& condition, const Picture& if_so, const Picture& if_not) {
  ir::Graph& graph = *if_so.graph;
  Picture result = if_so.with_node(choose(condition, graph, if_so.node, if_not.node));
  if (has_words(if_so) && has_words(if_not) && if_so.format.type == if_not.format.type) {
    const ir::NodeId low = choose(condition, graph, if_so.words.low, if_not.words.low);
    result = from_words(result, low, choose(condition, graph, if_so.words.high, if_not.words.high));
  }
  result.trail = either(condition, if_so.trail, if_not.trail);
  return result;
}

void check_takes(const Op& op, const Picture& in, const Location& where) {
  const Format& format = in.format;
  if (op.needs_colors && in.layers() > 1) {
    where.fail("{} needs colours, but the image has {} channels; choose three first, as in swizzle(3, 2, 1)",
               op.name, in.layers());
  }
  if (op.takes == Takes::floats && holds_labels(format)) {
    where.fail("{} would blend labels, or compute with them; if they are numbers, put to(f32) before it",
               op.name);
  }
  if (op.takes == Takes::floats && in.is_integer())
    where.fail("{} is no integer op; put to(f32) before it on {} data", op.name, type_name(format));
  if (op.takes == Takes::numbers && in.is_integer() && takes_words(format.type)) {
    where.fail(
        "{0} samples may be too large for exact arithmetic; put to(i32) before {1}, and to({0}) after it",
        type_name(format), op.name);
  }
}

void check_has_floats(const Picture& image, std::string_view name, const Location& where) {
  if (!image.is_integer() && !holds_labels(image.format)) return;
  where.fail("{} {}; put it through to(f32) first", name,
             holds_labels(image.format) ? "holds labels" : fmt::format("is {}", type_name(image.format)));
}

Picture build(const Op& op, const Picture& in, const Args& args) {
  const bool only_moves = op.only_moves != nullptr && op.only_moves(in, args);
  const int draws = in.graph->host().draws();
  const auto apply = [&](const Picture& part) {
    in.graph->host().rewind(draws);  // Both words of a sample have to move alike.
    return op.build(part, args);
  };
  // An op of geometry either moves labels or refuses them.
  const bool sees_words = only_moves || (op.only_moves != nullptr && holds_labels(in.format));
  Picture out = sees_words ? for_each_word(in, apply) : apply(in);
  if (op.takes_condition() && args.has("when")) out = under_condition(op, in, out, args);
  out.is_only_moved = in.is_only_moved && only_moves;
  if (!out.color_space) out.color_space = in.color_space;
  return out;
}

}  // namespace pf::ops
