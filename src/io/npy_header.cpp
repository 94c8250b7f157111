// Reads and writes the header of a .npy file.
#include "io/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/fail.hpp"
#include "io/binary.hpp"

namespace pf::io {
namespace {

/// As in NumPy.
constexpr std::size_t max_axes = 64;

std::string_view take(std::string_view& bytes, std::size_t size) {
  if (bytes.size() < size) throw CutShort("the file is cut short, within its .npy header");
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

std::size_t take_little_endian(std::string_view& bytes, int size) {
  return number_at(take(bytes, size), 0, size, std::endian::little);
}

/// Reads the value of one key of the dict.
class Field {
 public:
  Field(std::string_view dict, std::string_view key) : key_(key) {
    const std::size_t at = dict.find(key);
    if (at == std::string_view::npos) refuse();
    rest_ = dict.substr(at + key.size());
    if (!accept_quote() || !accept(":")) refuse();
  }

  std::string string() {
    if (accept("[")) fail(Error::Kind::file, "a structured dtype holds no image; save one of its fields");
    if (!accept_quote()) refuse();
    return std::string(rest_.substr(0, std::min<std::size_t>(rest_.find_first_of("'\""), 16)));
  }

  bool flag() {
    if (accept("True")) return true;
    if (!accept("False")) refuse();
    return false;
  }

  std::vector<std::uint64_t> tuple() {
    if (!accept("(")) refuse();
    std::vector<std::uint64_t> numbers;
    while (!accept(")")) {
      if (numbers.size() == max_axes) fail(Error::Kind::file, "an array has at most {} axes", max_axes);
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), numbers.emplace_back());
      if (error != std::errc()) refuse();
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // As Python 2 wrote them.
      accept(",");
    }
    return numbers;
  }

 private:
  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool accept_quote() { return accept("'") || accept("\""); }

  [[noreturn]] void refuse() const { fail(Error::Kind::file, "the .npy header has no valid '{}'", key_); }

  std::string_view key_;
  std::string_view rest_;
};

}  // namespace

NpyHeader take_npy_header(std::string_view& bytes) {
  take(bytes, npy_magic.size());
  const std::size_t major = take_little_endian(bytes, 1);
  const std::size_t minor = take_little_endian(bytes, 1);
  if (major < 1 || major > 3) {
    fail(Error::Kind::file, "version {}.{} of the .npy format is unknown; 1 to 3 are read", major, minor);
  }
  const std::string_view dict = take(bytes, take_little_endian(bytes, major == 1 ? 2 : 4));
  return {Field(dict, "descr").string(), Field(dict, "fortran_order").flag(), Field(dict, "shape").tuple()};
}

std::string to_bytes(const NpyHeader& header) {
  constexpr std::size_t preamble = npy_magic.size() + 4;
  constexpr std::size_t alignment = 64;
  std::string dict = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}", header.descr,
                                 header.fortran_order ? "True" : "False", fmt::join(header.shape, ", "),
                                 header.shape.size() == 1 ? "," : "");
  dict.append(alignment - 1 - (preamble + dict.size()) % alignment, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(dict.size() % 256),
                                       static_cast<char>(dict.size() / 256)};
  return std::string(npy_magic) + version_and_length + dict;
}

}  // namespace pf::io
