// What the filters share: separable passes, stencils, and the treatment of alpha.
#pragma once

#include <functional>
#include <vector>

#include "ops/picture.hpp"
#include "ops/sampling.hpp"

namespace pf::ops {

struct AxisTaps {
  std::vector<Scalar> taps{};  ///< With none, the axis is only decimated.
  int step = 1;

  [[nodiscard]] Scalar gain() const { return taps.empty() ? 1 : sum(taps); }
};

/// Filters down the columns and then along the rows. Unless the taps average, alpha passes through.
Picture filter_axes(const Picture& in, const AxisTaps& x, const AxisTaps& y, const Outside& outside);

/// Whether taps that add up to `gain` make an average.
bool averages(const Scalar& gain);

/// Whether some tap is 0 as an f32. A sum of floats has to leave it out, or a NaN under it would spread.
bool has_zero(std::span<const Scalar> taps);

bool has_straight_alpha(const Picture& picture);

/// Runs a filter that treats all channels alike, with colour weighed by a straight alpha.
Picture average(const Picture& in, const std::function<Picture(const Picture&)>& filter);
/// The same for a filter that reads beyond the edge, where the fill is weighed too.
Picture average(const Picture& in, Outside outside,
                const std::function<Picture(const Picture&, const Outside&)>& filter);

/// A column or a row of an image, which may lie beyond its edge.
struct Line {
  Value wanted;
  Value folded;  ///< What to load for it: see `fold`.
};

/// For each channel, the samples where the lines cross, by rows. Unlike a `pixel_at` for each, it folds a
/// line only once.
std::vector<Pixel> load_grid(const Pixel& channels, const std::vector<Line>& columns,
                             const std::vector<Line>& rows, const Outside& outside);

/// Of the pixels around one, which stands at (width / 2, height / 2) among them.
struct Neighbourhood {
  int width = 3, height = 3;
};

/// Gives `function` the neighbourhood of each pixel: for each channel, its samples by rows.
Picture map_neighbours(const Picture& in, Neighbourhood around, const Outside& outside,
                       const std::function<Pixel(const std::vector<Pixel>&)>& function);

/// Makes each of the first `channels` channels from its own neighbourhood, and passes the rest through.
Picture stencil(const Picture& in, Neighbourhood around, const Outside& outside, int channels,
                const std::function<Value(const std::vector<Value>&)>& function);

/// Reads an argument that is one whole number or [x, y], neither above `most`.
Neighbourhood neighbourhood_of(const Args& args, std::string_view name, int most);

}  // namespace pf::ops
