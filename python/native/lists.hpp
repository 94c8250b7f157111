// The quick way to the views of many arrays, where importing each would take longer than the run.
#pragma once

#include <optional>
#include <vector>

#include "pictures.hpp"

namespace pf::python {

/// `first` is the picture of the first array. Nothing unless the others are of its type, which has DLPack's
/// table of C functions, and differ from it only in their addresses, their sizes and the strides that follow
/// from those. The caller has to keep them alive.
std::optional<std::vector<ConstView>> views_like(const Picture& first, const nb::list& arrays);

}  // namespace pf::python
