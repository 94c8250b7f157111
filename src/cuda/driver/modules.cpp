// The memory cache of modules, over compiled pipelines and the disk cache, over NVRTC.
#include "cuda/driver/modules.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "base/lru_cache.hpp"
#include "cuda/driver/compiled_kernels.hpp"
#include "cuda/driver/disk_cache.hpp"

namespace pf::cuda {
namespace {

LruCache<Module>& loaded_modules() {
  constexpr int usual_modules = 256;
  static auto& modules = *[] {
    const char* const given = std::getenv("PIXFUSE_MAX_MODULES");
    return new LruCache<Module>(given != nullptr ? std::strtoul(given, nullptr, 10) : usual_modules,
                                SIZE_MAX);
  }();
  return modules;
}

}  // namespace

Module::Module(const Gpu& gpu, const std::string& source) : gpu_(gpu) {
  const Gpu::Scope scope(gpu);
  const int architecture = gpu.specs().architecture;
  const device::CompiledKernel* const compiled = find_compiled(source, architecture);
  const Result refusal = compiled != nullptr ? driver().module_load(&handle_, compiled->binary.data()) : 0;
  if (compiled != nullptr && refusal == 0) {
    log_ = compiled->log;
    return;
  }
  // NVRTC's version is not in the key, because it would have to be loaded to tell.
  const std::string key = fmt::format("CUDA {} {}\n{}", driver_version() / 1000,
                                      fmt::join(compiler_options(architecture), " "), source);
  // An entry is the log, a null, and the cubin.
  if (const std::optional<std::string> entry = read_cached(key)) {
    log_ = entry->substr(0, entry->find('\0'));
    if (driver().module_load(&handle_, entry->substr(entry->find('\0') + 1).data()) == 0) return;
  }
  Binary binary;
  try {
    binary = compile(source, architecture);
  } catch (const device::MissingCompiler&) {
    check(refusal,
          "loading a compiled pipeline's kernel, which needs a driver for the CUDA that compiled it");
    throw;
  }
  write_cached(key, binary.log + '\0' + binary.cubin);
  log_ = std::move(binary.log);
  check(driver().module_load(&handle_, binary.cubin.data()), "loading a kernel");
}

/// The driver waits for kernels that are under way.
Module::~Module() {
  gpu_.release([&] { driver().module_unload(handle_); });
}

void Module::keep_if_captured(Handle stream) {
  if (stays_ || !Gpu::is_captured(stream)) return;
  keep_for_good(shared_from_this());
  stays_ = true;
}

Function load_function(const Gpu& gpu, const std::string& source, std::string_view name) {
  const Gpu::Scope scope(gpu);
  const OutsideCapture outside;
  const std::shared_ptr<Module> module =
      loaded_modules().get(fmt::format("{}\n{}", gpu.index(), source),
                           [&] { return LruCache<Module>::Made{std::make_shared<Module>(gpu, source)}; });
  Function function{.module = module, .resources = resources_of(module->log(), name)};
  check(driver().module_function(&function.handle, module->handle(), std::string(name).c_str()),
        "finding a kernel");
  return function;
}

void allow_shared_bytes(const Gpu& gpu, const Function& function, int bytes) {
  const Gpu::Scope scope(gpu);
  check(driver().function_set(function.handle, function_shared_bytes, bytes),
        "giving a kernel shared memory");
}

}  // namespace pf::cuda
