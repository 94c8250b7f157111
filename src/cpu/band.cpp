// Resolves the left and right borders, once for a whole tile.
#include "cpu/band.hpp"

#include <algorithm>
#include <cstdint>

#include "base/arithmetic.hpp"

namespace pf::cpu {

Band band_under(const plan::Taps& taps, int first_output, int outputs, int source_width) {
  const std::int64_t left = std::int64_t{first_output} * taps.step - taps.anchor();
  const std::int64_t right = left + columns_under(taps, outputs);
  const auto inner_left = static_cast<int>(std::max<std::int64_t>(left, 0));
  const auto inner_right = static_cast<int>(std::min<std::int64_t>(right, source_width));

  Band band;
  const auto overhang = static_cast<int>(inner_left - left);
  band.first = round_up(overhang, band_alignment) - overhang;
  const auto column_of = [&](std::int64_t x) { return static_cast<int>(band.first + x - left); };
  band.end = column_of(right);

  const auto add_outer = [&](std::int64_t x) {
    const int column = column_of(x);
    const int source_x = border_index(taps.border, x, source_width);
    Band::Run* last = band.runs.empty() ? nullptr : &band.runs.back();
    if (source_x < 0) {
      band.fills.push_back(column);
    } else if (source_x >= inner_left && source_x < inner_right) {
      band.repeats.push_back({column, column_of(source_x)});
    } else if (last != nullptr && column == last->column + last->width &&
               source_x == last->source_x + last->width) {
      ++last->width;
    } else {
      band.runs.push_back({column, source_x, 1});
    }
  };
  for (std::int64_t x = left; x < inner_left; ++x) add_outer(x);
  band.runs.push_back({column_of(inner_left), inner_left, inner_right - inner_left});
  for (std::int64_t x = inner_right; x < right; ++x) add_outer(x);
  return band;
}

}  // namespace pf::cpu
