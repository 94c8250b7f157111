// The two fields of an interlaced frame show different moments, so no filter may blend them. Each becomes a
// frame of its own on the way through a pipeline. In every plane, the even rows are the first of the pair.
#pragma once

#include "pixfuse/view.hpp"

namespace pf::io {

/// Takes a batch of two whose first image holds a frame, in u8 or u16. Each image then has one field's rows,
/// with the mean of their neighbours between them. A frame that is not interlaced is only copied.
void split_fields(const View& pair, bool is_interlaced);

/// Makes one frame of the even rows of one image and the odd rows of the other.
void weave_fields(const ConstView& pair, bool starts_with_second, const View& frame);

}  // namespace pf::io
