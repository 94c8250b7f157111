// Working memory for one thread.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "base/arithmetic.hpp"
#include "base/host_memory.hpp"
#include "cpu/loops.hpp"

namespace pf::cpu {

/// Rows of floats, each of whole blocks and aligned for any vector. They start as zeros, because
/// loops run on past the values that count, and stray denormals there would be slow.
class FloatRows {
 public:
  FloatRows(int rows, int length)
      : pitch_(round_up(length, block)),
        memory_(allocate_on_host(sizeof(float) * pitch_ * std::max(rows, 1))) {
    std::fill_n((*this)[0], pitch_ * rows, 0.0F);
  }

  [[nodiscard]] float* operator[](int row) const { return static_cast<float*>(memory_.get()) + row * pitch_; }
  /// In floats.
  [[nodiscard]] std::ptrdiff_t pitch() const { return pitch_; }

 private:
  std::ptrdiff_t pitch_;
  std::shared_ptr<void> memory_;
};

}  // namespace pf::cpu
