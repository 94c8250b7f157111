// What the ops share that adjust a picture by its own statistics.
#pragma once

#include <functional>

#include "ops/op.hpp"
#include "ops/population.hpp"

namespace pf::ops {

inline Population finite_samples_of(const Picture& in, const Args& args) {
  return {in, args.where(), Population::Infinities::left_out};
}

/// Applies `function` to each colour, with the channel of a table to load from. NaN stays.
Picture look_up(const Picture& in, ir::NodeId table,
                const std::function<Value(Value sample, int color, Value entries)>& function);

/// For each image, `equalize` or else `autocontrast`.
Picture equalize_or_stretch(const Picture& in, const Scalar& equalizes, const Args& args);

/// 1 above the level that parts each colour best by Otsu's measure, and otherwise 0.
Picture threshold_by_otsu(const Picture& in, const Args& args);

Op clahe_op();

}  // namespace pf::ops
