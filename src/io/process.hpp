// Another program, which runs beside this one.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "base/owned.hpp"

namespace pf::io {

using Words = std::vector<std::string>;

/// No shell sees its words.
class Process {
 public:
  /// What it gets as its standard input and output, and as descriptor 3. Null is /dev/null.
  struct Files {
    std::FILE *input = nullptr, *output = nullptr, *third = nullptr;
  };

  /// Seeks the first word on the PATH. Throws if it cannot be started.
  Process(const Words& words, const Files& files);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Ends it, unless it has been waited for.
  ~Process();

  /// Says whether it has succeeded.
  bool wait();
  /// The last lines that it has put on standard error.
  [[nodiscard]] std::string errors() const;

 private:
  File errors_;
  pid_t id_ = 0;
  int status_ = 0;
};

/// The end to read, and the end to write.
std::pair<File, File> make_pipe();
/// Likewise, but of sockets, to which `send` can write without a signal if the reader has gone.
std::pair<File, File> make_socket_pair();

}  // namespace pf::io
