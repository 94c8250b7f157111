// A kernel is known by its source. One from a release that generates other source is thus never used.
#include "cuda/driver/compiled_kernels.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "base/checksum.hpp"
#include "base/fork_guard.hpp"
#include "cuda/driver/nvrtc.hpp"

namespace pf::cuda {
namespace {

std::uint64_t identity_of(const std::string& source) {
  return checksum(fmt::format("{}\n{}", fmt::join(compiler_options(0), " "), source));
}

/// By their sources and architectures.
using Kernels = std::map<std::pair<std::uint64_t, int>, device::CompiledKernel>;

/// All the kernels, for one thread at a time.
class Locked {
  static Kernels& kernels() {
    static auto& all = *new Kernels;
    return all;
  }

  static inline std::mutex mutex_;
  ForkGuard fork_guard_;
  std::scoped_lock<std::mutex> lock_{mutex_};

 public:
  Kernels& all = kernels();
};

}  // namespace

device::CompiledKernel compile_ahead(const std::string& source, int architecture) {
  Binary binary = compile(source, architecture);
  return {architecture, identity_of(source), std::move(binary.log), std::move(binary.cubin)};
}

void add_compiled(std::span<device::CompiledKernel> kernels) {
  const Locked kept;
  for (device::CompiledKernel& kernel : kernels) {
    const std::pair key(kernel.source, kernel.architecture);
    kept.all.try_emplace(key, std::move(kernel));
  }
}

bool has_any_compiled() { return !Locked().all.empty(); }

const device::CompiledKernel* find_compiled(const std::string& source, int architecture) {
  if (!has_any_compiled()) return nullptr;
  const std::uint64_t identity = identity_of(source);
  const Locked kept;
  // A binary runs on the later GPUs of its major version.
  for (int earlier = architecture; earlier / 10 == architecture / 10; --earlier) {
    if (const auto found = kept.all.find({identity, earlier}); found != kept.all.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace pf::cuda
