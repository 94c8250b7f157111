// The pixfuse program. It hands `view` to a program of its own, so that no other command loads SDL.
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "commands.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

/// `words` start with the command, whose place the viewer's name takes.
[[noreturn]] void become_viewer(char** words) {
  std::string viewer = std::filesystem::read_symlink("/proc/self/exe").replace_filename("pixfuse-view");
  words[0] = viewer.data();
  execv(words[0], words);
  if (errno != ENOENT) fail(Error::Kind::file, "{}: cannot run: {}", viewer, system_cause());
  fail(Error::Kind::file,
       "the viewer, {}, is not installed; it is built where SDL2, SDL2_ttf and fontconfig are found, and by "
       "'./dev view'",
       viewer);
}

}  // namespace
}  // namespace pf::cli

int main(int argc, char** argv) {
  return pf::cli::perform({argv + 1, argv + argc},
                          [&](const pf::cli::JobArgs&) -> int { pf::cli::become_viewer(argv + 1); });
}
