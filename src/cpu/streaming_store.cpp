// Cuts a run at the edges of cache lines.
#include "cpu/streaming_store.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace pf::cpu {

void StreamingStore::open(std::byte* to) {
  to_ = to;
  held_ = 0;
}

void StreamingStore::send(int bytes) {
  const std::byte* from = strip() - held_;
  held_ += bytes;
  const auto advance = [&](std::ptrdiff_t sent) {
    from += sent;
    to_ += sent;
    held_ -= sent;
  };
  if (const auto to_edge = static_cast<std::ptrdiff_t>(-reinterpret_cast<std::uintptr_t>(to_) % line_bytes);
      to_edge != 0) {
    const std::ptrdiff_t size = std::min(to_edge, held_);
    std::memcpy(to_, from, size);
    advance(size);
  }
  loops_.copy(from, to_, held_ / line_bytes);
  advance(held_ - held_ % line_bytes);
  if (held_ > 0) std::memmove(strip() - line_bytes, strip() + bytes - line_bytes, line_bytes);
}

void StreamingStore::close() {
  if (held_ > 0) std::memcpy(to_, strip() - held_, held_);
}

}  // namespace pf::cpu
