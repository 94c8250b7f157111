// A CUDA driver for one tiny GPU, whose memory is the heap and whose modules are shared libraries.
// Everything is synchronous. It refuses what the real driver would, where pixfuse could get that wrong.
#include <dlfcn.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "backend/cuda/driver_api.hpp"
#include "backend/cuda/shim/warps.hpp"
#include "ir/evaluate.hpp"

using namespace pf::cuda;  // NOLINT(google-build-using-namespace)

namespace {

constexpr Result invalid_value = 1;
constexpr Result invalid_image = 200;
constexpr Result invalid_context = 201;
constexpr std::size_t memory_bytes = std::size_t{1} << 30U;

int primary_context;
thread_local Handle current_context = nullptr;
std::mutex mutex;
std::map<Address, std::size_t> allocations;

void* pointer(Address address) { return std::bit_cast<void*>(address); }

template <class T>
Result answer(T* to, std::type_identity_t<T> value) {
  *to = value;
  return 0;
}

}  // namespace

// The tests of the real GPU hold these two to the same definition.
float from_half(unsigned half) {
  return std::bit_cast<float>(evaluate(pf::ir::Op::from_half, pf::ir::Kind::i32, {half & 0xFFFFU}, 0));
}
unsigned to_half(float value) {
  return evaluate(pf::ir::Op::to_half, pf::ir::Kind::f32, {std::bit_cast<unsigned>(value)}, 0);
}

// NOLINTBEGIN(readability-named-parameter)
extern "C" {

#define DECLARE(name, theirs, ...) Result theirs(__VA_ARGS__);
PIXFUSE_DRIVER_FUNCTIONS(DECLARE)

Result cuInit(unsigned) { return 0; }
Result cuDriverGetVersion(int* version) { return answer(version, 13'000); }
Result cuGetErrorString(Result, const char** text) { return answer(text, "refused by the shim"); }
Result cuDeviceGetCount(int* count) { return answer(count, 1); }
Result cuDeviceGet(int* device, int index) { return answer(device, index); }
Result cuDeviceTotalMem_v2(std::size_t* bytes, int) { return answer(bytes, memory_bytes); }
Result cuDevicePrimaryCtxRetain(Handle* context, int) { return answer(context, &primary_context); }
Result cuCtxGetCurrent(Handle* context) { return answer(context, current_context); }
Result cuCtxSetCurrent(Handle context) { return answer(&current_context, context); }
Result cuMemPoolCreate(Handle* pool, const PoolProperties*) { return answer(pool, &allocations); }
Result cuMemPoolSetAttribute(Handle, int, void*) { return 0; }
Result cuThreadExchangeStreamCaptureMode(int*) { return 0; }
Result cuMemPoolTrimTo(Handle, std::size_t) { return 0; }
Result cuStreamIsCapturing(Handle, int* status) { return answer(status, 0); }
Result cuStreamSynchronize(Handle) { return 0; }
Result cuEventCreate(Handle* event, unsigned) { return answer(event, &allocations); }
Result cuEventRecord(Handle, Handle) { return current_context == nullptr ? invalid_context : 0; }
Result cuEventQuery(Handle) { return 0; }
Result cuEventDestroy_v2(Handle) { return 0; }

Result cuDeviceGetName(char* name, int size, int) {
  std::strncpy(name, "host shim", size);
  return 0;
}

/// So small that an image of a thousand pixels gets the kernels meant for large ones.
Result cuDeviceGetAttribute(int* value, int attribute, int) {
  const std::map<int, int> limits{{attribute_multiprocessors, 1},
                                  {attribute_resident_threads, 256},
                                  {attribute_resident_blocks, 8},
                                  {attribute_registers, 65'536},
                                  {attribute_shared_bytes, 65'536},
                                  {attribute_l2_bytes, 4096},
                                  {attribute_major, 9},
                                  {attribute_minor, 0}};
  return limits.contains(attribute) ? answer(value, limits.at(attribute)) : invalid_value;
}

/// The fake compiler's "cubin" is the path of a library.
Result cuModuleLoadData(Handle* module, const void* image) {
  if (current_context == nullptr) return invalid_context;
  *module = dlopen(static_cast<const char*>(image), RTLD_NOW);
  return *module != nullptr ? 0 : invalid_image;
}

Result cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  *function = dlsym(module, (std::string("call_") + name).c_str());
  return *function != nullptr ? 0 : invalid_value;
}

Result cuLaunchKernel(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, Handle, void** parameters,
                      void**) {
  if (current_context == nullptr) return invalid_context;
  if (grid_x == 0 || grid_y - 1 >= 65'535 || grid_z - 1 >= 65'535 || block_x % 32 != 0 ||
      block_x * block_y * block_z > 256 || shared_bytes > 48 * 1024) {
    return invalid_value;
  }
  const std::lock_guard lock(mutex);
  pf::shim::run_grid({grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes,
                     [&] { reinterpret_cast<void (*)(const void*)>(function)(parameters[0]); });
  return 0;
}

Result cuMemAlloc_v2(Address* address, std::size_t bytes) {
  if (current_context == nullptr) return invalid_context;
  void* memory = nullptr;
  if (bytes > memory_bytes || posix_memalign(&memory, 256, bytes) != 0) return out_of_memory;
  const std::lock_guard lock(mutex);
  *address = std::bit_cast<Address>(memory);
  allocations[*address] = bytes;
  return 0;
}

Result cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) {
  if (current_context == nullptr) return invalid_context;
  return posix_memalign(memory, 4096, bytes) == 0 ? 0 : out_of_memory;
}

Result cuMemFree_v2(Address address) {
  const std::lock_guard lock(mutex);
  if (allocations.erase(address) == 0) return invalid_value;
  std::free(pointer(address));
  return 0;
}

Result cuMemAllocFromPoolAsync(Address* address, std::size_t bytes, Handle, Handle) {
  return cuMemAlloc_v2(address, bytes);
}
Result cuMemFreeAsync(Address address, Handle) { return cuMemFree_v2(address); }

Result cuMemcpyAsync(Address to, Address from, std::size_t bytes, Handle) {
  if (current_context == nullptr) return invalid_context;
  std::memcpy(pointer(to), pointer(from), bytes);
  return 0;
}

Result cuMemcpy2DAsync_v2(const Copy2D* copy, Handle) {
  if (current_context == nullptr) return invalid_context;
  for (std::size_t y = 0; y < copy->rows; ++y) {
    std::memcpy(pointer(copy->to.address + y * copy->to.pitch),
                pointer(copy->from.address + y * copy->from.pitch), copy->row_bytes);
  }
  return 0;
}

Result cuPointerGetAttributes(unsigned count, int* questions, void** answers, Address address) {
  const std::lock_guard lock(mutex);
  const auto after = allocations.upper_bound(address);
  const bool known =
      after != allocations.begin() && address - std::prev(after)->first < std::prev(after)->second;
  for (unsigned i = 0; i < count; ++i) {
    *static_cast<int*>(answers[i]) = known && questions[i] == pointer_memory_type ? memory_device : 0;
  }
  return 0;
}
}
// NOLINTEND(readability-named-parameter)
