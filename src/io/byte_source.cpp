// Reads ahead by whatever a pipe holds already, so that it never waits for a byte that nobody needs yet.
#include "io/byte_source.hpp"

#include <sys/ioctl.h>

#include <algorithm>

#include "io/files.hpp"

namespace pf::io {

bool ByteSource::has(std::uint64_t size) {
  constexpr std::uint64_t largest_read = 1 << 20;
  while (bytes_.size() < size && file_ != nullptr && std::feof(file_) == 0) {
    int waiting = 0;
    ioctl(fileno(file_), FIONREAD, &waiting);
    const std::size_t had = bytes_.size();
    const std::size_t more = std::min(std::max<std::uint64_t>(size - had, waiting), largest_read);
    buffer_.erase(0, buffer_.size() - had);
    if (had + more > buffer_.capacity()) {
      const std::size_t room = std::max(had + more, 2 * buffer_.capacity());
      if (reserve_) reserve_(room - buffer_.capacity());
      buffer_.reserve(room);
    }
    buffer_.resize(had + more);
    buffer_.resize(had + std::fread(buffer_.data() + had, 1, more, file_));
    bytes_ = buffer_;
    if (std::ferror(file_) != 0) fail_to("read");
  }
  return bytes_.size() >= size;
}

std::size_t padding_at(ByteSource& source, std::size_t at) {
  using namespace std::string_view_literals;
  if (!source.has(at + 1)) return 0;
  const std::string_view rest = source.bytes().substr(at);
  const std::size_t run = std::min(rest.find_first_not_of("\0\t\n\r \xFF"sv), rest.size());
  const bool ends_in_jpeg = run > 0 && rest[run - 1] == '\xFF' && source.at(at + run, 1) == "\xD8";
  return ends_in_jpeg ? run - 1 : run;
}

bool drop_padding(ByteSource& source) {
  while (const std::size_t size = padding_at(source, 0)) source.drop(size);
  return !source.bytes().empty();
}

}  // namespace pf::io
