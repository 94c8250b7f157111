// The pipeline and the inputs that the viewer shows, kept up with their files.
#pragma once

#include <optional>
#include <string>

#include "io/frame_reader.hpp"
#include "job.hpp"
#include "text/script.hpp"
#include "watcher.hpp"

namespace pf::cli {

class Scene {
 public:
  /// Throws what `pixfuse run` would of the command and its files.
  explicit Scene(JobArgs args);

  /// Whether a file was saved, so that `load` is due. Call it once in each `Watcher::period`.
  bool poll();
  /// Reads the pipeline, and the inputs that were saved. If it throws, only `poll`, `load`, `job` and
  /// `name` may be used until it succeeds.
  void load();

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const text::Script& script() const { return script_; }
  /// The file that says most about the scene, or nothing.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] bool is_video() const { return reader_ && reader_->is_video(); }
  [[nodiscard]] const FrameReader& reader() const { return *reader_; }
  /// Goes to the next raw frame. A file starts over at its end; a pipe that has none returns false.
  bool advance();
  void rewind();

  /// With the further inputs of that frame.
  RunOptions options(std::int64_t frame);

 private:
  [[nodiscard]] std::optional<io::Place> input() const;
  void open_reader();

  JobArgs args_;
  Watcher watcher_;
  std::optional<Source> source_;
  std::string first_named_;
  text::Script script_;
  Job job_;
  std::optional<FrameReader> reader_;
  FurtherImages further_;
};

}  // namespace pf::cli
