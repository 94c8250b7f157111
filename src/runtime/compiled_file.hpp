// The bytes of a .pfk file. docs/compiled.md has the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "device/compiled_kernel.hpp"
#include "text/script.hpp"

namespace pf::runtime {

struct CompiledFile {
  std::string_view text;
  text::Files files{};
  std::vector<device::CompiledKernel> kernels{};
};

std::string to_bytes(const CompiledFile& file);

/// Its views are of `bytes`. Errors start with `name`.
CompiledFile read_compiled(std::string_view bytes, std::string_view name);

/// Throws unless a file that starts so may be one.
void check_compiled_signature(std::string_view head, std::string_view name);

}  // namespace pf::runtime
