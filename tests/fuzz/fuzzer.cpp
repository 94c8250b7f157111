// libFuzzer's way in, to the target that PIXFUSE_FUZZ_TARGET names.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.hpp"

namespace pf::fuzz {
namespace {

const Target& chosen_target() {
  const char* const name = std::getenv("PIXFUSE_FUZZ_TARGET");
  const auto found =
      std::ranges::find(targets(), std::string_view(name != nullptr ? name : ""), &Target::name);
  if (found != targets().end()) return *found;
  fmt::print(stderr, "set PIXFUSE_FUZZ_TARGET to the name of a folder in tests/fuzz/inputs\n");
  std::_Exit(2);
}

}  // namespace
}  // namespace pf::fuzz

/// Writing CUDA source asks for a GPU. Under AddressSanitizer NVIDIA's driver leaks as it starts, which would
/// be the first and only finding, so the targets get none.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  return setenv("PIXFUSE_CUDA_DRIVER", "/dev/null", 1);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const pf::fuzz::Target& target = pf::fuzz::chosen_target();
  static_cast<void>(target.accepts({reinterpret_cast<const char*>(data), size}));
  return 0;
}
