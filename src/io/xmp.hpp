// XMP packets. Each function gives the same bytes if it has nothing to change, and throws a pf::Error with
// the cause if the packet is damaged.
#pragma once

#include <string>
#include <string_view>

#include "io/exif.hpp"

namespace pf::io::xmp {

/// What comes before a packet in a JPEG.
inline constexpr std::string_view prefix{"http://ns.adobe.com/xap/1.0/\0", 29};

/// With an orientation of 1, if it has one.
std::string made_upright(std::string_view packet);

/// As it holds for a new picture: with its size, with its resolution or none, without thumbnails, and without
/// word of a gain map, a depth map or a video that was attached to the old one.
std::string for_picture(std::string_view packet, int width, int height, exif::Resolution resolution = {});

}  // namespace pf::io::xmp
