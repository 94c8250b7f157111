// What pixel code is given to read images with.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ops/geometry.hpp"

namespace pf::ops {

/// An image, as the code that is being traced can read it.
struct Readable {
  Picture picture;
  Pixel channels;  ///< At the traced pixel, which only an image of the output's size has.
  Pixel layers;    ///< Likewise each of its layers, if the code is to see them all.
  Extent output;
  std::optional<Outside>
      outside{};  ///< By default `at` reflects, as filters do, and `sample` finds 0, as warps do.

  /// The pixel that far from the traced one. A float goes to the nearest pixel.
  [[nodiscard]] Pixel at(Value dx, Value dy) const;
  /// Interpolates linearly. Whole coordinates are pixel centres.
  [[nodiscard]] Pixel sample(Value x, Value y) const;
};

struct Drawn {
  Picture picture;
  bool with_all_layers = false;
};

/// A picture of the one to four floats that `code` yields, in the format nearest to that of `like`. If it
/// reads a layer at a time, it has to yield one float, and the picture has those layers.
Picture draw(const Picture& like, const Extent& size, const std::vector<Drawn>& images, const Location& where,
             const std::function<Pixel(std::vector<Readable>)>& code);

}  // namespace pf::ops
