// Many frames through one pipeline, several at a time.
#pragma once

#include <exception>
#include <functional>
#include <future>
#include <memory>

#include "pixfuse/pipeline.hpp"

namespace pf {

/// While one frame goes up to the GPU, another is computed and a third comes down. Frames complete in the
/// order in which they were submitted, but run side by side, so none may read what another writes.
/// Threads may share a queue.
class FrameQueue {
 public:
  /// Gets null, or the error of its frame. It runs on a thread of the queue, after the callbacks of all
  /// earlier frames have returned.
  using Callback = std::function<void(std::exception_ptr)>;

  /// At most `depth` frames are in flight, each from `submit` until its callback has returned.
  explicit FrameQueue(Pipeline pipeline, int depth = 4);
  FrameQueue(FrameQueue&&) noexcept;
  FrameQueue& operator=(FrameQueue&&) noexcept;
  /// Waits for the frames in flight.
  ~FrameQueue();

  /// Starts what `Pipeline::run` would do, as soon as there is room. The pixels have to stay until the frame
  /// is complete. Then the future is ready, or holds the frame's error; later frames go on either way.
  [[nodiscard]] std::future<void> submit(const ConstView& input, const View& output, RunOptions options = {});
  /// Likewise with a callback. A callback may submit too, and then never waits for room.
  void submit(const ConstView& input, const View& output, RunOptions options, Callback done);

  /// The same for image files, which are one frame together. Their bytes have to stay until it is complete.
  [[nodiscard]] std::future<void> submit(const EncodedList& files, const View& batch,
                                         RunOptions options = {});
  void submit(const EncodedList& files, const View& batch, RunOptions options, Callback done);

  /// Returns when no frame is in flight. Throws the first exception that a callback has let out since.
  void wait();

 private:
  friend class FrameQueueAccess;
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pf
