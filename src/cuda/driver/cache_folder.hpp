// The folder behind the disk cache: numbered files that are private to the user, and capped in size.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace pf::cuda {

/// What the file system refuses is left undone.
class CacheFolder {
 public:
  /// Makes it if need be. Its files are code, so one that another user could write to is never used.
  CacheFolder(const std::filesystem::path& path, std::int64_t max_bytes);

  /// Empty if there is no such file that can be trusted.
  [[nodiscard]] std::string read(std::uint64_t number) const;
  /// The file appears whole or not at all. Those that were used longest ago make room for it.
  void write(std::uint64_t number, std::string_view bytes) const;

 private:
  /// Negative if the file could not be opened.
  struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
      if (number >= 0) close(number);
    }

    int number;
  };

  [[nodiscard]] bool admits(std::int64_t file_bytes) const;
  void trim() const;

  Descriptor folder_;  // Files are reached through it, so the folder that was checked is the one in use.
  bool is_usable_;
  std::int64_t max_bytes_;
};

}  // namespace pf::cuda
