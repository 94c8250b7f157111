// Opens, reads and replaces files.
#include "io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <random>
#include <set>
#include <system_error>
#include <tuple>

#include "base/fail.hpp"
#include "base/fork_guard.hpp"
#include "base/strings.hpp"

namespace pf::io {
namespace {

namespace fs = std::filesystem;

constexpr int max_link_hops = 40;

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

void close_checked(File file) {
  if (std::fclose(file.release()) != 0) fail_to("write");
}

/// The hidden files that have names.
struct Drafts {
  std::mutex mutex;
  std::set<fs::path> paths;
};

Drafts& drafts() {
  static auto* const all = new Drafts;  // A signal may come while the process ends.
  return *all;
}

/// A new file beside its target. Where the file system allows, it has no name until it is whole, so that not
/// even a kill leaves a part of it behind.
class Draft {
 public:
  explicit Draft(const fs::path& folder) : path_(folder / hidden_name()) {
    const int nameless =
        open(folder.empty() ? "." : folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (nameless >= 0 && access(link_to(nameless).c_str(), F_OK) == 0) file_.reset(fdopen(nameless, "wb"));
    if (file_ != nullptr) return;
    if (nameless >= 0) close(nameless);
    take_name([&] { file_ = checked(std::fopen(path_.c_str(), "wbxe"), "write"); });
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!has_name_) return;
    unlink(path_.c_str());
    const ForkGuard fork_guard;
    const std::scoped_lock lock(drafts().mutex);
    drafts().paths.erase(path_);
  }

  [[nodiscard]] std::FILE* file() const { return file_.get(); }

  void become(const fs::path& target) {
    if (!has_name_) {
      take_name([&] {
        if (linkat(AT_FDCWD, link_to(fileno(file())).c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) !=
            0)
          fail_to("write");
      });
    }
    close_checked(std::move(file_));
    if (std::rename(path_.c_str(), target.c_str()) != 0) fail_to("write");
  }

 private:
  static std::string hidden_name() {
    std::random_device random;
    return fmt::format(".pixfuse-{:08x}{:08x}.tmp", random(), random());
  }

  static std::string link_to(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

  void take_name(const auto& create) {
    const ForkGuard fork_guard;
    const std::scoped_lock lock(drafts().mutex);
    create();
    has_name_ = true;
    drafts().paths.insert(path_);
  }

  fs::path path_;
  File file_;
  bool has_name_ = false;
};

void replace(const fs::path& target, const std::function<void(std::FILE*)>& fill) {
  struct stat old{};
  const bool existed = stat(target.c_str(), &old) == 0;
  if (existed && S_ISDIR(old.st_mode)) fail(Error::Kind::file, "cannot write: this is a directory");
  if (existed && access(target.c_str(), W_OK) != 0) fail_to("write");

  Draft draft(target.parent_path());
  const int descriptor = fileno(draft.file());
  if (existed) {  // Not every user or file system can do these.
    std::ignore = fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, -1, old.st_gid) == 0;
    fchmod(descriptor, old.st_mode & ACCESSPERMS);
  }
  if (!fill_and_flush(draft.file(), fill)) fail_to("write");
  // An old file must not give way to one that a power cut would leave empty.
  if (existed && fsync(descriptor) != 0 && errno != EINVAL) fail_to("write");
  draft.become(target);
}

}  // namespace

void fail_to(std::string_view action) { fail(Error::Kind::file, "cannot {}: {}", action, system_cause()); }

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

bool fill_and_flush(std::FILE* file, const std::function<void(std::FILE*)>& fill) {
  try {
    fill(file);
  } catch (const Error&) {
    if (std::ferror(file) == 0) throw;  // Otherwise the system knows the cause better than the codec.
  }
  return std::ferror(file) == 0 && std::fflush(file) == 0;
}

void write_whole(const Place& place, const std::function<void(std::FILE*)>& fill) {
  if (!is_stream(place)) return replace(follow_links(place.path), fill);
  File file = checked(
      place.path.empty() ? fdopen(dup(STDOUT_FILENO), "wb") : std::fopen(place.path.c_str(), "wbe"), "write");
  if (!fill_and_flush(file.get(), fill)) fail_to("write");
  close_checked(std::move(file));
}

void abandon_unfinished_files() {
  drafts().mutex.lock();
  for (const fs::path& path : drafts().paths) unlink(path.c_str());
}

void widen_pipe(std::FILE* file) {
  constexpr int most_without_privilege = 1 << 20;
  fcntl(fileno(file), F_SETPIPE_SZ, most_without_privilege);
}

}  // namespace pf::io
