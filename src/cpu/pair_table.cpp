// Folds borders into weights, lays those over places, and splits them into halves of 16 bits.
#include "cpu/pair_table.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

using std::int64_t;
using std::uint32_t;

constexpr int least_running_taps = 9;

uint32_t lower_half(uint32_t weight) { return weight & 0xFFFFU; }
/// It makes up for the sign of the lower one.
uint32_t upper_half(uint32_t weight) { return (weight + 0x8000U) >> 16U; }

/// A *position* is a source's index, though under Border::wrap it may lie beyond the edge.
class PairTableMaker {
 public:
  explicit PairTableMaker(const Outputs& outputs) : outputs_(outputs) {
    table_.sums.reserve(outputs.end - outputs.first);
    table_.under.reserve(outputs.end - outputs.first);
    table_.sources.reserve(outputs.end - outputs.first);
    table_.weights.reserve(outputs.end - outputs.first);
  }

  /// Starts the next output, which reads at most these positions.
  void cover(int64_t first, int64_t end) {
    std::vector<int>& sources = table_.sources;
    if (sources.empty() || place_of(first) - count(sources) >= outputs_.min_gap)
      offset_ = count(sources) - first;
    for (int64_t position = count(sources) - offset_; position < end; ++position)
      sources.push_back(border_index(ir::Border::wrap, position, outputs_.source_size));
    PairTable::Places& under = table_.under.emplace_back();
    under.first = static_cast<int>(place_of(first));
    under.end = count(sources);
  }

  /// Starts one that reads none.
  void cover_nothing() {
    table_.under.push_back(table_.under.empty() ? PairTable::Places{} : table_.under.back());
  }

  [[nodiscard]] int64_t place_of(int64_t position) const { return position + offset_; }

  /// Of one half of each weight, for the positions from `first` on. It leaves out zeros at either end.
  template <auto half>
  Products products(int64_t first, std::span<const uint32_t> weights) {
    int begin = 0;
    int end = count(weights);
    while (begin < end && half(weights[begin]) == 0) ++begin;
    while (begin < end && half(weights[end - 1]) == 0) --end;
    if (begin == end) return {table_.under.back().first / 2};
    const auto place = static_cast<int>(place_of(first + begin));
    Products products{place / 2, 0, count(table_.weights)};
    for (int k = begin - place % 2; k < end; k += 2, ++products.pairs) {
      const uint32_t second = k + 1 < end ? half(weights[k + 1]) : 0;
      table_.weights.push_back(static_cast<Pair>((k >= begin ? half(weights[k]) : 0) | second << 16U));
    }
    return products;
  }

  PairSum sum_of(int64_t first, std::span<const uint32_t> weights, uint32_t constant = 0) {
    const Products upper = products<upper_half>(first, weights);
    return {upper, products<lower_half>(first, weights), static_cast<std::int32_t>(outputs_.bias + constant)};
  }

  void add(PairSum sum) { table_.sums.emplace_back() = sum; }
  PairTable finish() && { return std::move(table_); }

 private:
  const Outputs& outputs_;
  PairTable table_;
  int64_t offset_ = 0;  // From a position to its place.
};

class FixedTaps {
 public:
  FixedTaps(const plan::Taps& taps, const device::Job& job, const Outputs& outputs)
      : taps_(taps),
        weights_(std::span(job.uniforms).subspan(taps.first_tap, taps.count)),
        fill_(taps.border == ir::Border::constant ? job.uniforms[taps.first_fill] : 0),
        size_(outputs.source_size),
        is_unfolded_(taps.border == ir::Border::wrap && taps.count < size_),
        maker_(outputs) {
    const bool runs = suits_running_sums(taps, job);
    for (int i = outputs.first; i < outputs.end; ++i) {
      const int64_t first = int64_t{i} * taps.step - taps.anchor();
      const bool is_inside = is_unfolded_ || (first >= 0 && first + taps.count <= size_);
      if (runs && (i - outputs.first) % outputs.parts[0] % outputs.parts[1] != 0) {
        maker_.add(running_sum(first));
      } else {
        maker_.add(is_inside ? inner_sum(first) : outer_sum(first));
      }
    }
  }

  PairTable table() && { return std::move(maker_).finish(); }

