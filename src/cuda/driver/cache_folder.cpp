// There is no index and no lock: a file's time of modification is that of its last use.
#include "cuda/driver/cache_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <memory>
#include <random>
#include <tuple>
#include <vector>

namespace pf::cuda {
namespace {

namespace fs = std::filesystem;

/// Many times the largest kernel, and little to read in vain.
constexpr std::int64_t max_file_bytes = 32 << 20;
/// A temporary that is older than this has lost its writer.
constexpr std::time_t max_writing_seconds = 3600;

constexpr std::size_t name_digits = 16;
constexpr std::string_view entry_suffix = ".entry";
constexpr std::string_view temporary_suffix = ".pixfuse-part";

std::string name_of(std::uint64_t number, std::string_view suffix) {
  return fmt::format("{:0{}x}{}", number, name_digits, suffix);
}

bool is_named(std::string_view name, std::string_view suffix) {
  return name.find_first_not_of("0123456789abcdef") == name_digits && name.substr(name_digits) == suffix;
}

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool is_private(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && is_private(status);
}

int make_and_open(const fs::path& path) {
  constexpr int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
  if (const int folder = open(path.c_str(), flags); folder >= 0) return folder;
  fs::path so_far;
  for (const fs::path& part : path) mkdir((so_far /= part).c_str(), S_IRWXU);
  return open(path.c_str(), flags);
}

struct File {
  std::string name;
  struct stat status;
};

/// The user's own plain files, the latest to be used first.
std::vector<File> files_in(int folder) {
  const auto close_listing = [](DIR* opened) { closedir(opened); };
  const int descriptor = openat(folder, ".", O_RDONLY | O_CLOEXEC);
  const std::unique_ptr<DIR, decltype(close_listing)> listing(fdopendir(descriptor));
  if (!listing) {
    close(descriptor);
    return {};
  }
  std::vector<File> files;
  while (const dirent* const found = readdir(listing.get())) {
    File file{found->d_name, {}};
    if (fstatat(folder, file.name.c_str(), &file.status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(file.status.st_mode) && file.status.st_uid == geteuid())
      files.push_back(std::move(file));
  }
  std::ranges::sort(files, std::greater(), [](const File& file) {
    return std::tuple(file.status.st_mtim.tv_sec, file.status.st_mtim.tv_nsec);
  });
  return files;
}

}  // namespace

CacheFolder::CacheFolder(const fs::path& path, std::int64_t max_bytes)
    : folder_(make_and_open(path)), is_usable_(is_private(folder_.number)), max_bytes_(max_bytes) {}

bool CacheFolder::admits(std::int64_t file_bytes) const {
  return file_bytes <= std::min(max_file_bytes, max_bytes_);
}

std::string CacheFolder::read(std::uint64_t number) const {
  if (!is_usable_) return {};
  // Opening a FIFO would otherwise wait for a writer.
  const Descriptor file(openat(folder_.number, name_of(number, entry_suffix).c_str(),
                               O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (fstat(file.number, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(status) ||
      !admits(status.st_size))
    return {};
  std::string bytes(status.st_size, '\0');
  if (::read(file.number, bytes.data(), bytes.size()) != std::ssize(bytes)) return {};
  futimens(file.number, nullptr);
  return bytes;
}

void CacheFolder::write(std::uint64_t number, std::string_view bytes) const {
  if (!is_usable_) return;
  if (admits(std::ssize(bytes))) {
    const std::string temporary = name_of(number ^ std::random_device()(), temporary_suffix);
    const Descriptor file(openat(folder_.number, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                 S_IRUSR | S_IWUSR));
    const bool placed = ::write(file.number, bytes.data(), bytes.size()) == std::ssize(bytes) &&
                        renameat(folder_.number, temporary.c_str(), folder_.number,
                                 name_of(number, entry_suffix).c_str()) == 0;
    if (file.number >= 0 && !placed) unlinkat(folder_.number, temporary.c_str(), 0);
  }
  trim();
}

/// The folder may be one that holds other things too, so only names of our own making are touched.
void CacheFolder::trim() const {
  std::int64_t total = 0;
  for (const auto& [name, status] : files_in(folder_.number)) {
    bool is_unwanted = false;
    if (is_named(name, temporary_suffix)) {
      is_unwanted = status.st_mtime < std::time(nullptr) - max_writing_seconds;
    } else if (is_named(name, entry_suffix)) {
      if (admits(status.st_size)) total += status.st_size;
      is_unwanted = !admits(status.st_size) || total > max_bytes_;
    }
    if (is_unwanted) unlinkat(folder_.number, name.c_str(), 0);
  }
}

}  // namespace pf::cuda
