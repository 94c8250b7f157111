// Standard error goes to a file without a name, so the program never waits for it to be read.
#include "io/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "io/files.hpp"

namespace pf::io {
namespace {

std::pair<File, File> ends_of(const std::array<int, 2>& descriptors) {
  File reading = checked(fdopen(descriptors[0], "rb"), "make a pipe");
  return {std::move(reading), checked(fdopen(descriptors[1], "wb"), "make a pipe")};
}

}  // namespace

Process::Process(const Words& words, const Files& files)
    : errors_(checked(fdopen(memfd_create("errors", MFD_CLOEXEC), "rb"), "start a program")) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const Owned<posix_spawn_file_actions_t, posix_spawn_file_actions_destroy> own_actions(&actions);
  for (int number = 0; std::FILE* const file : {files.input, files.output, errors_.get(), files.third}) {
    file != nullptr ? posix_spawn_file_actions_adddup2(&actions, fileno(file), number++)
                    : posix_spawn_file_actions_addopen(&actions, number++, "/dev/null", O_RDWR, 0);
  }
  // It would inherit the signals that this program blocks or ignores.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const Owned<posix_spawnattr_t, posix_spawnattr_destroy> own_attributes(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  errno = posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(), environ);
  if (errno != 0) fail_to("start " + words[0]);
}

Process::~Process() {
  if (id_ != 0) kill(id_, SIGKILL);
  wait();
}

bool Process::wait() {
  while (id_ != 0 && waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return status_ == 0;
}

std::string Process::errors() const {
  constexpr off_t most_bytes = 1000;
  const off_t start = std::max<off_t>(lseek(fileno(errors_.get()), 0, SEEK_END) - most_bytes, 0);
  std::string text(most_bytes, '\0');
  text.resize(std::max<ssize_t>(pread(fileno(errors_.get()), text.data(), text.size(), start), 0));
  if (start > 0) text.erase(0, text.find('\n') + 1);
  text.erase(text.find_last_not_of(" \r\n") + 1);
  if (WIFSIGNALED(status_))
    text += fmt::format("{}it was ended by signal {}", text.empty() ? "" : "\n", WTERMSIG(status_));
  return text;
}

std::pair<File, File> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to("make a pipe");
  return ends_of(ends);
}

std::pair<File, File> make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to("make a pipe");
  return ends_of(ends);
}

}  // namespace pf::io
