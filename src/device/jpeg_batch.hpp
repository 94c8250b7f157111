// JPEGs that a device is decoding together.
#pragma once

#include <span>
#include <vector>

#include "base/jpeg_scan.hpp"
#include "plan/box.hpp"

namespace pf::device {

/// It finds every block of every picture as soon as it is made, and makes pixels only once it knows which are
/// needed. Those are libjpeg-turbo's in every byte, or else the picture is called irregular.
///
/// It may be dropped as soon as the last work that reads its pixels is on its stream.
class JpegBatch {
 public:
  virtual ~JpegBatch() = default;

  /// Resolved, and in its scan's shape.
  [[nodiscard]] virtual ConstView view(int picture) const = 0;

  /// Starts to make a box of each picture.
  virtual void transform(std::span<const plan::Box> boxes) = 0;

  /// Waits, and gives the pictures that are damaged or unusual in any way. The host has to judge those.
  [[nodiscard]] virtual std::vector<int> irregular() const = 0;

  /// About what a batch takes of the device's memory for such a picture.
  [[nodiscard]] static std::size_t bytes_for(const JpegScan& scan) {
    constexpr std::size_t tables = 64 << 10;
    return tables + scan.bytes.size() * 9 / 4 + dense_bytes(scan.shape) * 5 / 4;
  }
};

}  // namespace pf::device
