// A signature, a version and a checksum, and then numbers and strings.
#include "runtime/compiled_file.hpp"

#include "base/checksum.hpp"
#include "base/fail.hpp"

namespace pf::runtime {
namespace {

/// As PNG's does, it shows a transfer that has changed line ends.
constexpr std::string_view signature = "\x89PFK\r\n\x1A\n";
constexpr std::uint64_t version = 1;

void put(std::string& bytes, std::uint64_t number) {
  for (unsigned i = 0; i < sizeof number; ++i) bytes += static_cast<char>(number >> 8 * i);
}

void put(std::string& bytes, std::string_view text) {
  put(bytes, text.size());
  bytes += text;
}

struct Fields {
  std::string_view rest, name;

  [[noreturn]] void fail_as_damaged() const {
    fail(Error::Kind::file, "{}: the compiled pipeline is damaged or cut short; compile it again", name);
  }

  std::string_view take(std::uint64_t size) {
    if (size > rest.size()) fail_as_damaged();
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned i = 0; const unsigned char byte : take(sizeof value))
      value |= std::uint64_t{byte} << 8 * i++;
    return value;
  }

  std::string_view text() { return take(number()); }
};

}  // namespace

std::string to_bytes(const CompiledFile& file) {
  std::string body;
  put(body, file.text);
  put(body, file.files.size());
  for (const auto& [name, bytes] : file.files) {
    put(body, name);
    put(body, bytes);
  }
  put(body, file.kernels.size());
  for (const auto& [architecture, source, log, binary] : file.kernels) {
    put(body, architecture);
    put(body, source);
    put(body, log);
    put(body, binary);
  }
  std::string bytes(signature);
  put(bytes, version);
  put(bytes, checksum(body));
  return bytes + body;
}

void check_compiled_signature(std::string_view head, std::string_view name) {
  if (!head.starts_with(signature))
    fail(Error::Kind::file, "{}: this is no compiled pipeline; 'pixfuse compile' makes one of pipeline text",
         name);
}

CompiledFile read_compiled(std::string_view bytes, std::string_view name) {
  check_compiled_signature(bytes, name);
  Fields fields{bytes.substr(signature.size()), name};
  if (const std::uint64_t found = fields.number(); found != version) {
    fail(Error::Kind::file,
         "{}: its format has the version {}, and this release reads {}; it is from a later one, or damaged",
         name, found, version);
  }
  if (const std::uint64_t sum = fields.number(); sum != checksum(fields.rest)) fields.fail_as_damaged();
  CompiledFile file{fields.text()};
  for (std::uint64_t left = fields.number(); left > 0; --left)
    file.files.push_back({std::string(fields.text()), fields.text()});
  for (std::uint64_t left = fields.number(); left > 0; --left)
    file.kernels.push_back({static_cast<int>(fields.number()), fields.number(), std::string(fields.text()),
                            std::string(fields.text())});
  return file;
}

}  // namespace pf::runtime
