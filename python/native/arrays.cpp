// Binds pictures and results, and hands out memory of our own as arrays.
#include "arrays.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "bindings.hpp"

namespace pf::python {
namespace {

Array array_of(nb::handle exported, bool is_written) {
  if (nb::ndarray<> writable; is_written && nb::try_cast(exported, writable, false)) return Array(writable);
  if (Array array; !is_written && nb::try_cast(exported, array, false)) return array;
  fail(Error::Kind::view, "{}",
       is_written ? "out is read-only, or no array of numbers" : "this is no array of numbers");
}

}  // namespace

void bind_pictures(nb::module_& module) {
  nb::class_<Description>(module, "Description")
      .def(nb::init<std::string, std::string, std::string, std::string, int, bool>());
  nb::class_<Picture>(module, "Picture")
      .def_prop_ro("gpu", [](const Picture& picture) { return number_of(picture.view.device); })
      .def_prop_ro("format", [](const Picture& picture) { return picture.packed.name(); })
      .def_ro("batch_extents", &Picture::batch_extents)
      .def_prop_ro("batch", [](const Picture& picture) { return picture.view.batch; });
  nb::class_<Result>(module, "Result")
      .def_ro("name", &Result::name)
      .def_ro("axes", &Result::axes)
      .def_prop_ro("extents", &Result::extents)
      .def_prop_ro("dtype", [](const Result& result) { return name_of(result.shape.format.type); })
      .def_prop_ro("format", [](const Result& result) { return result.shape.format.name(); })
      .def_prop_ro("alpha", [](const Result& result) { return alpha_of(result.shape.format); })
      .def_prop_ro("holds_labels", [](const Result& result) { return holds_labels(result.shape.format); })
      .def("at", &Result::at)
      .def("within",
           [](const Result& result, nb::handle exported) { return result.in(array_of(exported, true)); })
      .def("allocate", [](const Result& result, int gpu) {
        Image image(result.shape, device_numbered(gpu));
        return std::pair(as_array<nb::array_api>(image, result.extents()),
                         result.at(std::bit_cast<std::uintptr_t>(image.data()), gpu));
      });
  module.def("picture_of", [](const nb::list& exported, const Description& description, bool is_written) {
    std::vector<Array> arrays;
    for (const nb::handle array : exported) arrays.push_back(array_of(array, is_written));
    return picture_of(std::move(arrays), description);
  });
  // Of the first element of a NumPy array, whatever its type and strides.
  module.def("address", [](nb::handle array) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
    const auto address = std::bit_cast<std::uintptr_t>(buffer.buf);
    PyBuffer_Release(&buffer);
    return address;
  });
  // For its shape alone.
  module.def("imagined", [](const std::vector<std::size_t>& extents, std::string_view dtype,
                            const Description& description) {
    return picture_of({Array(nullptr, extents.size(), extents.data(), {}, nullptr,
                             dtype_of(sample_type_named(dtype)), nb::device::cpu::value)},
                      description);
  });
  module.def("pinned_bytes", [](std::size_t bytes, int gpu) {
    constexpr int row = 4096;
    const Shape shape{row, static_cast<int>(std::min<std::size_t>(bytes / row + 1, max_side)), Format::gray8};
    const Image image = Image::pinned(shape, Device::cuda(gpu));
    return as_array<nb::numpy>(image, {image.bytes()});
  });
}

}  // namespace pf::python
