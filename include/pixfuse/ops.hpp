// The ops, as pipelines of one stage to join with `|`. `pixfuse ops NAME` gives each one's formula.
#pragma once

#include "pixfuse/argument.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {

inline Pipeline matrix(const Argument& m) { return Pipeline::op("matrix", {{"m", m}}); }
inline Pipeline gray(const Argument& weights = {}) { return Pipeline::op("gray", {{"weights", weights}}); }
inline Pipeline invert(const Argument& max = {}) { return Pipeline::op("invert", {{"max", max}}); }
inline Pipeline gamma(const Argument& g) { return Pipeline::op("gamma", {{"g", g}}); }

inline Pipeline clamp(const Argument& min = {}, const Argument& max = {}) {
  return Pipeline::op("clamp", {{"min", min}, {"max", max}});
}

inline Pipeline normalize(const Argument& mean, const Argument& std) {
  return Pipeline::op("normalize", {{"mean", mean}, {"std", std}});
}

inline Pipeline swizzle(const Argument& channels) {
  return Pipeline::op("swizzle", {{"channels", channels}});
}

struct ToOptions {
  Argument scale{}, bits{};
};

/// A type, a layout and an order, as words, of which any may be left out: `to("f16", "planar")`.
inline Pipeline to(const Argument& first, const Argument& second = {}, const Argument& third = {},
                   const ToOptions& options = {}) {
  return Pipeline::op(
      "to", {{"", first}, {"", second}, {"", third}, {"scale", options.scale}, {"bits", options.bits}});
}

struct SeparableOptions {
  Argument x{}, y{}, step{}, border{}, fill{};
};

/// For one axis alone, leave the taps out: `separable({}, {.x = taps})`.
inline Pipeline separable(const Argument& taps, const SeparableOptions& options = {}) {
  const auto& [x, y, step, border, fill] = options;
  return Pipeline::op(
      "separable", {{"taps", taps}, {"x", x}, {"y", y}, {"step", step}, {"border", border}, {"fill", fill}});
}

struct BorderOptions {
  Argument border{}, fill{};
};

inline Pipeline pyrdown(const Argument& taps = {}, const BorderOptions& options = {}) {
  return Pipeline::op("pyrdown", {{"taps", taps}, {"border", options.border}, {"fill", options.fill}});
}

inline Pipeline testcard(const Argument& w, const Argument& h) {
  return Pipeline::op("testcard", {{"w", w}, {"h", h}});
}

}  // namespace pf
