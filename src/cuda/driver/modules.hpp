// Compiled source on a GPU, found in memory, found on disk, or else compiled.
#pragma once

#include <string>
#include <string_view>

#include "cuda/driver/gpu.hpp"
#include "cuda/driver/nvrtc.hpp"

namespace pf::cuda {

struct Module {
  Handle handle = nullptr;
  std::string log;
};

/// Loads the source into the current context, from the disk cache if it can.
Module load_module(const std::string& source, int architecture);

struct Function {
  Handle handle = nullptr;
  Resources resources;
};

/// Threads compile different sources at once, and one source only once. The function stays loaded.
Function load_function(const Gpu& gpu, const std::string& source, std::string_view name);

}  // namespace pf::cuda
