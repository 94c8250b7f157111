// Opens, reads and replaces files.
#include "io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <random>
#include <system_error>

#include "base/fail.hpp"

namespace pf::io {
namespace {

namespace fs = std::filesystem;

constexpr int max_link_hops = 40;

[[noreturn]] void fail_to(std::string_view action) {
  fail(Error::Kind::file, "cannot {}: {}", action, std::generic_category().message(errno));
}

File checked(std::FILE* file, std::string_view action) {
  if (file == nullptr) fail_to(action);
  return File(file);
}

/// As /dev/stdout and /dev/fd/3 lead to. Such a link stands for an open file, not for its name.
bool is_descriptor(const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = fs::canonical(path.parent_path(), ignored);
  return folder.native().starts_with("/proc/") && folder.filename() == "fd";
}

/// Where a write lands, even if nothing is there yet. To rename onto a link would break it.
fs::path follow_links(fs::path path) {
  std::error_code ignored;
  for (int hops = 0; fs::is_symlink(path, ignored) && !is_descriptor(path); ++hops) {
    if (hops == max_link_hops) fail(Error::Kind::file, "cannot write: its symbolic links form a loop");
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

void fill_and_flush(std::FILE* file, const std::function<void(std::FILE*)>& fill) {
  try {
    fill(file);
  } catch (const Error&) {
    if (std::ferror(file) == 0) throw;  // Otherwise the system knows the cause better than the codec.
  }
  if (std::ferror(file) != 0 || std::fflush(file) != 0) fail_to("write");
}

void close_checked(File file) {
  if (std::fclose(file.release()) != 0) fail_to("write");
}

/// Lists a hidden file for `remove_drafts`, if there is room.
class ListedDraft {
 public:
  static inline std::array<std::atomic<const char*>, 256> all{};

  explicit ListedDraft(const fs::path& path) {
    for (const char* none = nullptr;
         index_ < all.size() && !all.at(index_).compare_exchange_strong(none, path.c_str()); ++index_)
      none = nullptr;
  }
  ListedDraft(const ListedDraft&) = delete;
  ListedDraft& operator=(const ListedDraft&) = delete;
  ~ListedDraft() {
    if (index_ < all.size()) all.at(index_) = nullptr;
  }

 private:
  std::size_t index_ = 0;
};

void replace(const fs::path& target, const std::function<void(std::FILE*)>& fill) {
  struct stat old{};
  const bool existed = stat(target.c_str(), &old) == 0;
  if (existed && S_ISDIR(old.st_mode)) fail(Error::Kind::file, "cannot write: this is a directory");
  if (existed && access(target.c_str(), W_OK) != 0) fail_to("write");

  std::random_device random;
  const fs::path draft = target.parent_path() / fmt::format(".pixfuse-{:08x}{:08x}.tmp", random(), random());
  const ListedDraft listed(draft);
  File file = checked(std::fopen(draft.c_str(), "wbxe"), "write");
  try {
    if (existed) fchmod(fileno(file.get()), old.st_mode & ACCESSPERMS);  // Not every file system can.
    fill_and_flush(file.get(), fill);
    // An old file must not give way to one that a power cut would leave empty.
    if (existed && fsync(fileno(file.get())) != 0 && errno != EINVAL) fail_to("write");
    close_checked(std::move(file));
    if (std::rename(draft.c_str(), target.c_str()) != 0) fail_to("write");
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

}  // namespace

File open_to_read(const Place& place) {
  std::error_code ignored;
  if (fs::is_directory(place.path, ignored)) fail(Error::Kind::file, "this is a directory, not a file");
  return checked(place.path.empty() ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(place.path.c_str(), "rbe"),
                 "read");
}

void read_up_to(std::FILE* file, std::size_t limit, std::string& bytes) {
  struct stat status{};
  const std::size_t expected = fstat(fileno(file), &status) == 0 ? status.st_size : 0;
  while (bytes.size() < limit && std::feof(file) == 0) {
    const std::size_t had = bytes.size();
    // A byte more than the file has, so that one read also finds its end.
    bytes.resize(std::min(limit, had <= expected ? expected + 1 : 2 * had));
    bytes.resize(had + std::fread(bytes.data() + had, 1, bytes.size() - had, file));
    if (std::ferror(file) != 0) fail_to("read");
  }
}

bool is_stream(const Place& place) {
  std::error_code ignored;
  return place.path.empty() || fs::is_other(place.path, ignored) || is_descriptor(follow_links(place.path));
}

void write_whole(const Place& place, const std::function<void(std::FILE*)>& fill) {
  if (!is_stream(place)) return replace(follow_links(place.path), fill);
  File file = checked(
      place.path.empty() ? fdopen(dup(STDOUT_FILENO), "wb") : std::fopen(place.path.c_str(), "wbe"), "write");
  fill_and_flush(file.get(), fill);
  close_checked(std::move(file));
}

void remove_drafts() noexcept {
  for (const char* const path : ListedDraft::all) {
    if (path != nullptr) unlink(path);
  }
}

void widen_pipe(std::FILE* file) {
  constexpr int most_without_privilege = 1 << 20;
  fcntl(fileno(file), F_SETPIPE_SZ, most_without_privilege);
}

}  // namespace pf::io