 private:
  /// Nothing for the fill.
  [[nodiscard]] std::optional<int64_t> position_of(int64_t index) const {
    if (is_unfolded_) return index;
    const int source = border_index(taps_.border, index, size_);
    return source >= 0 ? std::optional(source) : std::nullopt;
  }

  /// No tap from this one on is folded to a position before the result.
  [[nodiscard]] int64_t least_position(int64_t index) const {
    if (taps_.border == ir::Border::wrap) return is_unfolded_ ? index : 0;
    return std::max<int64_t>(index, 0);
  }

  /// Those that start in the same half of a pair share their weights.
  PairSum inner_sum(int64_t first) {
    maker_.cover(least_position(first), first + taps_.count);
    const auto place = static_cast<int>(maker_.place_of(first));
    auto& [pattern, pair] = patterns_.at(place % 2);
    if (!pattern) std::tie(pattern, pair) = std::pair(maker_.sum_of(first, weights_), place / 2);
    PairSum sum = *pattern;
    for (Products* products : {&sum.upper, &sum.lower}) products->first += place / 2 - pair;
    return sum;
  }

  PairSum outer_sum(int64_t first) {
    const int64_t least = least_position(first);
    folded_.assign(std::min(taps_.count, size_), 0);
    uint32_t constant = 0;
    int64_t end = least + 1;
    for (int k = 0; k < taps_.count; ++k) {
      if (const std::optional<int64_t> position = position_of(first + k)) {
        folded_[*position - least] += weights_[k];
        end = std::max(end, *position + 1);
      } else {
        constant += weights_[k] * fill_;
      }
    }
    maker_.cover(least, end);
    return maker_.sum_of(least, std::span(folded_).first(end - least), constant);
  }

  /// It loses the tap before its first, and gains its last.
  PairSum running_sum(int64_t first) {
    const std::optional<int64_t> lost = position_of(first - 1);
    const std::optional<int64_t> gained = position_of(first + taps_.count - 1);
    const int64_t least = least_position(first - 1);
    maker_.cover(least, std::max(lost.value_or(least), gained.value_or(least)) + 1);
    const auto tap = [&](std::optional<int64_t> position, uint32_t weight) {
      return maker_.products<lower_half>(position.value_or(least), {&weight, position ? 1U : 0U});
    };
    const uint32_t constant = ((gained ? 0 : fill_) - (lost ? 0 : fill_)) * weights_[0];
    const Products loss = tap(lost, -weights_[0]);
    return {loss, tap(gained, weights_[0]), static_cast<std::int32_t>(constant), true};
  }

  const plan::Taps& taps_;
  std::span<const uint32_t> weights_;
  uint32_t fill_;
  int size_;
  bool is_unfolded_;  // Whether positions go on past the edges.
  PairTableMaker maker_;
  std::array<std::pair<std::optional<PairSum>, int>, 2> patterns_;  // Each with the pair of its first tap.
  std::vector<uint32_t> folded_;
};

}  // namespace

bool suits_running_sums(const plan::Taps& taps, const device::Job& job) {
  if (taps.window || taps.step != 1 || taps.count < least_running_taps) return false;
  const std::span weights = std::span(job.uniforms).subspan(taps.first_tap, taps.count);
  return weights[0] <= INT16_MAX && std::ranges::count(weights, weights[0]) == taps.count;
}

PairTable pair_fixed_taps(const plan::Taps& taps, const device::Job& job, const Outputs& outputs) {
  return FixedTaps(taps, job, outputs).table();
}

PairTable pair_window(const WindowTable& window, const Outputs& outputs) {
  PairTableMaker maker(outputs);
  std::vector<uint32_t> folded(window.reach);
  for (int i = outputs.first; i < outputs.end; ++i) {
    const std::span taps = window[i].taps;
    const int first = taps.empty() ? 0 : taps.front().index;
    const std::span weights(folded.data(), taps.empty() ? 0 : taps.back().index + 1 - first);
    std::ranges::fill(weights, 0);
    for (const Tap& tap : taps) weights[tap.index - first] += tap.weight;
    taps.empty() ? maker.cover_nothing() : maker.cover(first, first + count(weights));
    maker.add(maker.sum_of(first, weights));
  }
  return std::move(maker).finish();
}

}  // namespace pf::cpu
