// Works plane by plane, since the chroma rows of 4:2:0 alternate between the fields too.
#include "io/fields.hpp"

#include <cstdint>
#include <cstring>

#include "base/views.hpp"

namespace pf::io {
namespace {

std::byte* row_at(const PlaneRows& plane, int image, int y) {
  return plane.data + image * plane.batch_stride + y * plane.pitch;
}

template <class Sample>
void interpolate_row(const PlaneRows& plane, int image, int y) {
  const auto row = [&](int at) { return reinterpret_cast<Sample*>(row_at(plane, image, at)); };
  const Sample* above = row(y > 0 ? y - 1 : y + 1);
  const Sample* below = row(y + 1 < plane.rows ? y + 1 : y - 1);
  Sample* between = row(y);
  const std::size_t samples = plane.row_bytes / sizeof(Sample);
  for (std::size_t x = 0; x < samples; ++x) between[x] = (above[x] + below[x] + 1) / 2;
}

}  // namespace

void split_fields(const View& pair, bool is_interlaced) {
  const auto interpolate =
      pair.format.type == SampleType::u16 ? interpolate_row<std::uint16_t> : interpolate_row<std::uint8_t>;
  for (int index = 0; index < pair.format.planes(); ++index) {
    const PlaneRows plane = plane_of(pair.resolved(), index);
    for (int y = 0; y < plane.rows; ++y)
      std::memcpy(row_at(plane, 1, y), row_at(plane, 0, y), plane.row_bytes);
    if (!is_interlaced || plane.rows == 1) continue;
    for (int y = 0; y < plane.rows; ++y) interpolate(plane, 1 - y % 2, y);
  }
}

void weave_fields(const ConstView& pair, bool starts_with_second, const View& frame) {
  for (int index = 0; index < pair.format.planes(); ++index) {
    const PlaneRows from = plane_of(pair.resolved(), index), to = plane_of(frame.resolved(), index);
    for (int y = 0; y < to.rows; ++y)
      std::memcpy(row_at(to, 0, y), row_at(from, (y + (starts_with_second ? 1 : 0)) % 2, y), to.row_bytes);
  }
}

}  // namespace pf::io
