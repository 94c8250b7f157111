// Reads a file that a pipeline names, a piece at a time, so that an endless one can be refused.
#pragma once

#include <string>
#include <string_view>

#include "base/owned.hpp"

namespace pf::ops {

/// Its failures are file errors that name the path.
class TextFile {
 public:
  /// `what` is for messages, as in "the shader".
  TextFile(std::string path, std::string_view what);

  /// Empty at the end of the file. It lasts until the next call.
  std::string_view next_piece();

 private:
  [[noreturn]] void fail_to_read() const;

  std::string path_;
  std::string_view what_;
  std::string buffer_;
  File file_;
};

}  // namespace pf::ops
