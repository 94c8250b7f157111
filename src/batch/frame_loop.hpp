// Takes the rest of a video through the pipeline, reading, computing and writing at once.
#pragma once

#include <functional>
#include <span>

#include "io/frame_reader.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::batch {

/// One each to read, to compute and to write, and one to wait between them.
inline constexpr int frames_in_flight = 4;

struct FrameSteps {
  /// For the reader's next frame.
  std::function<Device()> choose_device;
  /// Goes on to that frame, as FrameReader::advance does.
  std::function<bool(Image)> advance;
  /// For its present one. It also gives the further inputs, to keep while the frame is under way.
  std::function<std::pair<RunOptions, std::vector<Image>>()> options;
  /// Called for each frame in turn, on any thread, with its error or else its results.
  std::function<void(std::int64_t number, const io::FrameTag& tag, const std::exception_ptr& error,
                     std::span<const Image>)>
      deliver;
};

/// `outputs` have the main one last. It stops at the first error, and throws it once all earlier frames have
/// been delivered.
void frame_loop(const io::FrameReader& reader, const Pipeline& pipeline,
                std::span<const Named<Shape>> outputs, const FrameSteps& steps);

}  // namespace pf::batch
