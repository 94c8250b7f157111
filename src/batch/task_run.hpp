// One input of `pixfuse run`, from its file to its outputs.
#pragma once

#include <cstddef>

#include "batch/batch.hpp"

namespace pf::cli {

/// False if --skip-existing has left nothing to write.
bool run_task(Batch& batch, std::size_t index);

}  // namespace pf::cli
