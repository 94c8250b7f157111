// Tabulates the values, and plans how the pixels that they number are picked from a row.
#include "cpu/columns.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "base/arithmetic.hpp"
#include "cpu/picking.hpp"

namespace pf::cpu {

Columns::Columns(const Code& code, const device::Job& job)
    : code_(code),
      strip_(code.strip()),
      most_(round_up(max_columns, strip_)),
      interpreter_(*code.column_code, job) {}

void Columns::cover(std::int64_t first, std::int64_t columns) {
  const auto pixels = static_cast<int>(std::min<std::int64_t>(columns, most_));
  if (first == first_ && pixels == pixels_) return;
  if (!values_ || values_->pitch() < pixels) values_.emplace(count(code_.columns), pixels);
  interpreter_.aim(code_.column_code->outputs, *values_, 0, 0);
  interpreter_.run({first}, pixels);

  pickings_.resize(std::max(pickings_.size(), ceil_div(pixels, strip_) * code_.pickings.size()));
  auto picking = pickings_.begin();
  for (int done = 0; done < pixels; done += strip_) {
    for (const auto& [place, column, pixel_bytes] : code_.pickings) {
      std::array<std::int32_t, max_strip> columns;
      const std::size_t size = std::min(strip_, pixels - done);
      std::memcpy(columns.data(), (*values_)[column] + done, size * sizeof columns[0]);
      plan_picking(*picking++, std::span(columns).first(size), pixel_bytes);
    }
  }
  first_ = first;
  pixels_ = pixels;
}

void Columns::aim(Place* places, int strip) const {
  for (int c = 0; c < count(code_.columns); ++c)
    places[code_.columns[c]] = place_of((*values_)[c] + std::ptrdiff_t{strip} * strip_);
  for (int p = 0; p < count(code_.pickings); ++p)
    places[code_.pickings[p].place] = place_of(&pickings_[strip * count(code_.pickings) + p]);
}

}  // namespace pf::cpu
