// Reads a file that a pipeline names.
#include "ops/text_file.hpp"

#include <cstdio>
#include <memory>
#include <utility>

#include "base/characters.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"

namespace pf::ops {
namespace {

constexpr std::size_t piece_bytes = 65'536;
/// The largest LUT takes half of this, with every digit of a double.
constexpr std::size_t max_bytes = std::size_t{2} << 30U;

}  // namespace

TextFile::TextFile(std::string path, std::string_view what)
    : path_(std::move(path)), what_(what), file_(std::fopen(path_.c_str(), "rbe")) {
  if (!file_) fail_to_read();
}

TextFile::TextFile(std::string path, std::string_view what, std::string_view bytes)
    : path_(std::move(path)), what_(what), given_(bytes) {}

std::string_view TextFile::next_piece() {
  const std::size_t start = bytes_.size();
  if (start > max_bytes)
    fail(Error::Kind::file, "{}: {} is over {} bytes", path_, what_, with_commas(max_bytes));
  if (file_) {
    bytes_.resize(start + piece_bytes);
    bytes_.resize(start + std::fread(&bytes_[start], 1, piece_bytes, file_.get()));
    if (std::ferror(file_.get()) != 0) fail_to_read();
  } else {
    bytes_ += given_.substr(start, piece_bytes);
  }
  return std::string_view(bytes_).substr(start);
}

void TextFile::fail_to_read() const {
  fail(Error::Kind::file, "{}: cannot read {}: {}", path_, what_, system_cause());
}

std::any read_code_file(TextFile& file, std::string_view what, std::size_t max_bytes) {
  Source source{"", file.path()};
  for (std::string_view piece = file.next_piece(); !piece.empty(); piece = file.next_piece()) {
    source.text += piece;
    if (source.text.size() > max_bytes)
      fail(Error::Kind::file, "{}: {} is limited to {} bytes", file.path(), what, with_commas(max_bytes));
  }
  check_encoding(source);
  return std::make_shared<const Source>(std::move(source));
}

}  // namespace pf::ops
