// The totals of one channel, over some of a tile's pixels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "plan/kernel.hpp"

namespace pf::cpu {

class Totals {
 public:
  explicit Totals(const plan::Reduction& reduction);

  /// So many values, side by side, each of the reduction's bits.
  void add(const std::byte* values, std::ptrdiff_t count);
  void add(const Totals& other);

  /// Writes the reduction's words.
  void store(std::byte* to, std::uint32_t cap) const;

 private:
  template <class Value>
  void add_values(const std::byte* values, std::ptrdiff_t count);

  const plan::Reduction& reduction_;
  std::int64_t total_ = 0;
  /// Neighbouring values go to different copies, or in a flat image each count would wait for the one before.
  /// A copy ends in a bin for the values that are left out.
  std::vector<std::uint32_t> counts_;
  std::ptrdiff_t copy_words_ = 0;
};

}  // namespace pf::cpu
