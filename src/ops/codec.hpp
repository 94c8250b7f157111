// Between the bits in memory and the values that ops see. It is all Maps, so back ends know no format.
#pragma once

#include "ops/picture.hpp"

namespace pf::ops {

/// Whether colours are clamped to [0, 1] on their way from and to YUV, whose codes reach further.
enum class Gamut : std::uint8_t { rgb, yuv };

/// The caller's image number `index`. The picture's format has every YUV tag settled.
Picture load(ir::Graph& graph, int index, const Format& format, const Scalar& width, const Scalar& height,
             Gamut gamut = Gamut::rgb);

/// Makes `picture` the caller's output number `index`, converted to `format`. That may add several Outputs.
/// YUV tags that `format` leaves unspecified come from the picture's format, or else from its size.
void store(const Picture& picture, const Format& format, int index = 0, Gamut gamut = Gamut::rgb);

/// The picture as it would be after storing it as `format` and loading it again. Without `scale`, a
/// sample keeps its number instead of its fraction of full scale.
Picture convert(const Picture& in, const Format& format, bool scale);

/// The picture with its samples as class numbers.
Picture as_labels(const Picture& in);

/// The picture with the channels of `format`, which has the picture's own type. Nothing is rounded.
Picture rearrange(const Picture& in, const Format& format);

/// The picture as the R, G and B that a YUV `format` would store. An integer is taken as a code of its depth.
Picture rearrange_as_yuv(const Picture& in, const Format& format);

}  // namespace pf::ops
