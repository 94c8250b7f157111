// EXIF data, from their TIFF header on. Each function throws a pf::Error with the cause if they are damaged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pf::io::exif {

struct Resolution {
  double dpi_x = 0, dpi_y = 0;
};

/// What comes before them in a JPEG, and with some writers in other files too.
inline constexpr std::string_view prefix{"Exif\0\0", 6};

/// From 1 to 8, and 1 if there is none.
int orientation(std::string_view data);

/// 0 if there is none.
Resolution resolution(std::string_view data);

/// The bytes of a field of the first directory, or none.
std::string_view field(std::string_view data, std::uint16_t tag);

/// The same data with an orientation of 1.
std::string made_upright(std::string_view data);

/// Data that say nothing else.
std::string of_orientation(int orientation);

/// Whether they hold XMP or Photoshop's resources, which `for_picture` leaves out.
bool holds_other_metadata(std::string_view data);

/// The data as they hold for a new picture: with its size, with its resolution or none, and without
/// a byte of any thumbnail or preview, which could show what was cropped away.
std::string for_picture(std::string_view data, int width, int height, Resolution resolution = {});

}  // namespace pf::io::exif
