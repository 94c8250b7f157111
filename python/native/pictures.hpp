// Arrays as views, and results as the shapes of arrays.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/internal.hpp"

namespace pf::python {

namespace nb = nanobind;

using Array = nb::ndarray<nb::ro>;

/// What an array cannot say for itself. What is empty or 0 follows from its shape and type.
struct Description {
  std::string layout, order, format, alpha;
  int bits = 0;
  bool labels = false;
};

struct Picture {
  std::vector<Array> arrays;  ///< They keep the pixels alive.
  View view;
  Format packed;  ///< The format that a packed copy of the arrays would have, which decides the result's.
  std::string axes;
  Extents batch_extents{};
};

/// One array, or the planes of a YUV frame. Nothing if no view has such strides, and so a copy is needed.
std::optional<Picture> picture_of(std::vector<Array> arrays, const Description& description);

/// A `gpu` below 0 is the host.
inline Device device_numbered(int gpu) { return gpu < 0 ? Device::cpu() : Device::cuda(gpu); }
inline int number_of(Device device) { return device.kind == Device::Kind::cuda ? device.index : -1; }

/// One output of a run.
struct Result {
  std::string name;
  Shape shape;
  std::string axes;
  Extents batch_extents{};  ///< Those of the source.

  /// In the axes that suit the input's. Grey from grey keeps its channel axis, or the lack of one.
  static Result of(std::string name, const Shape& shape, const std::string& source_axes,
                   Extents batch_extents, bool was_grey = false);

  /// Of its array. YUV planes lie one under another.
  [[nodiscard]] std::vector<std::size_t> extents() const;
  /// Over dense memory that was allocated for it.
  [[nodiscard]] Picture at(std::uintptr_t address, int gpu) const;
  /// Over an array of the caller's, which has its extents and any type.
  [[nodiscard]] std::optional<Picture> in(Array array) const;
};

/// Throws, naming the type, if no image has it.
SampleType sample_type_of(nb::dlpack::dtype dtype);
nb::dlpack::dtype dtype_of(SampleType type);
/// As `alpha=` calls what the last of two or four channels is. Empty for others, and if nothing has said.
const char* alpha_of(const Format& format);
/// As NumPy and torch call it.
const char* name_of(SampleType type);
/// Throws, naming it, if no image has it.
SampleType sample_type_named(std::string_view name);

}  // namespace pf::python
