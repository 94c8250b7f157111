// Plain loops: the compiler makes vectors of sums and maxima, and counting has no use for any.
#include "cpu/totals.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <type_traits>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

using Total = ir::Reduce::Total;

constexpr int copies = 4;
/// With more bins than this, all copies are the same one, which then stays in the cache.
constexpr int most_copied_bins = 1024;

template <class Value>
Value value_at(const std::byte* values, std::ptrdiff_t index) {
  Value value;
  std::memcpy(&value, values + index * sizeof value, sizeof value);
  return value;
}

template <class Value>
std::int64_t sum_of(const std::byte* values, std::ptrdiff_t count) {
  // A vector holds more of a narrow sum, which cannot overflow within a run.
  constexpr bool is_narrow = sizeof(Value) < 4;
  constexpr std::ptrdiff_t run = sizeof(Value) == 1 ? 256 : 65'536;
  using Sum =
      std::conditional_t<is_narrow, std::conditional_t<sizeof(Value) == 1, std::uint16_t, std::uint32_t>,
                         std::int64_t>;
  std::int64_t total = 0;
  for (std::ptrdiff_t first = 0; first < count; first += run) {
    Sum sum = 0;
    for (std::ptrdiff_t i = first; i < std::min(first + run, count); ++i)
      sum += value_at<std::conditional_t<is_narrow, Value, std::int32_t>>(values, i);
    total += sum;
  }
  return total;
}

template <class Value>
Value maximum_of(const std::byte* values, std::ptrdiff_t count) {
  Value most = 0;
  for (std::ptrdiff_t i = 0; i < count; ++i) most = std::max(most, value_at<Value>(values, i));
  return most;
}

template <class Value>
void count_values(const std::byte* values, std::ptrdiff_t count, std::uint32_t* counts,
                  std::ptrdiff_t copy_words, auto bin_of) {
  constexpr int turn = 2 * copies;
  std::ptrdiff_t i = 0;
  for (; i + turn <= count; i += turn) {
#pragma GCC unroll 8
    for (int k = 0; k < turn; ++k) ++counts[k % copies * copy_words + bin_of(value_at<Value>(values, i + k))];
  }
  for (; i < count; ++i) ++counts[bin_of(value_at<Value>(values, i))];
}

}  // namespace

Totals::Totals(const plan::Reduction& reduction) : reduction_(reduction) {
  if (!reduction.counts()) return;
  // Any byte has a bin. The padding keeps the copies of one from lying a multiple of 4 KiB apart.
  const std::ptrdiff_t words = std::max(reduction.words, 256) + 16;
  copy_words_ = reduction.words <= most_copied_bins ? words : 0;
  counts_.resize(words + (copies - 1) * copy_words_);
}

void Totals::add(const std::byte* values, std::ptrdiff_t count) {
  if (reduction_.bits == 8) return add_values<std::uint8_t>(values, count);
  reduction_.bits == 16 ? add_values<std::uint16_t>(values, count) : add_values<std::uint32_t>(values, count);
}

template <class Value>
void Totals::add_values(const std::byte* values, std::ptrdiff_t count) {
  if (reduction_.total == Total::sum) {
    total_ += sum_of<Value>(values, count);
  } else if (reduction_.total == Total::maximum) {
    total_ = std::max<std::int64_t>(total_, maximum_of<Value>(values, count));
  } else {
    count_values<Value>(values, count, counts_.data(), copy_words_,
                        [bins = static_cast<std::size_t>(reduction_.words)](std::size_t value) {
                          return sizeof(Value) == 1 ? value : std::min(value, bins);
                        });
  }
}

void Totals::add(const Totals& other) {
  total_ = reduction_.total == Total::sum ? total_ + other.total_ : std::max(total_, other.total_);
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

void Totals::store(std::byte* to, std::uint32_t cap) const {
  if (!reduction_.counts()) {
    std::memcpy(to, &total_, sizeof(std::uint32_t) * reduction_.words);
    return;
  }
  std::uint32_t running = 0;
  for (std::ptrdiff_t bin = 0; bin < reduction_.words; ++bin) {
    std::uint32_t word = counts_[bin];
    for (int copy = 1; copy < copies && copy_words_ > 0; ++copy) word += counts_[copy * copy_words_ + bin];
    if (reduction_.total == Total::running_counts) word = running += std::min(word, cap);
    std::memcpy(to + bin * sizeof word, &word, sizeof word);
  }
}

}  // namespace pf::cpu
