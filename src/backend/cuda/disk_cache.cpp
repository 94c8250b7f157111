// An entry is one file: a line with a checksum and the key's size, then the key and the value.
// It holds its whole key, so a collision of names is a miss, and it appears by rename.
#include "backend/cuda/disk_cache.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace pf::cuda {
namespace {

namespace fs = std::filesystem;

/// FNV-1a.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = 0xCBF29CE484222325;
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return sum;
}

fs::path configured_folder() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (std::getenv("PIXFUSE_CACHE_DIR") != nullptr) return variable("PIXFUSE_CACHE_DIR");
  if (const fs::path base = variable("XDG_CACHE_HOME"); base.is_absolute()) return base / "pixfuse";
  const fs::path home = variable("HOME");
  return home.is_absolute() ? home / ".cache" / "pixfuse" : "";
}

/// Entries are code, so there is none in a folder that another user could write to.
std::optional<fs::path> entry_path(const std::string& key) {
  const fs::path folder = configured_folder();
  if (folder.empty()) return std::nullopt;
  std::error_code ignored;
  if (fs::create_directories(folder, ignored)) fs::permissions(folder, fs::perms::owner_all, ignored);
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0 || status.st_uid != geteuid() || (status.st_mode & S_IWOTH) != 0) {
    return std::nullopt;
  }
  return folder / fmt::format("{:016x}.entry", checksum(key));
}

}  // namespace

std::optional<std::string> read_cached(const std::string& key) {
  const std::optional<fs::path> path = entry_path(key);
  if (!path) return std::nullopt;
  std::ifstream file(*path, std::ios::binary);
  std::uint64_t sum = 0;
  std::size_t key_size = 0;
  if (!(file >> sum >> key_size) || key_size != key.size() || file.get() != '\n') return std::nullopt;
  std::ostringstream rest;
  rest << file.rdbuf();
  const std::string body = std::move(rest).str();
  if (checksum(body) != sum || !body.starts_with(key)) return std::nullopt;
  return body.substr(key.size());
}

void write_cached(const std::string& key, const std::string& value) {
  const std::optional<fs::path> path = entry_path(key);
  if (!path) return;
  std::string temporary = path->string() + ".XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return;
  const std::string body = key + value;
  const std::string entry = fmt::format("{} {}\n{}", checksum(body), key.size(), body);
  const bool whole = write(descriptor, entry.data(), entry.size()) == std::ssize(entry);
  if (close(descriptor) != 0 || !whole || rename(temporary.c_str(), path->c_str()) != 0)
    unlink(temporary.c_str());
}

}  // namespace pf::cuda
