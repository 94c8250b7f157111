// The module's entry, and its errors.
#include <nanobind/stl/string.h>

#include <array>

#include "api/internal.hpp"
#include "bindings.hpp"
#include "pixfuse/error.hpp"

namespace pf::python {
namespace {

nb::object exception_of(const Error& error) {
  constexpr std::array names{"PipelineError", "ViewError",        "FileError",
                             "DeviceError",   "OutOfMemoryError", "RunError"};
  return nb::module_::import_("pixfuse._errors")
      .attr(names.at(static_cast<int>(error.kind())))(text_of(error.what()));
}

}  // namespace

nb::object text_of(std::string_view message) {
  return nb::bytes(message.data(), message.size()).attr("decode")("utf-8", "backslashreplace");
}

nb::object exception_of(const std::exception_ptr& error) try {
  std::rethrow_exception(error);
} catch (const Error& ours) {
  return exception_of(ours);
} catch (const nb::python_error& raised) {
  return nb::borrow(raised.value());
} catch (const std::bad_alloc&) {
  return exception_of(api::out_of_host_memory());
} catch (const std::exception& other) {
  return nb::handle(PyExc_RuntimeError)(other.what());
}

}  // namespace pf::python

NB_MODULE(_native, module) {  // NOLINT: the macro is nanobind's.
  namespace nb = nanobind;
  nb::set_leak_warnings(false);  // Frameworks keep arrays and pipelines until after the module has gone.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    const auto raise = [&] {
      const nb::object error = pf::python::exception_of(thrown);
      PyErr_SetObject(error.type().ptr(), error.ptr());
    };
    try {
      std::rethrow_exception(thrown);
    } catch (const pf::Error&) {
      raise();
    } catch (const std::bad_alloc&) {
      raise();
    }
  });
  module.attr("version") = PIXFUSE_VERSION;
  module.def("seek_nvrtc_in", pf::api::seek_nvrtc_in);
  pf::python::bind_pictures(module);
  pf::python::bind_pipelines(module);
  pf::python::bind_calls(module);
  pf::python::bind_pixels(module);
  pf::python::bind_files(module);
}
