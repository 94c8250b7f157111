// Writes the whole source of a kernel.
#pragma once

#include <span>
#include <string>

#include "backend/cuda/form.hpp"

namespace pf::cuda {

/// It needs no header, and has an entry point for each form.
std::string emit(const plan::Kernel& kernel, std::span<const Form> forms);

/// The source of the kernel `upload`.
std::string upload_source();

}  // namespace pf::cuda
