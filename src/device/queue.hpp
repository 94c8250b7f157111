// Work in order on one device: a CUDA stream, or the thread that calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "base/fail.hpp"
#include "base/slabs.hpp"
#include "device/executable.hpp"

namespace pf::device {

/// Which side of a copy is host memory that a GPU cannot reach by itself.
enum class Pageable : std::uint8_t { neither, source, target };

/// A lane passes such memory through a pinned buffer of this size.
inline constexpr std::size_t staging_bytes = std::size_t{4} << 20U;

/// Bytes in host memory, and where they go in an allocation.
struct Parcel {
  std::span<const std::byte> bytes;
  std::size_t offset;
};

/// One thread at a time may use it. On a GPU, a call returns before its work is done.
class Queue {
 public:
  virtual ~Queue() = default;

  /// Memory for work on this queue. It may be dropped as soon as the last work that uses it is queued.
  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

  virtual void copy(const Slab& slab, Pageable pageable) = 0;

  /// Of a GPU: like `allocate`, but with the parcels in it, which are in order. It waits for those copies,
  /// and not for earlier work.
  [[nodiscard]] virtual std::shared_ptr<void> gather(std::span<const Parcel> /*parcels*/,
                                                     std::size_t /*bytes*/) {
    internal_error("only a GPU gathers parcels");
  }

  /// Gives the jobs its stream and its threads. Several are one launch where they can be.
  virtual void launch(const Executable& executable, std::span<Job> jobs) = 0;

  /// After all earlier work, deals `tasks` out to so many lanes, which are queues that run side by side, and
  /// returns when all are complete. `task` may be called on several threads.
  virtual void spread(int tasks, int lanes, const std::function<void(int task, Queue& lane)>& task) = 0;

  /// Makes later work wait for what is on that stream now.
  virtual void follow(void* /*stream*/) {}

  /// Returns when all that is queued is complete.
  virtual void wait() {}

  /// Whether the work goes into a CUDA graph, which may be replayed at any time.
  [[nodiscard]] virtual bool is_captured() const { return false; }

  /// If it does, keeps the memory for good.
  virtual void retain(const std::shared_ptr<void>& /*memory*/) {}

  /// Likewise, and otherwise keeps it at least until the work so far is complete.
  virtual void retain_until_done(const std::shared_ptr<void>& /*memory*/) noexcept {}
};

}  // namespace pf::device
