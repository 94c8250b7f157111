// Photoshop's image resources, and the IPTC data that lie among them.
#pragma once

#include <string>
#include <string_view>

#include "io/codec.hpp"

namespace pf::io::photoshop {

/// What each resource starts with.
inline constexpr std::string_view signature = "8BIM";

/// Gives `decoded` the IPTC data, unless it has some, and the resources that hold for a new picture.
void read_resources(std::string_view resources, Decoded& decoded);

/// Those resources, and one for the IPTC data.
std::string resources_of(const Encoding& encoding);

/// IPTC records, less those of a preview. The last may be cut short, as ImageMagick leaves it in a TIFF.
/// Throws a pf::Error if they are damaged otherwise.
std::string iptc_without_preview(std::string_view iptc);

}  // namespace pf::io::photoshop
