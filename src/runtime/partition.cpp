// Edges lie where they keep a piece as aligned as its image.
#include "runtime/partition.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "base/formats.hpp"

namespace pf::runtime {
namespace {

using plan::Box;

constexpr int row_grain = 2;
constexpr int column_grain = 64;

Box band_of(Box box, int index, int pieces, bool of_columns, int grain) {
  const auto narrow = [&](int& begin, int& end) {
    std::tie(begin, end) =
        std::pair(edge(begin, end, index, pieces, grain), edge(begin, end, index + 1, pieces, grain));
  };
  of_columns ? narrow(box.left, box.right) : narrow(box.top, box.bottom);
  return box;
}

}  // namespace

int edge(int begin, int end, int index, int pieces, int grain) {
  if (index == 0 || index == pieces) return index == 0 ? begin : end;
  const auto exact = static_cast<int>(begin + std::int64_t{end - begin} * index / pieces);
  return std::max(begin, exact - exact % grain);
}

std::vector<Extent> partition(const Extent& whole, int pieces) {
  const auto& [box, first_image, images] = whole;
  const int groups = std::min(pieces, images);
  const int bands = ceil_div(pieces, images);
  const bool of_columns =
      box.height() / row_grain < bands && box.width() / column_grain > box.height() / row_grain;
  const auto first_of = [&](int group) { return edge(first_image, first_image + images, group, groups, 1); };

  std::vector<Extent> all;
  for (int group = 0; group < groups; ++group) {
    for (int band = 0; band < bands; ++band) {
      const Box part = band_of(box, band, bands, of_columns, of_columns ? column_grain : row_grain);
      if (!part.empty()) all.push_back({part, first_of(group), first_of(group + 1) - first_of(group)});
    }
  }
  return all;
}

std::optional<std::array<Extent, 2>> halves(const Extent& whole, const Format& format, bool of_columns) {
  const auto& [box, first, images] = whole;
  if (images > 1) return {{{{box, first, images / 2}, {box, first + images / 2, images - images / 2}}}};
  int grain = of_columns ? chroma_step_x(format) : chroma_step_y(format);
  if (of_columns && box.width() >= 2 * column_grain) grain = column_grain;
  const Box low = band_of(box, 0, 2, of_columns, grain);
  if (low.empty()) return std::nullopt;
  return {{{{low, first}, {band_of(box, 1, 2, of_columns, grain), first}}}};
}

}  // namespace pf::runtime
