// What an output keeps of its input's metadata.
#pragma once

#include "io/codec.hpp"
#include "io/color_tags.hpp"
#include "pixfuse/file_options.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::io {

class MetadataPolicy {
 public:
  MetadataPolicy(const Pipeline& pipeline, const OutputOptions& options);

  /// What still holds after the pipeline, but for the resolution, which depends on the output. Colours that
  /// no longer do get a note. They are `colors`, unless an op has `named` others.
  [[nodiscard]] Metadata of(const Decoded& input, const ColorTags& colors,
                            const std::optional<ColorSpace>& named, bool is_in_place,
                            const NoteHandler& note) const;

 private:
  bool keeps_all_, strips_, recodes_;
};

}  // namespace pf::io
