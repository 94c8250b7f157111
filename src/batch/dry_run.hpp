// The run that `explain`, `bench` and `tune` look at. Its views have shapes, and only a file's have pixels.
#pragma once

#include <cstddef>
#include <optional>

#include "io/frame_reader.hpp"

namespace pf::cli {

class DryRun {
 public:
  explicit DryRun(const JobArgs& args);

  Job job;  ///< Its options have views for all further inputs and outputs.
  ConstView input;
  View output;

  /// How many frames `run` would take.
  [[nodiscard]] std::size_t frames() const { return reader_ ? reader_->frames_left(1) : 1; }
  /// Runs on that device and, with no pixels, has all views there.
  void move_to(Device device);

 private:
  std::optional<FrameReader> reader_;
  FurtherImages further_;
};

}  // namespace pf::cli
