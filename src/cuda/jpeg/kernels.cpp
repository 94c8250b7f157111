// Embeds the files in kernels/, and loads them.
#include "cuda/jpeg/kernels.hpp"

#include <map>
#include <mutex>

namespace pf::cuda::jpeg {
namespace {

Kernels load_kernels(const Gpu& gpu) {
  const auto load = [&, text = source()](std::string_view name) { return load_function(gpu, text, name); };
  return {load("make_tables"),  load("tally_bytes"), load("unstuff"),
          load("guess_states"), load("join_chunks"), load("mend"),
          load("list_blocks"),  load("sum_dcs"),     load("transform")};
}

}  // namespace

std::string source() {
  // clang-format off
  return "constexpr bool whole_warps = true;\nusing u64 = unsigned long long;\n"
#include "basics.cuh.inc"
#include "records.cuh.inc"
#include "teamwork.cuh.inc"
#include "unstuff.cuh.inc"
#include "huffman.cuh.inc"
#include "pieces.cuh.inc"
#include "transform.cuh.inc"
      ;
  // clang-format on
}

const Kernels& kernels_on(const Gpu& gpu) {
  static std::mutex mutex;
  static auto& loaded = *new std::map<const Gpu*, Kernels>;
  const std::lock_guard lock(mutex);
  const auto found = loaded.find(&gpu);
  return found != loaded.end() ? found->second : loaded[&gpu] = load_kernels(gpu);
}

}  // namespace pf::cuda::jpeg
