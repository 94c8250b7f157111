// Reads arrays through `__dlpack_c_exchange_api__`, which calls no Python and allocates nothing.
#include "lists.hpp"

#include <cstdint>
#include <utility>

namespace pf::python {
namespace {

using nb::dlpack::dltensor;

/// The start of DLPackExchangeAPI.
struct ExchangeTable {
  std::uint32_t major, minor;
  void *older, *allocate, *export_owned, *import_owned;
  int (*borrow)(void* array, dltensor* tensor);
};

const ExchangeTable* table_of(nb::handle type) {
  constexpr const char* name = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  const auto* const table = static_cast<const ExchangeTable*>(PyCapsule_GetPointer(capsule.ptr(), name));
  return table->major == 1 && table->borrow != nullptr ? table : nullptr;
}

/// Nothing if the general way might judge it otherwise: a short side may be the channels.
std::optional<ConstView> view_like(const Picture& first, const dltensor& tensor) {
  constexpr std::int64_t most_channels = 4;
  const Array& model = first.arrays.front();
  if (tensor.dtype != model.dtype() || tensor.device.device_type != model.device_type() ||
      tensor.device.device_id != model.device_id() || std::cmp_not_equal(tensor.ndim, model.ndim()) ||
      tensor.strides == nullptr)
    return std::nullopt;
  ConstView view = first.view;
  view.data = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    const char letter = first.axes[axis];
    const std::int64_t size = tensor.shape[axis], stride = tensor.strides[axis];
    const std::int64_t bytes = stride * tensor.dtype.bits / 8;
    const bool is_side = letter == 'h' || letter == 'w';
    const bool is_free = letter == 'h' || (letter == 'c' && view.format.layout == Layout::planar);
    if (stride <= 0 || (!is_free && stride != model.stride(axis))) return std::nullopt;
    if (is_side ? size <= most_channels || size > max_side : std::cmp_not_equal(size, model.shape(axis)))
      return std::nullopt;
    if (is_side) (letter == 'h' ? view.height : view.width) = static_cast<int>(size);
    if (is_free) (letter == 'h' ? view.pitch : view.plane_stride) = bytes;
  }
  return view.pitch >= std::ptrdiff_t{view.width} * view.format.pixel_bytes() ? std::optional(view)
                                                                              : std::nullopt;
}

}  // namespace

std::optional<std::vector<ConstView>> views_like(const Picture& first, const nb::list& arrays) {
  const nb::handle type = arrays[0].type();
  const ExchangeTable* const table = table_of(type);
  if (table == nullptr || first.arrays.size() != 1 || first.view.format.is_yuv() || first.view.batch != 1 ||
      first.batch_extents.size() > 1)
    return std::nullopt;
  std::vector<ConstView> views;
  views.reserve(arrays.size());
  for (const nb::handle array : arrays) {
    dltensor tensor;
    if (!array.type().is(type)) return std::nullopt;
    if (table->borrow(array.ptr(), &tensor) != 0) {
      PyErr_Clear();  // The general way says what is wrong.
      return std::nullopt;
    }
    const std::optional<ConstView> view = view_like(first, tensor);
    if (!view) return std::nullopt;
    views.push_back(*view);
  }
  // Or the first picture is of a copy.
  return views.front().data == first.view.data ? std::optional(std::move(views)) : std::nullopt;
}

}  // namespace pf::python
