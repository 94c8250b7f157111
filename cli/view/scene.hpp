// The pipeline and the inputs that the viewer shows, kept up with their files.
#pragma once

#include <optional>
#include <string>

#include "commands.hpp"
#include "watcher.hpp"

namespace pf::cli {

class Scene : public batch::Playback {
 public:
  /// Throws what `pixfuse run` would of the command and its files.
  explicit Scene(JobArgs args);

  /// Whether a file was saved, so that `load` is due. Call it once in each `Watcher::period`.
  bool poll();
  /// Reads the pipeline, and the inputs that were saved. If it throws, no frame may be used until it
  /// succeeds.
  void load();

  /// The file that says most about the scene, or nothing.
  [[nodiscard]] std::string name() const;

 private:
  JobArgs args_;
  Watcher watcher_;
  std::optional<batch::PipelineText> source_;
  std::string first_named_;
};

}  // namespace pf::cli
