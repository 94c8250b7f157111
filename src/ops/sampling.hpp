// Reading a picture at positions that may lie outside it.
#pragma once

#include <vector>

#include "ir/fold.hpp"
#include "ops/args.hpp"
#include "ops/picture.hpp"

namespace pf::ops {

/// The arguments `border` and `fill`.
Parameter border_parameter(std::string_view fallback = "reflect101");
Parameter fill_parameter();
/// A `border` without a default.
Parameter optional_border(std::string_view doc);

/// What lies beyond the edge.
struct Outside {
  ir::Border border = ir::Border::constant;
  std::vector<Scalar> fill{};  ///< For each channel, under a constant border.
};

/// For `Op::check`: refuses a fill that the border would not use.
void check_fill(const Args& args);
/// An argument that names a colour, for each channel of that format. Grey takes its luma.
std::vector<Scalar> color_of(const Args& args, std::string_view name, const Format& format);
/// The argument `fill`, for each channel. A colour given without an alpha is opaque, and no fill is all 0.
std::vector<Scalar> fill_of(const Picture& in, const Args& args);
/// Reads both arguments.
Outside outside_of(const Picture& in, const Args& args);

/// An i32 uniform.
inline Value whole(const Scalar& number) { return {number, ir::Kind::i32}; }

/// The pixel at (x, y) of an image of that size, from the `channels` that a traced function was given.
Pixel pixel_at(const Pixel& channels, Value x, Value y, const Scalar& width, const Scalar& height,
               const Outside& outside, const Scalar& reach);

}  // namespace pf::ops
