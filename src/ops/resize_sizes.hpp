// The sizes that the arguments of a resize ask for.
#pragma once

#include "ops/resize.hpp"

namespace pf::ops {

/// `w` and `h` are the positional spellings of `width` and `height`.
std::optional<Scalar> side_of(const Args& args, std::string_view letter, std::string_view name);

/// Throws unless they give the size in one way.
void check_size(const Args& args);

Spans spans_for(const Extent& source, const Method& method, const Args& args);

/// For fit_tiles. They have offsets if it pads.
Spans tile_spans(const Extent& source, const Args& args);

}  // namespace pf::ops
