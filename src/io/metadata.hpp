// What becomes of a file's metadata once it is decoded, and on their way back into a file.
#pragma once

#include "io/codec.hpp"
#include "io/color_tags.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::io {

/// Drops, with a note, what is damaged or cannot hold for the image, and turns the image upright.
void settle_metadata(Decoded& decoded, const Decoding& decoding);

/// Says so, if there is any: in `losses` or, without those, in a note.
void drop_geo(Metadata& metadata, std::string_view cause, const NoteHandler& note, Losses* losses);

/// What such a file can keep of `metadata`, for an image of that stored shape. Notes what it cannot. With
/// `losses`, EXIF, XMP and IPTC data that it cannot keep are listed there instead.
Metadata metadata_for(const Codec& codec, const Shape& stored, Metadata metadata, const NoteHandler& note,
                      Losses* losses = nullptr);

/// What makes a picture upright, for an orientation from 2 to 8.
const Pipeline& turn_for(int orientation);

/// A damaged packet stays as it is, since it only matters to those who go on to write it.
std::string xmp_made_upright(const std::string& packet);

/// Whether viewers would show such a file in the colours that the tags describe.
bool holds_colors(const Codec& codec, const Shape& stored, const ColorTags& tags, bool has_palette);

}  // namespace pf::io
