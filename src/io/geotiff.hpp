// The tags by which a GeoTIFF says where its pixels lie on the Earth. See GeoTags.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "io/mapping.hpp"
#include "pixfuse/io.hpp"

namespace pf::io::geo {

inline constexpr std::uint16_t width_tag = 256, height_tag = 257;
inline constexpr std::uint16_t scale_tag = 33550, tiepoints_tag = 33922, transformation_tag = 34264;
inline constexpr std::uint16_t keys_tag = 34735, key_numbers_tag = 34736, key_text_tag = 34737;
inline constexpr std::uint16_t no_data_tag = 42113;

/// Those that a file holds as they are.
inline constexpr std::array tags{scale_tag,       tiepoints_tag, transformation_tag, keys_tag,
                                 key_numbers_tag, key_text_tag,  no_data_tag};

inline bool is_text(int tag) { return tag == key_text_tag || tag == no_data_tag; }

/// Throws for a tag of another number, or with the wrong kind of value.
void check(const GeoTags& all);

void set_size(GeoTags& all, int width, int height);
/// True too if they give none.
bool has_size(const GeoTags& all, int width, int height);

/// For a result whose pixels lie where the mapping says. Nothing unless that is affine.
std::optional<GeoTags> after(const Mapping& mapping, GeoTags all);

}  // namespace pf::io::geo
