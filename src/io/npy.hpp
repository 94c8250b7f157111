// Writes frames as one .npy batch, whose length is known only after the last.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "pixfuse/image.hpp"

namespace pf::io {

class NpyBatchWriter {
 public:
  /// A file gets each frame as it comes, and its header anew at the end. A stream cannot go back, so its
  /// frames are held until then.
  NpyBatchWriter(const Shape& frame, std::string source_axes, bool is_stream)
      : frame_(frame), source_axes_(std::move(source_axes)), is_stream_(is_stream) {}

  void append(const Image& frame, std::FILE* file);
  void finish(std::FILE* file) const;

 private:
  Shape frame_;
  std::string source_axes_;
  bool is_stream_;
  std::uint64_t frames_ = 0;
  std::vector<std::string> held_;
};

}  // namespace pf::io
