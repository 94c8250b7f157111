// Pairs each sum's taps afresh from its first, and deals them out to lanes.
#include "cpu/row_pairs.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

constexpr int max_row_pairs = 2;
/// A table's offsets are ints.
constexpr int max_paired_column = 1 << 28;

/// The places of a sum, without those of weight 0 at either end.
PairTable::Places taps_of(const PairTable& table, const Products& products) {
  if (products.pairs == 0) return {};
  const std::span weights = std::span(table.weights).subspan(products.first_weight, products.pairs);
  return {2 * products.first + ((weights.front() & 0xFFFF) == 0 ? 1 : 0),
          2 * (products.first + products.pairs) - (weights.back() >> 16 == 0 ? 1 : 0)};
}

}  // namespace

std::optional<RowPairs> RowPairs::of(const PairTable& table, int pixel_bytes, std::span<const int> samples) {
  // Columns suit an enlargement, whose sums far outnumber them.
  if (table.sums.size() > table.sources.size()) return std::nullopt;
  int pairs = 1;
  for (const PairSum& sum : table.sums) {
    const auto [first, end] = taps_of(table, sum.lower);
    pairs = std::max(pairs, ceil_div(end - first, 2));
    if (sum.is_running || sum.upper.pairs > 0 || first == end || pairs > max_row_pairs) return std::nullopt;
  }
  if (count(table.sums) > max_paired_column / 8 || std::ranges::max(table.sources) > max_paired_column)
    return std::nullopt;

  const int lanes = vector_lanes();
  const int length = round_up(count(table.sums) * count(samples), lanes);
  std::vector<BytePair> bytes(std::size_t{1} * length * pairs);
  Words weights;
  weights.reserve(std::ssize(bytes));
  // The last vector is filled up with the last sum.
  for (int done = 0, x = 0; done < length;
       done += count(samples), x = std::min(x + 1, count(table.sums) - 1)) {
    const Products& products = table.sums[x].lower;
    const auto [first, end] = taps_of(table, products);
    const auto weight_at = [&, end = end](int place) {
      const auto pair = place < end ? table.weights[products.first_weight + place / 2 - products.first] : 0;
      return static_cast<std::uint32_t>(pair) >> place % 2 * 16 & 0xFFFFU;
    };
    for (int p = 0; p < pairs; ++p) {
      const int place = first + 2 * p;
      const auto both = static_cast<Pair>(weight_at(place) | weight_at(place + 1) << 16U);
      const int left = table.sources[std::min(place, end - 1)] * pixel_bytes;
      const int right = table.sources[std::min(place + 1, end - 1)] * pixel_bytes;
      for (int s = 0; s < std::min(count(samples), length - done); ++s) {
        const int lane = (done + s) & (lanes - 1);
        const int index = (done + s - lane) * pairs + p * lanes + lane;
        bytes[index] = {left + samples[s], right + samples[s]};
        weights.data()[index] = both;
      }
    }
  }
  std::optional<ByteWindows> windows = ByteWindows::of(bytes);
  if (!windows) return std::nullopt;
  return RowPairs{pairs, *std::move(windows), std::move(weights)};
}

}  // namespace pf::cpu
