// Binds the tracing of pixel code. A truth is a pf::Condition, and anything else a pf::Pixel.
#include <nanobind/operators.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "pixfuse/map.hpp"

namespace pf::python {

void bind_pixels(nb::module_& module) {
  // NOLINTBEGIN(misc-redundant-expression): this is how nanobind names an operator.
  nb::class_<Condition>(module, "Condition")
      .def("both", [](const Condition& a, const Condition& b) { return a && b; })
      .def("either", [](const Condition& a, const Condition& b) { return a || b; })
      .def("negated", [](const Condition& a) { return !a; })
      .def("any", [](const Condition& a) { return any(a); })
      .def("all", [](const Condition& a) { return all(a); })
      .def("select", [](const Condition& a, const Pixel& if_true, const Pixel& if_false) {
        return select(a, if_true, if_false);
      });
  nb::class_<Pixel>(module, "Pixel")
      .def_static("of", [](nb::handle value) { return Pixel(argument_of(value)); })
      .def_static("input", Pixel::input)
      .def_static("position", Pixel::position)
      .def_static("image_size", Pixel::image_size)
      .def_static("call",
                  [](std::string_view function, const std::vector<Pixel>& arguments) {
                    return Pixel::call(function, arguments);
                  })
      .def("swizzle", &Pixel::swizzle)
      .def("at", &Pixel::at)
      .def("sample", &Pixel::sample)
      .def("equals", [](const Pixel& a, const Pixel& b) { return a == b; })
      .def(-nb::self)
      .def(nb::self + nb::self)
      .def(nb::self - nb::self)
      .def(nb::self * nb::self)
      .def(nb::self / nb::self)
      .def(nb::self < nb::self)
      .def(nb::self <= nb::self);
  // NOLINTEND(misc-redundant-expression)
  module.def("map", [](const std::function<Pixel(Pixel)>& function) { return map(function); });
}

}  // namespace pf::python
