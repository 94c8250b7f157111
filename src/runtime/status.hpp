// Tells the caller when a pixel has run out of steps.
#pragma once

#include <cstdint>
#include <memory>

#include "device/device.hpp"
#include "pixfuse/options.hpp"

namespace pf::runtime {

/// The word that one run's loops report to. It is made only for plans that have such loops.
class OverrunWatch {
 public:
  /// `waits` says that the run returns only when it is complete.
  OverrunWatch(const device::Device& device, device::Queue& queue, const RunOptions& options, bool waits);
  OverrunWatch(const OverrunWatch&) = delete;
  OverrunWatch& operator=(const OverrunWatch&) = delete;
  ~OverrunWatch();

  [[nodiscard]] std::uint32_t* word() const { return word_.get(); }

  /// For a run that waits, once it is complete. Throws if a pixel has overrun.
  void check();

 private:
  device::Queue& queue_;
  int max_steps_;
  std::shared_ptr<std::uint32_t> word_;  // Null once no kernel can write to it.
};

/// Throws, once, if an asynchronous run on that GPU has overrun that had no Status to report to.
void report_earlier_overrun(Device device);

}  // namespace pf::runtime
