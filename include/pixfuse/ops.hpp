// The ops, as pipelines of one stage to join with `|`. `pixfuse ops NAME` gives each one's formula.
#pragma once

#include "pixfuse/argument.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {

inline Pipeline matrix(const Argument& m, const Argument& rows = {}) {
  return Pipeline::op("matrix", {{"m", m}, {"rows", rows}});
}

inline Pipeline invert(const Argument& max = {}) { return Pipeline::op("invert", {{"max", max}}); }
inline Pipeline gamma(const Argument& g) { return Pipeline::op("gamma", {{"g", g}}); }

inline Pipeline gray(const Argument& weights = {}, const Argument& keep_alpha = {}) {
  return Pipeline::op("gray", {{"weights", weights}, {"keep_alpha", keep_alpha}});
}

inline Pipeline clamp(const Argument& min = {}, const Argument& max = {}) {
  return Pipeline::op("clamp", {{"min", min}, {"max", max}});
}

inline Pipeline normalize(const Argument& mean, const Argument& std) {
  return Pipeline::op("normalize", {{"mean", mean}, {"std", std}});
}

inline Pipeline rgb() { return Pipeline::op("rgb"); }
inline Pipeline srgb_to_linear() { return Pipeline::op("srgb_to_linear"); }
inline Pipeline linear_to_srgb() { return Pipeline::op("linear_to_srgb"); }
inline Pipeline premultiply() { return Pipeline::op("premultiply"); }
inline Pipeline unpremultiply() { return Pipeline::op("unpremultiply"); }

inline Pipeline dither() { return Pipeline::op("dither"); }

inline Pipeline colorspace(const Argument& from, const Argument& to) {
  return Pipeline::op("colorspace", {{"from", from}, {"to", to}});
}

inline Pipeline tonemap(const Argument& from = {}, const Argument& to = {}, const Argument& peak = {}) {
  return Pipeline::op("tonemap", {{"from", from}, {"to", to}, {"peak", peak}});
}

inline Pipeline unsharp(const Argument& sigma = {}, const Argument& amount = {},
                        const Argument& threshold = {}) {
  return Pipeline::op("unsharp", {{"sigma", sigma}, {"amount", amount}, {"threshold", threshold}});
}

inline Pipeline hue(const Argument& degrees, const Argument& model = {}) {
  return Pipeline::op("hue", {{"degrees", degrees}, {"model", model}});
}

inline Pipeline posterize(const Argument& bits) { return Pipeline::op("posterize", {{"bits", bits}}); }
inline Pipeline solarize(const Argument& threshold = {}) {
  return Pipeline::op("solarize", {{"threshold", threshold}});
}
inline Pipeline sharpness(const Argument& factor) { return Pipeline::op("sharpness", {{"factor", factor}}); }

inline Pipeline brightness(const Argument& factor) {
  return Pipeline::op("brightness", {{"factor", factor}});
}

inline Pipeline contrast(const Argument& factor, const Argument& pivot = {}) {
  return Pipeline::op("contrast", {{"factor", factor}, {"pivot", pivot}});
}

inline Pipeline saturation(const Argument& factor) {
  return Pipeline::op("saturation", {{"factor", factor}});
}

inline Pipeline threshold(const Argument& level = {}) {
  return Pipeline::op("threshold", {{"level", level}});
}

/// Reads the .cube file at once.
inline Pipeline lut(const Argument& file, const Argument& interpolation = {}) {
  return Pipeline::op("lut", {{"file", file}, {"interpolation", interpolation}});
}

inline Pipeline swizzle(const Argument& channels) {
  return Pipeline::op("swizzle", {{"channels", channels}});
}

inline Pipeline mean() { return Pipeline::op("mean", {}); }
inline Pipeline stddev() { return Pipeline::op("stddev", {}); }
inline Pipeline minimum() { return Pipeline::op("minimum", {}); }
inline Pipeline maximum() { return Pipeline::op("maximum", {}); }
inline Pipeline percentile(const Argument& q) { return Pipeline::op("percentile", {{"q", q}}); }

inline Pipeline histogram(const Argument& bins = {}, const Argument& range = {}) {
  return Pipeline::op("histogram", {{"bins", bins}, {"range", range}});
}

inline Pipeline standardize() { return Pipeline::op("standardize", {}); }
inline Pipeline equalize() { return Pipeline::op("equalize", {}); }

inline Pipeline autocontrast(const Argument& cutoff = {}) {
  return Pipeline::op("autocontrast", {{"cutoff", cutoff}});
}

inline Pipeline clahe(const Argument& clip = {}, const Argument& tiles = {}) {
  return Pipeline::op("clahe", {{"clip", clip}, {"tiles", tiles}});
}

inline Pipeline labels() { return Pipeline::op("labels", {}); }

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

inline Pipeline pyrup(const BorderOptions& options = {}) {
  return Pipeline::op("pyrup", {{"border", options.border}, {"fill", options.fill}});
}

struct GaussianOptions {
  Argument radius{}, border{}, fill{};
};

inline Pipeline gaussian(const Argument& sigma, const GaussianOptions& options = {}) {
  const auto& [radius, border, fill] = options;
  return Pipeline::op("gaussian", {{"sigma", sigma}, {"radius", radius}, {"border", border}, {"fill", fill}});
}

inline Pipeline box(const Argument& size, const BorderOptions& options = {}) {
  return Pipeline::op("box", {{"size", size}, {"border", options.border}, {"fill", options.fill}});
}

struct CorrelateOptions {
  Argument width{}, border{}, fill{};
};

inline Pipeline correlate(const Argument& taps, const CorrelateOptions& options = {}) {
  const auto& [width, border, fill] = options;
  return Pipeline::op("correlate", {{"taps", taps}, {"width", width}, {"border", border}, {"fill", fill}});
}

inline Pipeline sobel(const Argument& gradient = {}, const BorderOptions& options = {}) {
  return Pipeline::op("sobel", {{"gradient", gradient}, {"border", options.border}, {"fill", options.fill}});
}

inline Pipeline sharpen(const Argument& amount = {}, const BorderOptions& options = {}) {
  return Pipeline::op("sharpen", {{"amount", amount}, {"border", options.border}, {"fill", options.fill}});
}

inline Pipeline bilateral(const Argument& diameter = {}, const Argument& sigma_color = {},
                          const Argument& sigma_space = {}, const BorderOptions& options = {}) {
  return Pipeline::op("bilateral", {{"diameter", diameter},
                                    {"sigma_color", sigma_color},
                                    {"sigma_space", sigma_space},
                                    {"border", options.border},
                                    {"fill", options.fill}});
}

inline Pipeline median(const Argument& size = {}, const BorderOptions& options = {}) {
  return Pipeline::op("median", {{"size", size}, {"border", options.border}, {"fill", options.fill}});
}

inline Pipeline erode(const Argument& size = {}, const BorderOptions& options = {}) {
  return Pipeline::op("erode", {{"size", size}, {"border", options.border}, {"fill", options.fill}});
}

inline Pipeline dilate(const Argument& size = {}, const BorderOptions& options = {}) {
  return Pipeline::op("dilate", {{"size", size}, {"border", options.border}, {"fill", options.fill}});
}

inline Pipeline demosaic(const Argument& pattern) { return Pipeline::op("demosaic", {{"pattern", pattern}}); }

inline Pipeline testcard(const Argument& w, const Argument& h) {
  return Pipeline::op("testcard", {{"w", w}, {"h", h}});
}

}  // namespace pf
