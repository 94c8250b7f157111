// Times a run, says what bounds it, and shows what each choice is worth.
#pragma once

#include <optional>

#include "cuda/launch/tuning.hpp"
#include "measure/bench_buffers.hpp"
#include "measure/timings.hpp"

namespace pf::measure {

struct ProfileOptions {
  bool sweep = false;
  std::optional<cuda::Block> block{};  ///< To time beside the usual one.
};

/// It works on copies of the inputs, or on noise where their `data` is null.
Profile profile(const Runner& runner, const Call& call, const ProfileOptions& options);

}  // namespace pf::measure
