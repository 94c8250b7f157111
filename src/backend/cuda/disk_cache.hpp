// Compiled kernels on disk. The cache is disposable: whatever goes wrong with it costs only time.
#pragma once

#include <optional>
#include <string>

#include "backend/cuda/nvrtc.hpp"

namespace pf::cuda {

/// `key` is all that the binary depends on.
std::optional<Binary> read_cached(const std::string& key);
void write_cached(const std::string& key, const Binary& binary);

}  // namespace pf::cuda
