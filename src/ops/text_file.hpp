// The files that a pipeline names, which it reads once and then holds.
#pragma once

#include <any>
#include <string>
#include <string_view>
#include <utility>

#include "base/owned.hpp"

namespace pf::ops {

/// Gives a file a piece at a time, so that an endless one can be refused, and gathers what it has given. Its
/// failures are file errors that name the path.
class TextFile {
 public:
  /// `what` is for messages, as in "the shader".
  TextFile(std::string path, std::string_view what);
  /// With these bytes in place of the file's. They have to outlive it.
  TextFile(std::string path, std::string_view what, std::string_view bytes);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Empty at the end of the file. It lasts until the next call.
  std::string_view next_piece();

  /// All the pieces so far.
  std::string bytes() && { return std::move(bytes_); }

 private:
  [[noreturn]] void fail_to_read() const;

  std::string path_;
  std::string_view what_;
  File file_;
  std::string_view given_;  // If there is no file.
  std::string bytes_;
};

/// Reads to the end, and gives a shared `Source`. `what` is for messages, as in "a shader".
std::any read_code_file(TextFile& file, std::string_view what, std::size_t max_bytes);

/// How an op reads the file that its argument `file` names.
struct FileReader {
  std::string_view what{};                     ///< For messages, as in "the shader".
  std::any (*read)(TextFile& file) = nullptr;  ///< Reads to the end, and gives what `Args::file` then has.
};

/// A file as it was when its pipeline was made.
struct HeldFile {
  std::string bytes;
  std::any content;
};

}  // namespace pf::ops
