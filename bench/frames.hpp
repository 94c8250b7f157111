// Where a row's pixels lie in their buffers, and whether the right ones came out.
#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>
#include <vector>

#include "pixfuse/pipeline.hpp"
#include "workloads.hpp"

namespace pf::bench {

using Bytes = std::vector<std::byte>;

/// Every buffer on a GPU starts at a multiple of this.
inline constexpr int buffer_alignment = 256;

/// What an output buffer holds before it is written.
inline constexpr std::byte unwritten{0xA5};

/// The place in a buffer of an image or a batch. Its planes and images follow each other with no gap.
struct Frame {
  Shape shape;
  int pitch = 0;
  int offset = 0;

  [[nodiscard]] int row_bytes() const { return shape.width * shape.format.pixel_bytes(); }
  /// Of all planes and images.
  [[nodiscard]] int rows() const;
  [[nodiscard]] std::size_t buffer_bytes() const { return offset + std::size_t{1} * pitch * rows(); }
  [[nodiscard]] bool aligned_to(int bytes) const { return offset % bytes == 0 && pitch % bytes == 0; }
  [[nodiscard]] bool dense() const { return offset == 0 && pitch == row_bytes(); }

  template <class Byte>
  [[nodiscard]] auto view(Byte* buffer, Device device = {}) const {
    using Viewed = std::conditional_t<std::is_const_v<Byte>, ConstView, View>;
    return Viewed{buffer + offset, shape.width, shape.height, pitch, shape.format, device, shape.batch};
  }
};

struct Frames {
  Frame in, out;
  bool in_place = false;  ///< Then both lie in one buffer.
  /// If any, the images that the job reads in place of `in`, whose buffer holds them.
  std::vector<Frame> list{};
  std::vector<NamedArgument> params{};  ///< Those that set a generator's size. Its `in` is empty.

  /// What the job reads plus what it writes.
  [[nodiscard]] std::size_t bytes_moved() const;
};

Frames frames_of(const Workload& row, const Pipeline& pipeline);

/// Half of what the job moves, in and out.
Frames frames_of_copy(const Frames& job);

/// Limits on the error of the samples, in 8-bit codes.
struct Tolerance {
  double worst = std::numeric_limits<double>::infinity();
  double mean = std::numeric_limits<double>::infinity();
};

/// Bit for bit, the bytes around the image included.
inline constexpr Tolerance exact{.worst = 0};
inline constexpr Tolerance one_code{.worst = 1};

/// Throws, saying where or by how much, unless the buffers agree.
void check_result(const Frame& frame, const Bytes& actual, const Bytes& expected, Tolerance tolerance);

}  // namespace pf::bench
