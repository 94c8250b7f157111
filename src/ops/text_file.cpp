// Reads a file that a pipeline names.
#include "ops/text_file.hpp"

#include <cstdio>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace pf::ops {
namespace {

constexpr std::size_t piece_bytes = 65'536;

}  // namespace

TextFile::TextFile(std::string path, std::string_view what)
    : path_(std::move(path)),
      what_(what),
      buffer_(piece_bytes, '\0'),
      file_(std::fopen(path_.c_str(), "rb")) {
  if (!file_) fail_to_read();
}

std::string_view TextFile::next_piece() {
  const std::size_t size = std::fread(buffer_.data(), 1, buffer_.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail_to_read();
  return {buffer_.data(), size};
}

void TextFile::fail_to_read() const {
  fail(Error::Kind::file, "{}: cannot read {}: {}", path_, what_, system_cause());
}

}  // namespace pf::ops
