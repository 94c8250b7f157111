// Launches kernels/upload.cuh, a parcel at a time.
#include "cuda/launch/upload.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/kernel_config.hpp"
#include "cuda/driver/modules.hpp"

namespace pf::cuda {
namespace {

constexpr std::string_view upload_cuh =
#include "upload.cuh.inc"
    ;

/// From CUDA 12.1 on.
constexpr std::size_t large_argument_bytes = 32'760;

/// The words follow it.
struct ParcelHeader {
  std::byte* to;
  std::uint64_t words;
};

struct Uploader {
  Function function;
  std::size_t argument_bytes = 0;
};

Uploader load_uploader(const Gpu& gpu) {
  const auto of_size = [&](std::size_t bytes) {
    return Uploader{load_function(gpu, upload_source(bytes), "upload"), bytes};
  };
  try {
    return of_size(driver_version() >= 12'010 ? large_argument_bytes : max_argument_bytes);
  } catch (const Error&) {
    return of_size(max_argument_bytes);  // NVRTC may be older than the driver.
  }
}

const Uploader& uploader_for(const Gpu& gpu) {
  static std::mutex mutex;
  static auto& loaded = *new std::map<const Gpu*, Uploader>;
  const std::lock_guard lock(mutex);
  Uploader& uploader = loaded[&gpu];
  if (uploader.function.handle == nullptr) uploader = load_uploader(gpu);
  return uploader;
}

}  // namespace

std::string upload_source(std::size_t argument_bytes) {
  return fmt::format("constexpr int capacity = {};\n{}", (argument_bytes - sizeof(ParcelHeader)) / 4,
                     upload_cuh);
}

std::vector<std::string> upload_sources() {
  return {upload_source(large_argument_bytes), upload_source(max_argument_bytes)};
}

void prepare_upload(const Gpu& gpu) { uploader_for(gpu); }

std::shared_ptr<void> upload(const Gpu& gpu, std::span<const std::byte> bytes, Handle stream) {
  std::shared_ptr<void> memory = gpu.allocate_on(stream, bytes.size());
  const Uploader& uploader = uploader_for(gpu);
  std::vector<std::byte> parcel(uploader.argument_bytes);
  void* parameter = parcel.data();
  const std::size_t capacity = parcel.size() - sizeof(ParcelHeader);
  for (std::size_t at = 0; at < bytes.size(); at += capacity) {
    const std::span part = bytes.subspan(at, std::min(bytes.size() - at, capacity));
    const ParcelHeader header{static_cast<std::byte*>(memory.get()) + at, part.size() / 4};
    std::memcpy(parcel.data(), &header, sizeof header);
    std::memcpy(&parcel[sizeof header], part.data(), part.size());
    check(driver().launch(uploader.function.handle, ceil_div(header.words, usual_block_threads), 1, 1,
                          usual_block_threads, 1, 1, 0, stream, &parameter, nullptr),
          "uploading a kernel's numbers");
  }
  return memory;
}

}  // namespace pf::cuda
