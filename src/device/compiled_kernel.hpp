// A GPU's kernel that was compiled ahead of time.
#pragma once

#include <cstdint>
#include <string>

#include "pixfuse/error.hpp"

namespace pf::device {

struct CompiledKernel {
  int architecture = 0;      ///< 90 for sm_90.
  std::uint64_t source = 0;  ///< A checksum of it, and of the compiler's options.
  std::string log{}, binary{};
};

/// A kernel has to be compiled, and there is no compiler.
struct MissingCompiler : Error {
  using Error::Error;
};

}  // namespace pf::device
