// Writes a pixel program as CUDA.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/program.hpp"

namespace pf::cuda {

/// One sample of a gathered port.
struct Gathered {
  std::string port;  ///< Its type.
  int plane = 0, sample = 0;
};

/// A static member function called `name`. `narrow` says which outputs keep only their low 8 or 16 bits.
/// It takes each input as an `input_type`.
std::string emit_program(std::string_view name, const ir::Program& program, const std::vector<bool>& narrow,
                         const std::vector<Gathered>& gathered, std::string_view input_type = "u32");

}  // namespace pf::cuda
