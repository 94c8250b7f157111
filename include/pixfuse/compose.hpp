// The ops that take a second image or make several. `pixfuse ops NAME` gives each one's formula.
#pragma once

#include "pixfuse/argument.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {

/// An image is given as a name, under which each run supplies it in `RunOptions::inputs`.
inline Pipeline over(const Argument& background) {
  return Pipeline::op("over", {{"background", background}});
}

struct OverlayOptions {
  Argument anchor{}, margin{}, width{}, opacity{};
};

inline Pipeline overlay(const Argument& image, const OverlayOptions& options = {}) {
  const auto& [anchor, margin, width, opacity] = options;
  return Pipeline::op(
      "overlay",
      {{"image", image}, {"anchor", anchor}, {"margin", margin}, {"width", width}, {"opacity", opacity}});
}

inline Pipeline flatten(const Argument& color = {}) { return Pipeline::op("flatten", {{"color", color}}); }

inline Pipeline mix(const Argument& other, const Argument& amount = {}) {
  return Pipeline::op("mix", {{"other", other}, {"amount", amount}});
}

struct PyramidOptions {
  Argument taps{}, border{}, fill{}, name{};
};

inline Pipeline pyramid(const Argument& levels, const PyramidOptions& options = {}) {
  const auto& [taps, border, fill, name] = options;
  return Pipeline::op(
      "pyramid", {{"levels", levels}, {"taps", taps}, {"border", border}, {"fill", fill}, {"name", name}});
}

}  // namespace pf
