// Compiles CUDA source with NVRTC, which is opened on first need.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pf::cuda {

struct Binary {
  std::string cubin;
  std::string log;    ///< With the assembler's report on each kernel.
  std::string ptx{};  ///< Not kept in the disk cache.
};

/// What the assembler reports for one kernel.
struct Resources {
  int registers = 0;
  int stack_bytes = 0;  ///< Spills, and arrays that could not stay in registers.
};

/// `architecture` is 90 for sm_90. Nothing is contracted to an fma, and denormals are kept.
std::vector<std::string> compiler_options(int architecture);

/// Throws a device error if NVRTC is missing or cannot serve the architecture, and a pipeline error for a
/// fault in the user's own code.
Binary compile(const std::string& source, int architecture);

/// Its directives `.loc` give the line of the source for each instruction.
std::string ptx_with_lines(const std::string& source, int architecture);

/// "NVRTC 13.0". Throws as `compile` would, without compiling.
std::string compiler_for(int architecture);

Resources resources_of(std::string_view log, std::string_view kernel);

/// Adds to what PIXFUSE_NVRTC_PATH lists. It has to be called before any thread uses a GPU.
void seek_nvrtc_in(std::string folders);

}  // namespace pf::cuda
