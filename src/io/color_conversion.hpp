// Pipelines that take an image from the colours that one file's tags describe to another's.
#pragma once

#include <memory>
#include <string_view>

#include "io/color_tags.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::io {

/// Null if nothing has to change, or if such an image has no colours. Grey stays grey, and inks become RGB.
/// Throws if a profile or a tag cannot be used. The same question gets the same pipeline.
std::shared_ptr<const Pipeline> color_conversion(const ColorTags& from, const ColorTags& to,
                                                 const Format& image);

/// The tags of a space that `colorspace` knows by that name.
ColorTags color_tags_named(std::string_view name);

/// Converts the image and its tags or, for indices, the palette.
void convert_colors(Image& image, Metadata& metadata, const ColorTags& to, int threads);

std::string converted_palette(std::string_view palette, const ColorTags& from, const ColorTags& to);

}  // namespace pf::io
