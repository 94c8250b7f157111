// One GPU: its limits, its primary context and its memory.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "cuda/driver/driver.hpp"

namespace pf::cuda {

/// What launch shapes and occupancy depend on. The defaults are an H100's.
struct Specs {
  std::string name = "NVIDIA H100";
  int architecture = 90;
  int multiprocessors = 132;
  // For each multiprocessor:
  int resident_threads = 2048;
  int resident_blocks = 32;
  int registers = 65'536;
  int shared_bytes = 233'472;

  int block_shared_bytes = 232'448;  ///< The most that a kernel can ask for.
  int l2_bytes = 50 << 20;
  std::size_t memory_bytes = std::size_t{80} << 30U;
};

/// Asks the driver, and starts no context. Throws if there is no such GPU.
Specs specs_of(int index);

int gpu_count();

/// Lives as long as the process, as does its context.
class Gpu {
 public:
  /// Retains the primary context on first use. Throws, with the reason, if the GPU is not usable.
  static const Gpu& get(int index);

  /// Makes the GPU's context current, and then restores the caller's.
  class Scope {
   public:
    explicit Scope(const Gpu& gpu);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const Driver& driver_;
    Handle previous_ = nullptr;
    bool switched_;
  };

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] const Specs& specs() const { return specs_; }

  /// For a deleter, which must not throw. Where CUDA has become unusable, a resource goes with the process.
  void release(const std::function<void()>& free) const noexcept;

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const;
  [[nodiscard]] std::shared_ptr<void> allocate_pinned(std::size_t bytes) const;
  [[nodiscard]] std::shared_ptr<void> pin(void* data, std::size_t bytes) const;
  /// Allocated and freed in the order of `stream`. Under capture, the graph owns the memory.
  [[nodiscard]] std::shared_ptr<void> allocate_on(Handle stream, std::size_t bytes) const {
    return allocate_on(stream, bytes, stream);
  }
  [[nodiscard]] std::shared_ptr<void> allocate_on(Handle stream, std::size_t bytes, Handle freed_on) const;
  /// Gives back what the pool of temporaries holds and no run uses.
  void trim() const;

  /// The bytes in memory of their own, complete on return even while some stream is being captured.
  [[nodiscard]] std::shared_ptr<void> hold(std::span<const std::byte> bytes) const;
  /// The context has to be current.
  [[nodiscard]] static bool is_captured(Handle stream);
  /// Keeps the memory at least until the stream has passed this point or, if it is being captured, for good.
  void keep_until_done(const std::shared_ptr<void>& memory, Handle stream) const;

 private:
  struct InUse {
    std::shared_ptr<void> memory;
    Handle until;  ///< An event.
  };

  explicit Gpu(int index);

  int index_;
  Specs specs_;
  Handle context_ = nullptr;
  Handle pool_ = nullptr;  // Null where the device has no memory pools.
  mutable std::mutex mutex_;
  mutable std::deque<InUse> in_use_;  // Oldest first.
};

void keep_for_good(const std::shared_ptr<void>& memory);

/// While it lives, this thread may make the calls that someone's stream capture would forbid.
class OutsideCapture {
 public:
  OutsideCapture() { driver_.exchange_capture_mode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() { driver_.exchange_capture_mode(&mode_); }

 private:
  const Driver& driver_ = driver();
  int mode_ = capture_relaxed;
};

}  // namespace pf::cuda
