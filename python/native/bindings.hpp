// The parts of the module pixfuse._native, and what they share. Its types are in pixfuse/_native.pyi.
#pragma once

#include <fmt/core.h>
#include <nanobind/nanobind.h>

#include <exception>
#include <string_view>
#include <utility>
#include <vector>

#include "pixfuse/argument.hpp"
#include "pixfuse/error.hpp"

namespace pf::python {

namespace nb = nanobind;

void bind_pictures(nb::module_& module);
void bind_pipelines(nb::module_& module);
void bind_calls(nb::module_& module);
void bind_pixels(nb::module_& module);
void bind_files(nb::module_& module);

/// From a bool, a number, a string, a Param, or anything that holds numbers, however nested.
Argument argument_of(nb::handle value);
std::vector<NamedArgument> arguments_of(nb::handle mapping);

template <class... Args>
[[noreturn]] void fail(Error::Kind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

/// As a str. A file's name in it need not be UTF-8.
nb::object text_of(std::string_view message);

/// The Python exception that stands for it.
nb::object exception_of(const std::exception_ptr& error);

}  // namespace pf::python
