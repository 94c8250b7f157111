// Tells the caller when a pixel has run out of steps.
#pragma once

#include <cstdint>
#include <memory>

#include "pixfuse/pipeline.hpp"

namespace pf::api {

/// The word that one run's loops report to. It is made only for plans that have such loops.
class OverrunWatch {
 public:
  /// `waits` says that the run returns only when it is complete.
  OverrunWatch(Device device, const RunOptions& options, bool waits);
  OverrunWatch(const OverrunWatch&) = delete;
  OverrunWatch& operator=(const OverrunWatch&) = delete;
  ~OverrunWatch();

  [[nodiscard]] std::uint32_t* word() const { return word_.get(); }

  /// To be called after the last launch. If the run waits, this waits, and throws if a pixel has overrun.
  void finish();

 private:
  Device device_;
  const RunOptions& options_;
  bool waits_;
  std::shared_ptr<std::uint32_t> word_;  // Null once no kernel can write to it.
};

/// Throws, once, if an asynchronous run on that GPU has overrun that had no Status to report to.
void report_earlier_overrun(Device gpu);

}  // namespace pf::api
