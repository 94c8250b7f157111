// Opens and reads files, and tells them from streams.
#include "io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace pf::io {
namespace {

namespace fs = std::filesystem;

constexpr int max_link_hops = 40;

/// As /dev/stdout and /dev/fd/3 lead to. Such a link stands for an open file, not for its name.
bool is_descriptor(const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = fs::canonical(path.parent_path(), ignored);
  return folder.native().starts_with("/proc/") && folder.filename() == "fd";
}

}  // namespace

void fail_to(std::string_view action) { fail(Error::Kind::file, "cannot {}: {}", action, system_cause()); }

File checked(std::FILE* file, std::string_view action) {
  if (file == nullptr) fail_to(action);
  return File(file);
}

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

fs::path follow_links(fs::path path) {
  std::error_code ignored;
  for (int hops = 0; fs::is_symlink(path, ignored) && !is_descriptor(path); ++hops) {
    if (hops == max_link_hops) fail(Error::Kind::file, "cannot write: its symbolic links form a loop");
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

bool is_stream(const Place& place) {
  std::error_code ignored;
  return place.path.empty() || fs::is_other(place.path, ignored) || is_descriptor(follow_links(place.path));
}

void widen_pipe(std::FILE* file) {
  constexpr int most_without_privilege = 1 << 20;
  fcntl(fileno(file), F_SETPIPE_SZ, most_without_privilege);
}

}  // namespace pf::io
