// Lets Ctrl-C end a run.
#pragma once

#include "bindings.hpp"

namespace pf::python {

/// Lets a signal's handler end the run, with what it raises.
void interruptibly(RunOptions& options, const auto& run) {
  options.interrupt = [] {
    const nb::gil_scoped_acquire locked;
    return PyErr_CheckSignals() != 0;
  };
  try {
    run();
  } catch (const Error&) {
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    throw;
  }
}

}  // namespace pf::python
