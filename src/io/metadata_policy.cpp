// Colours and the orientation always stay, since the picture would look wrong without them.
#include "io/metadata_policy.hpp"

#include <fmt/core.h>

#include "api/internal.hpp"
#include "io/color_tags.hpp"
#include "io/exif.hpp"

namespace pf::io {

MetadataPolicy::MetadataPolicy(const Pipeline& pipeline, const OutputOptions& options)
    : keeps_all_(options.keep_metadata),
      strips_(options.strip),
      recodes_(!api::keeps_color_meaning(pipeline)) {}

Metadata MetadataPolicy::of(const Decoded& input, const ColorTags& colors,
                            const std::optional<ColorSpace>& named, bool is_in_place,
                            const NoteHandler& note) const {
  Metadata metadata = input.metadata;
  retag(metadata, named ? color_tags_of(*named) : colors);
  if (strips_ || !(keeps_all_ || is_in_place)) metadata.exif = metadata.xmp = metadata.iptc = "";
  if (metadata.exif.empty() && input.orientation > 1) metadata.exif = exif::of_orientation(input.orientation);
  if (strips_) {
    metadata.dpi_x = metadata.dpi_y = 0;
    metadata.geo.clear();
  }
  if (recodes_ && !named) {
    if (!metadata.icc.empty() || differ_from_srgb(metadata.color_chunks)) {
      note(fmt::format("the pipeline changes what the samples mean, so the colour {} dropped",
                       metadata.icc.empty() ? "tags are" : "profile is"));
    }
    metadata.icc.clear();
    metadata.color_chunks.clear();
  }
  return metadata;
}

}  // namespace pf::io
