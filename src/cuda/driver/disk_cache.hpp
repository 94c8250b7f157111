// Compiled kernels and tunings on disk. The cache is disposable: whatever goes wrong with it costs only
// time. Any number of threads and processes may use it at once.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pf::cuda {

/// `key` is all that the value depends on.
std::optional<std::string> read_cached(const std::string& key);
void write_cached(const std::string& key, const std::string& value);

struct CacheEntry {
  std::string_view key, value;
};

/// The bytes of an entry's file.
std::string format_entry(const CacheEntry& entry);
/// Views into `bytes`, or nothing if they are damaged.
std::optional<CacheEntry> parse_entry(std::string_view bytes);

}  // namespace pf::cuda
