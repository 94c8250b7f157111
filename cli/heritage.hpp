// What an output inherits of its input's metadata.
#pragma once

#include "pixfuse/io.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::cli {

class Heritage {
 public:
  Heritage(const Pipeline& pipeline, bool keeps_exif);

  /// What still holds after the pipeline. A profile that no longer does gets a note.
  [[nodiscard]] Metadata of(Metadata input, const NoteHandler& note) const;

 private:
  bool keeps_exif_;
  bool rescales_ = false, turns_ = false, recodes_ = false;
};

}  // namespace pf::cli
