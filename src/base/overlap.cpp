// Which bytes views share.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "base/views.hpp"

namespace pf {
namespace {

struct Dimension {
  std::ptrdiff_t stride = 0;  ///< 0 where there is only one.
  int size = 1;

  friend bool operator==(const Dimension&, const Dimension&) = default;
};

/// Rows of one length, repeated along three dimensions: rows, planes and images.
struct Lattice {
  std::intptr_t origin = 0;
  std::ptrdiff_t row_bytes = 0;
  std::array<Dimension, 3> dimensions{};

  friend bool operator==(const Lattice&, const Lattice&) = default;
};

/// A view's bytes: one lattice, or for YUV one a plane.
class Lattices {
 public:
  explicit Lattices(const ConstView& view) : size_(view.format.is_yuv() ? view.format.planes() : 1) {
    const auto along = [](std::ptrdiff_t stride, int size) { return Dimension{size > 1 ? stride : 0, size}; };
    for (int p = 0; p < size_; ++p) {
      const PlaneRows plane = plane_of(view, p);
      all_[p] = {reinterpret_cast<std::intptr_t>(plane.data),
                 plane.row_bytes,
                 {along(plane.pitch, plane.rows), along(view.plane_stride, view.format.planes() / size_),
                  along(plane.batch_stride, view.batch)}};
    }
  }

  [[nodiscard]] const Lattice* begin() const { return all_.data(); }
  [[nodiscard]] const Lattice* end() const { return all_.data() + size_; }

 private:
  std::array<Lattice, 3> all_{};
  int size_;
};

/// With a period, it leaves out the dimensions whose strides are multiples of that.
ByteRange extent(const Lattice& lattice, std::ptrdiff_t period = 0) {
  ByteRange bytes{lattice.origin, lattice.origin + lattice.row_bytes};
  for (const auto [stride, size] : lattice.dimensions) {
    if (period == 0 || stride % period != 0) (stride < 0 ? bytes.begin : bytes.end) += stride * (size - 1);
  }
  return bytes;
}

/// Whether each keeps to a band of its own in every period, as boxes side by side do in every row, and the
/// planes of a batch in every image.
bool alternate(const Lattice& a, const Lattice& b, std::ptrdiff_t period) {
  if (period == 0) return false;
  const ByteRange first = extent(a, period);
  const ByteRange second = extent(b, period);
  const std::ptrdiff_t offset = ((second.begin - first.begin) % period + period) % period;
  return offset >= first.end - first.begin && offset + (second.end - second.begin) <= period;
}

bool may_overlap(const Lattice& a, const Lattice& b) {
  const ByteRange first = extent(a);
  const ByteRange second = extent(b);
  if (first.end <= second.begin || second.end <= first.begin) return false;
  const auto separates = [&](Dimension d) { return alternate(a, b, std::abs(d.stride)); };
  return std::ranges::none_of(a.dimensions, separates) && std::ranges::none_of(b.dimensions, separates);
}

bool overlaps_itself(Lattice lattice) {
  std::ranges::sort(lattice.dimensions, {}, [](Dimension d) { return std::abs(d.stride); });
  std::ptrdiff_t span = lattice.row_bytes;
  for (const auto [stride, size] : lattice.dimensions) {
    if (size > 1 && std::abs(stride) < span) return true;
    span += std::abs(stride) * (size - 1);
  }
  return false;
}

bool overlaps_any(const Lattice& a, std::span<const Lattice> others) {
  return std::ranges::any_of(others, [&](const Lattice& b) { return may_overlap(a, b); });
}

}  // namespace

bool may_overlap(const ConstView& a, const ConstView& b) {
  const Lattices others(b);
  return std::ranges::any_of(Lattices(a), [&](const Lattice& one) { return overlaps_any(one, others); });
}

bool same_pixels(const ConstView& a, const ConstView& b) {
  return a.width == b.width && a.format.subsampling == b.format.subsampling &&
         std::ranges::equal(Lattices(a), Lattices(b));
}

bool overlaps_itself(const ConstView& view) {
  const Lattices all(view);
  return std::ranges::any_of(all, [&](const Lattice& one) {
    return overlaps_itself(one) || overlaps_any(one, {all.begin(), &one});
  });
}

}  // namespace pf
