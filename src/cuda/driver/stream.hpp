// A CUDA stream of our own, and the graphs that are captured and timed on it. The GPU's context must be
// current.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "cuda/driver/driver.hpp"

namespace pf::cuda {

/// A stream, an event or a graph, with the driver's function that destroys it.
using Owned = std::unique_ptr<void, Result (*)(Handle)>;
using Graph = Owned;

/// Makes later work on `stream` wait for what is on `other` now.
void follow(Handle stream, Handle other);

class Stream {
 public:
  Stream();

  [[nodiscard]] Handle handle() const { return stream_.get(); }

  /// Either side may be host or device memory.
  void copy(const void* from, void* to, std::size_t bytes) const;
  void fill(void* to, std::byte value, std::size_t bytes) const;
  void wait() const;
  void follow(const Stream& other) const { cuda::follow(handle(), other.handle()); }

  /// What `enqueue` puts on this stream, ready to replay. The stream stays usable if it throws.
  [[nodiscard]] Graph capture(const std::function<void()>& enqueue) const;
  void replay(const Graph& graph) const;
  /// The microseconds of what `enqueue` puts on this stream.
  [[nodiscard]] double time(const std::function<void()>& enqueue) const;

 private:
  Owned stream_;
};

}  // namespace pf::cuda
