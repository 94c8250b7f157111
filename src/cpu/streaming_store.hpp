// Writes a large output past the cache. An ordinary store first reads its line from memory, which doubles the
// traffic.
#pragma once

#include <cstddef>

#include "cpu/float_rows.hpp"

namespace pf::cpu {

/// An output of this many bytes would not stay in the cache for its reader anyway.
inline constexpr std::size_t least_streamed_bytes = 16 << 20;

/// Takes the strips of a run of memory in turn. Only the lines at its two ends get ordinary stores.
class StreamingStore {
 public:
  /// A strip's bytes, in whole lines. Only the last strip of a run may have fewer.
  explicit StreamingStore(int strip_bytes) : buffer_(1, (line_bytes + strip_bytes) / 4) {}

  /// Starts a run there.
  void open(std::byte* to);
  /// Where the next strip is to be made.
  [[nodiscard]] std::byte* strip() const { return reinterpret_cast<std::byte*>(buffer_[0]) + line_bytes; }
  void send(int bytes);
  void close();

 private:
  FloatRows buffer_;
  std::byte* to_ = nullptr;
  std::ptrdiff_t held_ = 0;  // The bytes before strip() that wait for the rest of their line.
  StreamLoops loops_ = stream_loops();
};

}  // namespace pf::cpu
