// Samples of u32, i64 and f64, as two words each. A picture of those keeps their words beside its values, for
// as long as it is only moved, so that no bit is lost. The planner drops whichever nothing reads.
#pragma once

#include <functional>

#include "ops/picture.hpp"

namespace pf::ops {

inline bool takes_words(SampleType type) {
  return type == SampleType::u32 || type == SampleType::i64 || type == SampleType::f64;
}

/// A picture of u32 or i64 always has.
inline bool has_words(const Picture& picture) {
  return picture.node >= 0 && picture.words.node == picture.node;
}

/// A picture that is otherwise `like` that one. Its values are the nearest that an i32, or for f64 an f32,
/// holds.
Picture from_words(const Picture& like, ir::NodeId low, ir::NodeId high);

/// Applies an op that only moves samples. It sees the low words, and then the high ones, if there are any.
Picture for_each_word(const Picture& in, const std::function<Picture(const Picture&)>& move);

/// The picture's values as samples of `type`, which takes words. Integers are rounded and clamped.
Picture in_words(const Picture& in, SampleType type);

/// For a picture that has words: its values as f32, which go further than those of an i32.
Picture as_floats(const Picture& in);

}  // namespace pf::ops
