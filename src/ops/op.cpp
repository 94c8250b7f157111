// What holds for every op: which pictures it refuses, and what its result keeps of its input.
#include "ops/op.hpp"

#include "ops/words.hpp"

namespace pf::ops {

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
  const auto apply = [&](const Picture& part) { return op.build(part, args); };
  // An op of geometry either moves labels or refuses them.
  const bool sees_words = only_moves || (op.only_moves != nullptr && holds_labels(in.format));
  Picture out = sees_words ? for_each_word(in, apply) : apply(in);
  out.is_only_moved = in.is_only_moved && only_moves;
  return out;
}

}  // namespace pf::ops
