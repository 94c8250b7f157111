// Tabulates the values, and plans how the pixels that they number are picked from a row.
#include "cpu/columns.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

constexpr int window = sizeof(Picking::Shuffle::order);
/// Fewer bytes than this in a row are quicker to shuffle than to copy.
constexpr int least_copy = 8 * window;

void add_shuffle(std::vector<Picking::Shuffle>& shuffles, const Picking::Shuffle& next) {
  if (!shuffles.empty() && shuffles.back().order == next.order) {
    auto& [order, from, from_step, to, to_step, times] = shuffles.back();
    if (times == 1) {
      from_step = next.from - from;
      to_step = next.to - to;
    }
    if (next.from == from + times * from_step && next.to == to + times * to_step) return void(++times);
  }
  shuffles.push_back(next);
}

/// It reads no byte before the leftmost of these pixels, or after the rightmost.
void plan_picking(Picking& picking, std::span<const std::int32_t> columns, std::ptrdiff_t size) {
  picking.shuffles.clear();
  picking.copies.clear();
  const auto [leftmost, rightmost] = std::ranges::minmax(columns);
  const std::ptrdiff_t last_window = (rightmost + 1) * size - window;
  const bool has_room = last_window >= leftmost * size;
  for (int i = 0, end = 0; i < count(columns); i = end) {
    for (end = i + 1; end < count(columns) && columns[end] == columns[end - 1] + 1;) ++end;
    if (!has_room || end - i == count(columns) || (end - i) * size >= least_copy) {
      picking.copies.push_back(
          {columns[i] * size, static_cast<int>(i * size), static_cast<int>((end - i) * size)});
      continue;
    }
    std::int32_t left = columns[i];
    std::int32_t right = columns[i];
    for (end = i + 1; end < count(columns) && (end + 1 - i) * size <= window; ++end) {
      if ((std::max(right, columns[end]) + 1 - std::min(left, columns[end])) * size > window) break;
      left = std::min(left, columns[end]);
      right = std::max(right, columns[end]);
    }
    Picking::Shuffle shuffle{.from = std::min(left * size, last_window), .to = static_cast<int>(i * size)};
    for (int k = 0; k < end - i; ++k)
      std::iota(&shuffle.order[k * size], &shuffle.order[k * size] + size,
                columns[i + k] * size - shuffle.from);
    add_shuffle(picking.shuffles, shuffle);
  }
}

}  // namespace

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
