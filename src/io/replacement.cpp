// Compares what a file held with what would be written.
#include "io/replacement.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/formats.hpp"

namespace pf::io {

const Codec& codec_in_place(const Decoded& file, const Codec* named) {
  // PBM, PGM and PPM are all read as PNM.
  const bool is_its_form =
      named != nullptr && file.codec->name == "PNM" && named->extensions.front() == file.extension;
  return is_its_form ? *named : *file.codec;
}

void add_format_losses(const Format& file, const Format& result, const Format& stored, Losses& losses) {
  if (bit_depth(stored) < std::min(bit_depth(file), bit_depth(result)))
    losses.add(fmt::format("the depth of its {} samples", type_name(file)));
  if (has_channel_a(file) && has_channel_a(result) && !has_channel_a(stored)) losses.add("its alpha");
}

}  // namespace pf::io
