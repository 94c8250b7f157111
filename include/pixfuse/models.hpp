// The ops that augment images for training, and shape them for a model. `pixfuse ops NAME` describes each.
#pragma once

#include "pixfuse/argument.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {

struct RandomResizedCropOptions {
  Argument scale{}, ratio{}, filter{};
};

inline Pipeline random_resized_crop(const Argument& w, const Argument& h = {},
                                    const RandomResizedCropOptions& options = {}) {
  const auto& [scale, ratio, filter] = options;
  return Pipeline::op("random_resized_crop",
                      {{"w", w}, {"h", h}, {"scale", scale}, {"ratio", ratio}, {"filter", filter}});
}

inline Pipeline random_crop(const Argument& w, const Argument& h = {}, const Argument& border = {},
                            const Argument& fill = {}) {
  return Pipeline::op("random_crop", {{"w", w}, {"h", h}, {"border", border}, {"fill", fill}});
}

inline Pipeline random_flip(const Argument& p = {}, const Argument& direction = {}) {
  return Pipeline::op("random_flip", {{"p", p}, {"direction", direction}});
}

struct RandomAffineOptions {
  Argument degrees{}, translate{}, scale{}, shear{}, shear_y{}, filter{}, fill{}, center{};
};

inline Pipeline random_affine(const RandomAffineOptions& options = {}) {
  const auto& [degrees, translate, scale, shear, shear_y, filter, fill, center] = options;
  return Pipeline::op("random_affine", {{"degrees", degrees},
                                        {"translate", translate},
                                        {"scale", scale},
                                        {"shear", shear},
                                        {"shear_y", shear_y},
                                        {"filter", filter},
                                        {"fill", fill},
                                        {"center", center}});
}

struct RandomEraseOptions {
  Argument p{}, scale{}, ratio{}, fill{}, noise{}, count{};
};

inline Pipeline random_erase(const RandomEraseOptions& options = {}) {
  const auto& [p, scale, ratio, fill, noise, count] = options;
  return Pipeline::op(
      "random_erase",
      {{"p", p}, {"scale", scale}, {"ratio", ratio}, {"fill", fill}, {"noise", noise}, {"count", count}});
}

inline Pipeline color_jitter(const Argument& brightness = {}, const Argument& contrast = {},
                             const Argument& saturation = {}, const Argument& hue = {}) {
  return Pipeline::op(
      "color_jitter",
      {{"brightness", brightness}, {"contrast", contrast}, {"saturation", saturation}, {"hue", hue}});
}

struct RandAugmentOptions {
  Argument like{}, filter{}, fill{}, bins{}, std{}, max_magnitude{}, p{}, increasing{};
};

inline Pipeline rand_augment(const Argument& count = {}, const Argument& magnitude = {},
                             const RandAugmentOptions& options = {}) {
  const auto& [like, filter, fill, bins, std, max_magnitude, p, increasing] = options;
  return Pipeline::op("rand_augment", {{"count", count},
                                       {"magnitude", magnitude},
                                       {"like", like},
                                       {"filter", filter},
                                       {"fill", fill},
                                       {"bins", bins},
                                       {"std", std},
                                       {"max_magnitude", max_magnitude},
                                       {"p", p},
                                       {"increasing", increasing}});
}

inline Pipeline trivial_augment(const Argument& filter = {}, const Argument& fill = {},
                                const Argument& bins = {}) {
  return Pipeline::op("trivial_augment", {{"filter", filter}, {"fill", fill}, {"bins", bins}});
}

struct FitTilesOptions {
  Argument filter{}, antialias{}, a{}, like{}, fit{}, fill{};
};

inline Pipeline fit_tiles(const Argument& w, const Argument& h, const Argument& grids,
                          const FitTilesOptions& options = {}) {
  const auto& [filter, antialias, a, like, fit, fill] = options;
  return Pipeline::op("fit_tiles", {{"w", w},
                                    {"h", h},
                                    {"grids", grids},
                                    {"filter", filter},
                                    {"antialias", antialias},
                                    {"a", a},
                                    {"like", like},
                                    {"fit", fit},
                                    {"fill", fill}});
}

inline Pipeline pad_to(const Argument& w = {}, const Argument& h = {}, const Argument& fill = {}) {
  return Pipeline::op("pad_to", {{"w", w}, {"h", h}, {"fill", fill}});
}

inline Pipeline pad_mask(const Argument& w = {}, const Argument& h = {}) {
  return Pipeline::op("pad_mask", {{"w", w}, {"h", h}});
}

inline Pipeline patchify(const Argument& size, const Argument& channels = {}, const Argument& merge = {},
                         const Argument& copies = {}) {
  return Pipeline::op("patchify",
                      {{"size", size}, {"channels", channels}, {"merge", merge}, {"copies", copies}});
}

}  // namespace pf
