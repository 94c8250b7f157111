// The values of a program that follow from its column alone, or from its row alone, in tables.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cpu/code.hpp"
#include "cpu/words.hpp"
#include "device/executable.hpp"

namespace pf::cpu {

/// What each value of a program without control flow follows from.
class Dependences {
 public:
  explicit Dependences(const ir::Program& program);

  [[nodiscard]] bool is_fixed(ir::Id id) const { return causes_[id] == 0; }
  [[nodiscard]] bool follows_load(ir::Id id) const { return (causes_[id] & load) != 0; }
  /// These two also hold for what is fixed, and for what is loaded from such a place.
  [[nodiscard]] bool is_of_column(ir::Id id) const { return (causes_[id] & (row | input)) == 0; }
  [[nodiscard]] bool is_of_row(ir::Id id) const { return (causes_[id] & (column | input)) == 0; }

 private:
  static constexpr unsigned column = 1, row = 2, input = 4, load = 8;

  std::vector<unsigned> causes_;
};

/// For values that are all of the column, or all of the row.
Code assemble_axis(const plan::Kernel& kernel, std::vector<ir::Id> values);

class AxisValues {
 public:
  /// For so many columns or rows of an image, from the first on.
  AxisValues(const Code& code, const device::Job& job, int image, int first, int size);

  /// The bits of one of the values.
  std::span<const std::int32_t> operator[](int value) const { return {row(value), size_}; }

 private:
  [[nodiscard]] std::int32_t* row(int index) const { return words_.data() + index * pitch_; }

  std::size_t size_;
  std::ptrdiff_t pitch_;
  Words words_;
};

}  // namespace pf::cpu
