// Writes each file beside its target, and then renames it. Where the file system allows, it has no name until
// it is whole, so that not even a kill leaves a part of it behind.
#include "io/atomic_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <random>
#include <set>
#include <tuple>

#include "base/fork_guard.hpp"
#include "base/strings.hpp"
#include "io/transfer.hpp"

namespace pf::io {
namespace {

namespace fs = std::filesystem;

/// The unfinished files that have names.
struct HiddenFiles {
  std::mutex mutex;
  std::set<fs::path> paths;
};

HiddenFiles& hidden_files() {
  static auto* const all = new HiddenFiles;  // A signal may come while the process ends.
  return *all;
}

std::string link_to(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

}  // namespace

/// Its errors give the cause alone.
class AtomicFiles::Pending {
 public:
  explicit Pending(Place place) : place(std::move(place)) {}
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;
  ~Pending() {
    if (hidden_.empty()) return;
    unlink(hidden_.c_str());
    const ForkGuard fork_guard;
    const std::scoped_lock lock(hidden_files().mutex);
    hidden_files().paths.erase(hidden_);
  }

  void open() {
    if (!is_stream(place)) return open_beside(follow_links(place.path));
    file =
        checked(place.path.empty() ? fdopen(dup(STDOUT_FILENO), "wb") : std::fopen(place.path.c_str(), "wbe"),
                "write");
    widen_pipe(file.get());
  }

  /// Does all that may fail for want of room.
  void close() {
    const int descriptor = fileno(file.get());
    // An old file must not give way to one that a power cut would leave empty.
    if (replaces_ && fsync(descriptor) != 0 && errno != EINVAL) fail_to("write");
    if (!target_.empty() && hidden_.empty()) {
      take_hidden_name([&](const char* name) {
        if (linkat(AT_FDCWD, link_to(descriptor).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
          fail_to("write");
      });
    }
    if (std::fclose(file.release()) != 0) fail_to("write");
  }

  void rename() const {
    if (!target_.empty() && std::rename(hidden_.c_str(), target_.c_str()) != 0) fail_to("write");
  }

  const Place place;
  File file;

 private:
  void open_beside(const fs::path& target) {
    target_ = target;
    struct stat old{};
    replaces_ = stat(target.c_str(), &old) == 0;
    if (replaces_ && S_ISDIR(old.st_mode)) fail(Error::Kind::file, "cannot write: this is a directory");
    if (replaces_ && access(target.c_str(), W_OK) != 0) fail_to("write");

    const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
    const int nameless = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (nameless >= 0 && access(link_to(nameless).c_str(), F_OK) == 0) file.reset(fdopen(nameless, "wb"));
    if (file == nullptr) {
      if (nameless >= 0) ::close(nameless);
      take_hidden_name([&](const char* name) { file = checked(std::fopen(name, "wbxe"), "write"); });
    }
    if (!replaces_) return;
    const int descriptor = fileno(file.get());  // Not every user or file system can do these.
    std::ignore = fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, -1, old.st_gid) == 0;
    fchmod(descriptor, old.st_mode & ACCESSPERMS);
  }

  void take_hidden_name(const std::function<void(const char*)>& create) {
    std::random_device random;
    fs::path path = target_.parent_path() / fmt::format(".pixfuse-{:08x}{:08x}.tmp", random(), random());
    const ForkGuard fork_guard;
    const std::scoped_lock lock(hidden_files().mutex);
    create(path.c_str());
    hidden_ = std::move(path);
    hidden_files().paths.insert(hidden_);
  }

  fs::path target_;  // Empty for a stream.
  fs::path hidden_;  // Empty while it has no name.
  bool replaces_ = false;
};

AtomicFiles::AtomicFiles(std::span<const Place> places) {
  for (const Place& place : places)
    naming(place, [&] { files_.emplace_back(std::make_unique<Pending>(place))->open(); });
}

AtomicFiles::~AtomicFiles() = default;

void AtomicFiles::write(std::size_t index, const std::function<void(std::FILE*)>& fill) {
  const Place& place = files_[index]->place;
  std::FILE* const file = files_[index]->file.get();
  naming(place, [&] {
    try {
      fill(file);
    } catch (const Error&) {
      if (std::ferror(file) == 0) throw;  // Otherwise the system knows the cause better than the codec.
    }
  });
  if (std::ferror(file) == 0 && std::fflush(file) == 0) return;
  const bool is_closed = errno == EPIPE && files_.size() == 1;
  const std::string message = fmt::format("{}: cannot write: {}", place.name, system_cause());
  if (is_closed) throw PipeClosed(Error::Kind::file, message);
  throw Error(Error::Kind::file, message);
}

void AtomicFiles::commit() {
  for (const auto& file : files_) naming(file->place, [&] { file->close(); });
  for (const auto& file : files_) naming(file->place, [&] { file->rename(); });
}

void abandon_unfinished_files() {
  hidden_files().mutex.lock();
  for (const fs::path& path : hidden_files().paths) unlink(path.c_str());
}

}  // namespace pf::io
