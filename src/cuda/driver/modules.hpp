// Compiled source on a GPU, found in memory, found on disk, or else compiled.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "cuda/driver/gpu.hpp"
#include "cuda/driver/nvrtc.hpp"

namespace pf::cuda {

/// It is unloaded when the last plan that uses it has gone, and the cache has dropped it too.
class Module : public std::enable_shared_from_this<Module> {
 public:
  /// Loads the source, from the disk cache if it can.
  Module(const Gpu& gpu, const std::string& source);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  [[nodiscard]] Handle handle() const { return handle_; }
  [[nodiscard]] const std::string& log() const { return log_; }

  /// To be called for each launch. A CUDA graph may be replayed at any time, so its modules stay for good.
  void keep_if_captured(Handle stream);

 private:
  const Gpu& gpu_;
  Handle handle_ = nullptr;
  std::string log_;
  std::atomic<bool> stays_ = false;
};

struct Function {
  std::shared_ptr<Module> module;
  Handle handle = nullptr;
  Resources resources;
};

/// Threads compile different sources at once, and one source only once.
Function load_function(const Gpu& gpu, const std::string& source, std::string_view name);

/// Lets its launches ask for more than 48 KiB.
void allow_shared_bytes(const Gpu& gpu, const Function& function, int bytes);

}  // namespace pf::cuda
