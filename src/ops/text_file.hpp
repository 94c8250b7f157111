// Reads a file that a pipeline names, a piece at a time, so that an endless one can be refused.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace pf::ops {

/// Its failures are file errors that name the path.
class TextFile {
 public:
  /// `what` is for messages, as in "the shader".
  TextFile(std::string path, std::string_view what);

  /// Empty at the end of the file. It lasts until the next call.
  std::string_view next_piece();

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  [[noreturn]] void fail_to_read() const;

  std::string path_;
  std::string_view what_;
  std::string buffer_;
  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace pf::ops
