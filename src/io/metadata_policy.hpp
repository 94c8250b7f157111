// What an output inherits of its input's metadata.
#pragma once

#include "commands.hpp"
#include "io/codec.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::cli {

class MetadataPolicy {
 public:
  MetadataPolicy(const Pipeline& pipeline, const RunArgs& args);

  /// What still holds after the pipeline, but for the resolution, which depends on the output. Colours that
  /// no longer do get a note.
  [[nodiscard]] Metadata of(const io::Decoded& input, bool is_in_place, const NoteHandler& note) const;

 private:
  bool keeps_all_, strips_, recodes_;
};

}  // namespace pf::cli
