// Carries rows between host and GPU on a stream of its own, with the memory that this takes on both sides.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "base/slabs.hpp"
#include "base/views.hpp"
#include "cuda/driver/gpu.hpp"
#include "cuda/driver/stream.hpp"

namespace pf::cuda {

/// One thread at a time may use it.
class TransferLane {
 public:
  /// Waits for all that is under way, and keeps the ferry for a later run.
  struct Dock {
    void operator()(TransferLane* ferry) const noexcept;
  };
  using Hired = std::unique_ptr<TransferLane, Dock>;

  /// Copies pageable memory, on as many threads as it likes.
  using Copier = std::function<void(const Slab&)>;

  static Hired hire(const Gpu& gpu, Copier copy);
  /// Frees those that are kept.
  static void scrap_idle(const Gpu& gpu);

  static constexpr std::size_t buffer_bytes = std::size_t{4} << 20U;

  TransferLane(const TransferLane&) = delete;
  TransferLane& operator=(const TransferLane&) = delete;
  ~TransferLane();

  [[nodiscard]] Handle stream() const { return stream_.handle(); }

  /// GPU memory for work on this stream. It replaces what the last call gave.
  void* workspace(std::size_t bytes);

  /// The host's side has to stay until `finish`. Unless it is pinned, it passes through a pinned buffer.
  void upload(const Slab& slab, bool pinned);
  void download(const Slab& slab, bool pinned);

  /// Returns when all that is on the stream is complete, and all downloads have arrived.
  void finish();

 private:
  explicit TransferLane(const Gpu& gpu) : gpu_(gpu) {}

  static TransferLane* take_idle(const Gpu& gpu);
  std::byte* room_for(const Slab& piece);

  const Gpu& gpu_;
  Stream stream_;
  std::shared_ptr<void> workspace_, buffer_;
  std::size_t workspace_bytes_ = 0, buffer_used_ = 0;
  std::vector<Slab> to_unload_;  // From the buffer.
  Copier copy_;
  bool busy_ = false;
};

}  // namespace pf::cuda
