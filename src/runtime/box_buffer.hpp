// Memory for one box of an image, which kernels address as if the whole image were there.
#pragma once

#include <span>

#include "ir/graph.hpp"
#include "runtime/operands.hpp"

namespace pf::runtime {

/// A plane has so many bytes for each block of pixels.
struct PlaneLayout {
  std::ptrdiff_t bytes = 1;
  int block_width = 1, block_height = 1;

  [[nodiscard]] std::ptrdiff_t bytes_before(int x) const { return ceil_div(x, block_width) * bytes; }
  [[nodiscard]] int rows_before(int y) const { return ceil_div(y, block_height); }
};

PlaneLayout layout_of(const Format& format, int plane);

/// A box of some images of a batch. It splits no chroma.
struct Extent {
  plan::Box box;
  int first_image = 0, images = 1;
};

/// `for_filter` allows for a filter, which may load, and then ignore, any column of the rows that it needs.
class BoxBuffer {
 public:
  /// For a copy of an operand. Whole rows are dense and go in the operand's direction, so that one copy moves
  /// them.
  BoxBuffer(const Operand& like, const Extent& extent, bool for_filter);
  /// For a temporary, whose rows are aligned for the widest loads.
  BoxBuffer(const ir::Storage& storage, int width, const Extent& extent, bool for_filter);

  /// A multiple of any alignment that matters.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  [[nodiscard]] Planes at(Base base, std::size_t offset) const;

 private:
  struct Rows {
    int width, alignment;
    bool go_up, for_filter;
  };

  /// Adds that many planes alike.
  Place add(const PlaneLayout& layout, int planes, const Extent& extent, const Rows& rows);

  Planes planes_;
  std::size_t bytes_ = 0;
};

}  // namespace pf::runtime
