// An Image as an array that keeps it alive.
#pragma once

#include "pictures.hpp"
#include "pixfuse/image.hpp"

namespace pf::python {

template <class Framework>
nb::ndarray<Framework> as_array(Image image, const std::vector<std::size_t>& extents) {
  const nb::capsule owner(new Image(image), [](void* kept) noexcept { delete static_cast<Image*>(kept); });
  const int device = on_gpu(image.device()) ? nb::device::cuda::value : nb::device::cpu::value;
  return {image.data(), extents.size(),      extents.data(), owner, nullptr, dtype_of(image.format().type),
          device,       image.device().index};
}

}  // namespace pf::python
