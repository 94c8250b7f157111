// Compiled kernels and tunings on disk. The cache is disposable: whatever goes wrong with it costs only
// time. Any number of threads and processes may use it at once.
#pragma once

#include <optional>
#include <string>

namespace pf::cuda {

/// `key` is all that the value depends on.
std::optional<std::string> read_cached(const std::string& key);
void write_cached(const std::string& key, const std::string& value);

}  // namespace pf::cuda
