// The ops that change an image's size or move its pixels. `pixfuse ops NAME` gives each one's formula.
#pragma once

#include "pixfuse/argument.hpp"
#include "pixfuse/ops.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {

struct ResizeOptions {
  Argument width{}, height{}, shorter{}, scale{};
  Argument filter{}, antialias{}, a{}, like{}, fit{}, enlarge{}, round{}, box{};
  Argument max_size{}, multiple_of{}, min_pixels{}, max_pixels{}, patches{};
};

inline Pipeline resize(const Argument& w, const Argument& h, const ResizeOptions& options = {}) {
  const auto& [width, height, shorter, scale, filter, antialias, a, like, fit, enlarge, round, box, max_size,
               multiple_of, min_pixels, max_pixels, patches] = options;
  return Pipeline::op("resize", {{"w", w},
                                 {"h", h},
                                 {"width", width},
                                 {"height", height},
                                 {"shorter", shorter},
                                 {"scale", scale},
                                 {"filter", filter},
                                 {"antialias", antialias},
                                 {"a", a},
                                 {"like", like},
                                 {"fit", fit},
                                 {"enlarge", enlarge},
                                 {"round", round},
                                 {"box", box},
                                 {"max_size", max_size},
                                 {"multiple_of", multiple_of},
                                 {"min_pixels", min_pixels},
                                 {"max_pixels", max_pixels},
                                 {"patches", patches}});
}

/// For a size that follows from the input's: `resize({.shorter = 256})`.
inline Pipeline resize(const ResizeOptions& options) { return resize({}, {}, options); }

struct LetterboxOptions {
  Argument filter{}, antialias{}, a{}, like{}, enlarge{}, fill{};
};

inline Pipeline letterbox(const Argument& w, const Argument& h, const LetterboxOptions& options = {}) {
  const auto& [filter, antialias, a, like, enlarge, fill] = options;
  return Pipeline::op("letterbox", {{"w", w},
                                    {"h", h},
                                    {"filter", filter},
                                    {"antialias", antialias},
                                    {"a", a},
                                    {"like", like},
                                    {"enlarge", enlarge},
                                    {"fill", fill}});
}

/// The box of an output that holds the source. Measured from the images' corners, the output's point u is
/// the source's (u - x) / scale_x, and likewise down.
struct Placement {
  int x = 0, y = 0, width = 0, height = 0;
  double scale_x = 1, scale_y = 1;  ///< They differ a little, since the box has whole sides.
};

/// Where `letterbox(w, h)` puts a source of this size. Throws unless every side is positive.
Placement letterbox_placement(int source_width, int source_height, int w, int h, bool enlarge = true);

inline Pipeline crop(const Argument& x, const Argument& y, const Argument& w, const Argument& h,
                     const BorderOptions& options = {}) {
  return Pipeline::op(
      "crop", {{"x", x}, {"y", y}, {"w", w}, {"h", h}, {"border", options.border}, {"fill", options.fill}});
}

struct CenterCropOptions {
  Argument round{}, border{}, fill{};
};

inline Pipeline center_crop(const Argument& w, const Argument& h = {},
                            const CenterCropOptions& options = {}) {
  const auto& [round, border, fill] = options;
  return Pipeline::op("center_crop",
                      {{"w", w}, {"h", h}, {"round", round}, {"border", border}, {"fill", fill}});
}

/// One number, {x, y} or {left, top, right, bottom}.
inline Pipeline pad(const Argument& sides, const BorderOptions& options = {}) {
  return Pipeline::op("pad", {{"sides", sides}, {"border", options.border}, {"fill", options.fill}});
}

inline Pipeline flip(const Argument& direction = {}) {
  return Pipeline::op("flip", {{"direction", direction}});
}
inline Pipeline transpose() { return Pipeline::op("transpose"); }

struct RotateOptions {
  Argument expand{}, filter{}, a{}, border{}, fill{}, antialias{};
};

inline Pipeline rotate(const Argument& degrees, const RotateOptions& options = {}) {
  const auto& [expand, filter, a, border, fill, antialias] = options;
  return Pipeline::op("rotate", {{"degrees", degrees},
                                 {"expand", expand},
                                 {"filter", filter},
                                 {"a", a},
                                 {"border", border},
                                 {"fill", fill},
                                 {"antialias", antialias}});
}

struct WarpOptions {
  Argument w{}, h{}, inverse{}, filter{}, a{}, border{}, fill{}, antialias{};
};

inline Pipeline warp_affine(const Argument& m, const WarpOptions& options = {}) {
  const auto& [w, h, inverse, filter, a, border, fill, antialias] = options;
  return Pipeline::op("warp_affine", {{"m", m},
                                      {"w", w},
                                      {"h", h},
                                      {"inverse", inverse},
                                      {"filter", filter},
                                      {"a", a},
                                      {"border", border},
                                      {"fill", fill},
                                      {"antialias", antialias}});
}

inline Pipeline warp_perspective(const Argument& m, const WarpOptions& options = {}) {
  const auto& [w, h, inverse, filter, a, border, fill, antialias] = options;
  return Pipeline::op("warp_perspective", {{"m", m},
                                           {"w", w},
                                           {"h", h},
                                           {"inverse", inverse},
                                           {"filter", filter},
                                           {"a", a},
                                           {"border", border},
                                           {"fill", fill},
                                           {"antialias", antialias}});
}

struct RemapOptions {
  Argument filter{}, a{}, border{}, fill{}, antialias{};
};

/// `x` and `y` name images. Leave `y` out if `x` has both coordinates.
inline Pipeline remap(const Argument& x, const Argument& y = {}, const RemapOptions& options = {}) {
  const auto& [filter, a, border, fill, antialias] = options;
  return Pipeline::op("remap", {{"x", x},
                                {"y", y},
                                {"filter", filter},
                                {"a", a},
                                {"border", border},
                                {"fill", fill},
                                {"antialias", antialias}});
}

}  // namespace pf
