// An entry is one file: a line with a checksum and the key's size, then the key and the value.
// It holds its whole key, so a collision of names is a miss.
#include "cuda/driver/disk_cache.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "base/checksum.hpp"
#include "base/fail.hpp"
#include "cuda/driver/cache_folder.hpp"

namespace pf::cuda {
namespace {

namespace fs = std::filesystem;

constexpr unsigned usual_mebibytes = 256;

template <class Number>
std::optional<Number> number_in(std::string_view digits) {
  Number number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc{} && end == digits.end() ? std::optional(number) : std::nullopt;
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path configured_path() {
  if (std::getenv("PIXFUSE_CACHE_DIR") != nullptr) return variable("PIXFUSE_CACHE_DIR");
  if (const fs::path base = variable("XDG_CACHE_HOME"); base.is_absolute()) return base / "pixfuse";
  const fs::path home = variable("HOME");
  return home.is_absolute() ? home / ".cache" / "pixfuse" : "";
}

std::int64_t configured_bytes() {
  const std::string text = variable("PIXFUSE_CACHE_MIB");
  const std::optional<unsigned> mebibytes = text.empty() ? usual_mebibytes : number_in<unsigned>(text);
  if (!mebibytes)
    fail(Error::Kind::device, "PIXFUSE_CACHE_MIB is '{}'; give a whole number of MiB, or unset it", text);
  return std::int64_t{*mebibytes} * (1 << 20);
}

}  // namespace

std::string format_entry(const CacheEntry& entry) {
  const std::string body = fmt::format("{}{}", entry.key, entry.value);
  return fmt::format("{} {}\n{}", checksum(body), entry.key.size(), body);
}

std::optional<CacheEntry> parse_entry(std::string_view bytes) {
  const std::size_t space = bytes.find(' ');
  const std::size_t line_end = bytes.find('\n', space);
  if (line_end == std::string_view::npos) return std::nullopt;
  const auto sum = number_in<std::uint64_t>(bytes.substr(0, space));
  const auto key_size = number_in<std::size_t>(bytes.substr(space + 1, line_end - space - 1));
  const std::string_view body = bytes.substr(line_end + 1);
  if (!key_size || *key_size > body.size() || sum != checksum(body)) return std::nullopt;
  return CacheEntry{body.substr(0, *key_size), body.substr(*key_size)};
}

std::optional<std::string> read_cached(const std::string& key) {
  const std::string bytes = CacheFolder(configured_path(), configured_bytes()).read(checksum(key));
  const std::optional<CacheEntry> entry = parse_entry(bytes);
  if (!entry || entry->key != key) return std::nullopt;
  return std::string(entry->value);
}

void write_cached(const std::string& key, const std::string& value) {
  CacheFolder(configured_path(), configured_bytes()).write(checksum(key), format_entry({key, value}));
}

}  // namespace pf::cuda
