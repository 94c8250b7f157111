// The memory cache of modules, over the disk cache, over NVRTC.
#include "cuda/driver/modules.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <utility>

#include "cuda/driver/disk_cache.hpp"

namespace pf::cuda {
namespace {

struct Entry {
  std::mutex loading;
  Module module;
};

Entry& entry_for(const Gpu& gpu, const std::string& source) {
  static std::mutex mutex;
  static auto& entries = *new std::map<std::pair<const Gpu*, std::string>, Entry>;
  const std::lock_guard lock(mutex);
  return entries[{&gpu, source}];
}

}  // namespace

Module load_module(const std::string& source, int architecture) {
  // NVRTC's version is not in the key, because it would have to be loaded to tell.
  const std::string key = fmt::format("CUDA {} {}\n{}", driver_version() / 1000,
                                      fmt::join(compiler_options(architecture), " "), source);
  // An entry is the log, a null, and the cubin.
  Handle handle = nullptr;
  if (const std::optional<std::string> entry = read_cached(key)) {
    const std::size_t end = entry->find('\0');
    if (driver().module_load(&handle, entry->substr(end + 1).data()) == 0)
      return {handle, entry->substr(0, end)};
  }
  Binary binary = compile(source, architecture);
  check(driver().module_load(&handle, binary.cubin.data()), "loading a kernel");
  write_cached(key, binary.log + '\0' + binary.cubin);
  return {handle, std::move(binary.log)};
}

Function load_function(const Gpu& gpu, const std::string& source, std::string_view name) {
  const Gpu::Scope scope(gpu);
  const OutsideCapture outside;
  auto& [loading, module] = entry_for(gpu, source);
  const std::lock_guard lock(loading);
  if (module.handle == nullptr) module = load_module(source, gpu.specs().architecture);
  Function function{.resources = resources_of(module.log, name)};
  check(driver().module_function(&function.handle, module.handle, std::string(name).c_str()),
        "finding a kernel");
  return function;
}

}  // namespace pf::cuda
