// A table of a window's taps, given as a formula in double, so that the host and a GPU make the same bits.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ir/scalar.hpp"

namespace pf::ir {

/// The table has a row for each output: its first source, the number of its taps, their weights over the sum
/// of them in turn, and zeros. The table's arguments are its columns, its rows and then those of the formula.
class TapTable {
 public:
  static constexpr int header_columns = 2, size_arguments = 2;

  /// An output has the sources from `first` up to `end`. Neither depends on the source that `weight` is of.
  struct Taps {
    Scalar first, end, weight;
  };
  /// It may add, subtract, multiply, divide, compare, and take `floor`, `min` and `max`.
  using Formula =
      std::function<Taps(std::span<const Scalar> arguments, const Scalar& output, const Scalar& source)>;

  /// Weights are stored as f32 or else, rounded away from 0 at a half, with so many bits after the point.
  TapTable(int arguments, const Formula& formula, std::optional<int> fraction_bits);

  [[nodiscard]] std::vector<std::uint32_t> build(std::span<const double> arguments) const;
  /// The first word of that row alone.
  [[nodiscard]] int first_source(std::span<const double> arguments, int row) const;

  HostProgram program;                 ///< Its inputs are the formula's arguments, the output and the source.
  int first = 0, end = 0, weight = 0;  ///< Slots of it.
  std::optional<int> fraction_bits;

 private:
  HostProgram start_;  // The same, with only what `first_source` needs.
  int first_alone_ = 0;
};

}  // namespace pf::ir
