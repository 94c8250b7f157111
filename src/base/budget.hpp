// The limits on a pipeline as a whole, which many stages could pass although each is within its own.
#pragma once

#include <array>
#include <cstdint>

#include "base/location.hpp"

namespace pf {

enum class Resource : std::uint8_t {
  stages,
  names,  ///< Params and images.
  outputs,
  numbers,  ///< That arguments, taps and host programs hold or compute.
  code_tokens,
  code_steps,  ///< Of expanding, checking and tracing pixel code.
  instructions,
};

/// What this thread has used for the pipeline that it is parsing, joining or tracing.
class Budget {
 public:
  Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  /// Sets the place that a refusal points at. Until there is one, nothing is counted.
  static void reach(const Location& where);

  /// Throws once a limit is passed. Without a budget, it does nothing.
  static void spend(Resource resource, std::uint64_t amount = 1);

 private:
  Budget* outer_;
  Location where_;
  std::array<std::uint64_t, static_cast<std::size_t>(Resource::instructions) + 1> spent_{};
};

}  // namespace pf
