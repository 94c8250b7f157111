// The images of a run as scheduling sees them: with shapes and strides, but without addresses.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "base/arithmetic.hpp"
#include "pixfuse/view.hpp"
#include "plan/box.hpp"

namespace pf::runtime {

/// The addresses that an execution supplies. Those of the caller's planes follow, and then those of tables.
enum Base : int { tile_workspace, run_workspace, host_workspace, first_view_base };

/// Row 0 of a plane of image 0, which need not exist, as so far from one of those addresses.
struct Place {
  int base = 0;
  std::ptrdiff_t offset = 0, pitch = 0, batch_stride = 0;

  [[nodiscard]] Place at(int image, int row, std::ptrdiff_t byte = 0) const {
    return {base, offset + image * batch_stride + row * pitch + byte, pitch, batch_stride};
  }
};

/// YUV has a place for each plane, and other formats one and a stride.
struct Planes {
  static constexpr int most_apart = 3;

  std::array<Place, most_apart> places{};
  std::ptrdiff_t stride = 0;

  [[nodiscard]] Place operator[](int plane) const {
    return stride != 0 ? places[0].at(0, 0, plane * stride) : places[plane];
  }
};

/// One of the caller's views, or a copy in its place. One image has a batch stride of 0, so it serves any
/// batch.
struct Operand {
  Shape shape;
  Device device;
  bool is_pinned = false;
  Planes planes{};

  [[nodiscard]] plan::Box whole() const { return {0, 0, shape.width, shape.height}; }
};

/// An input and an output that may share a byte.
struct Overlap {
  int input, output;
  int same_pixels;  ///< Whether each pixel of one has the very bytes of that pixel of the other.
};

/// They are numbered in this order: the main input or each image of a list, further inputs, and outputs.
struct Operands {
  std::vector<Operand> all;
  int main_inputs = 0, inputs = 0;
  int images = 1;
  std::vector<Overlap> overlaps{};

  Operand& operator[](int number) { return all[number]; }
  const Operand& operator[](int number) const { return all[number]; }

  [[nodiscard]] int outputs() const { return count(all) - inputs; }
  /// The numbers of a plan's input, for that image, and of its output.
  [[nodiscard]] int input(int index, int image) const {
    return index > 0 ? main_inputs + index - 1 : main_inputs > 1 ? image : 0;
  }
  [[nodiscard]] int output(int index) const { return inputs + index; }
  /// The other way round.
  [[nodiscard]] int input_index(int number) const {
    return number < main_inputs ? 0 : number - main_inputs + 1;
  }

  [[nodiscard]] static int base_of(int number, int plane) {
    return first_view_base + Planes::most_apart * number + plane;
  }
  /// For a table of one of so many plans.
  [[nodiscard]] int base_of_table(int table, int plan, int plans) const {
    return base_of(count(all), 0) + table * plans + plan;
  }
};

}  // namespace pf::runtime
