// Sorts and merges whole lists. Tracing then drops every comparison that the middle does not need.
#include "ops/median_network.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "base/arithmetic.hpp"

namespace pf::ops {
namespace {

using ir::Value;
using Samples = std::vector<Value>;

Samples every_other(const Samples& samples, int first) {
  Samples some;
  for (int i = first; i < count(samples); i += 2) some.push_back(samples[i]);
  return some;
}

/// Batcher's odd-even merge of two sorted lists.
Samples merged(const Samples& a, const Samples& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  if (a.size() == 1 && b.size() == 1) return {min(a[0], b[0]), max(a[0], b[0])};
  const Samples even = merged(every_other(a, 0), every_other(b, 0));
  const Samples odd = merged(every_other(a, 1), every_other(b, 1));
  Samples all{even[0]};
  for (int i = 0; i < count(odd) || i + 1 < count(even); ++i) {
    if (i < count(odd) && i + 1 < count(even)) {
      all.insert(all.end(), {min(odd[i], even[i + 1]), max(odd[i], even[i + 1])});
    } else {
      all.push_back(i < count(odd) ? odd[i] : even[i + 1]);
    }
  }
  return all;
}

Samples merged(std::span<const Samples> lists) {
  if (lists.size() == 1) return lists[0];
  const std::size_t half = std::bit_floor(lists.size() - 1);
  const Samples first = merged(lists.first(half));
  return merged(first, merged(lists.subspan(half)));
}

Samples sorted(const Samples& samples) {
  std::vector<Samples> singles;
  for (const Value& sample : samples) singles.push_back({sample});
  return merged(singles);
}

/// Of three sorted columns of three: the middle of the greatest least, the middle middle and the least
/// greatest.
Value median_of_nine(const std::vector<Samples>& columns) {
  Samples candidates;
  for (int rank = 0; rank < 3; ++rank) {
    const Samples row{columns[0][rank], columns[1][rank], columns[2][rank]};
    const Value least = min(min(row[0], row[1]), row[2]);
    const Value greatest = max(max(row[0], row[1]), row[2]);
    candidates.push_back(rank == 0 ? greatest : (rank == 1 ? sorted(row)[1] : least));
  }
  return sorted(candidates)[1];
}

}  // namespace

Value median_of(std::vector<Samples> columns) {
  std::ranges::transform(columns, columns.begin(), sorted);
  if (columns.size() == 3) return median_of_nine(columns);

  // The lower half and the median are the first j of the last column and the first of the rest, for some j.
  const Samples rest = merged(std::span(columns).first(columns.size() - 1));
  const int middle = count(columns) * count(columns) / 2;
  Value median = rest[middle];
  for (int j = 1; j <= count(columns); ++j)
    median = min(median, max(rest[middle - j], columns.back()[j - 1]));
  return median;
}

}  // namespace pf::ops
