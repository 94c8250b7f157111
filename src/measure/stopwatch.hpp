// Times work on a device. The method is in docs/streams.md.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>

#include "cuda/driver/gpu.hpp"
#include "cuda/driver/stream.hpp"
#include "pixfuse/device.hpp"

namespace pf::measure {

/// The median microseconds of some calls, after one that warms up.
double time_on_host(const std::function<void()>& work);

/// There is one at a time in a process, as two would time each other. It keeps its GPU's context current.
class Stopwatch {
 public:
  explicit Stopwatch(Device device);

  [[nodiscard]] Device device() const { return device_; }
  /// On a GPU, the one that `time` captures.
  [[nodiscard]] const cuda::Stream& stream() const { return *stream_; }
  [[nodiscard]] void* stream_handle() const { return stream_ != nullptr ? stream_->handle() : nullptr; }

  /// How many sets of so many bytes it takes to find none of them in the cache.
  [[nodiscard]] int sets_for(std::size_t bytes) const;
  /// The microseconds for one set, where `work` is called on each in turn.
  [[nodiscard]] double time(int sets, const std::function<void(int)>& work) const;
  /// Of the fastest copy that reads and writes so many bytes in all.
  [[nodiscard]] double time_copy(std::size_t bytes, int threads) const;
  /// Of copying so many bytes of pinned memory up, and so many down, at once.
  [[nodiscard]] double time_link(std::size_t up, std::size_t down) const;

 private:
  Device device_;
  std::unique_lock<std::mutex> turn_;
  std::optional<cuda::Gpu::Scope> scope_;
  const cuda::Stream* stream_ = nullptr;
};

}  // namespace pf::measure
