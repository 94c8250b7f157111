// Notices when files are saved.
#pragma once

#include <sys/stat.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

namespace pf::cli {

/// It looks at names, not at open files, so renames, links and network folders need no care of their own.
class Watcher {
 public:
  /// How often to call `changes`.
  static constexpr std::chrono::milliseconds period{100};

  /// Call this before reading the file, which need not exist.
  void add(const std::filesystem::path& path) {
    const Stamp now = stamp_of(path);
    files_.try_emplace(path, History{now, now});
  }

  /// The files that changed and have then lain still for a period, as one that is being written does not.
  std::vector<std::filesystem::path> changes() {
    std::vector<std::filesystem::path> changed;
    for (auto& [path, history] : files_) {
      const Stamp now = stamp_of(path);
      if (now == history.seen && now != history.reported) {
        changed.push_back(path);
        history.reported = now;
      }
      history.seen = now;
    }
    return changed;
  }

 private:
  using Stamp = std::array<std::int64_t, 4>;
  struct History {
    Stamp seen, reported;
  };

  static Stamp stamp_of(const std::filesystem::path& path) {
    struct stat file{};
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
    return {static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
  }

  std::map<std::filesystem::path, History> files_;
};

}  // namespace pf::cli
