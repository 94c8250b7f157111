// Finds NPP, and tells it about the GPU.
#include "npp_library.hpp"

#include <cstdlib>
#include <filesystem>

#include "npp.hpp"

namespace pf::bench {

namespace fs = std::filesystem;

std::shared_ptr<const Npp> open_npp(const std::string& folder) {
  std::vector<fs::path> folders{folder};
  if (folder.empty()) {
    if (const char* home = std::getenv("CUDA_HOME")) folders.push_back(fs::path(home) / "lib64");
    folders.emplace_back("/usr/local/cuda/lib64");
  }
  std::string first_reason;
  for (int major = cuda::driver_version() < 13'000 ? 12 : 13; major >= 12; --major) {
    for (const fs::path& place : folders) {
      const auto open = [&](const char* name) {
        return SharedLibrary(place / fmt::format("lib{}.so.{}", name, major));
      };
      try {
        return std::make_shared<Npp>(
            Npp{open("nppc"), open("nppicc"), open("nppidei"), open("nppif"), open("nppig"), open("npps")});
      } catch (const Error& error) {
        if (first_reason.empty()) first_reason = error.what();
      }
    }
  }
  fail(Error::Kind::device, "NPP 12 or 13 was not found ({}); name its folder with --npp", first_reason);
}

npp::Context npp::context_of(const Site& site) {
  const cuda::Specs& specs = site.gpu.specs();
  return {.stream = site.stream.handle(),
          .device = 0,
          .multiprocessors = specs.multiprocessors,
          .resident_threads = specs.resident_threads,
          .block_threads = 1024,
          .block_shared_bytes = std::size_t{48} << 10U,
          .major = specs.architecture / 10,
          .minor = specs.architecture % 10,
          .stream_flags = cuda::stream_non_blocking};
}

}  // namespace pf::bench
