// A CUDA driver for one tiny GPU, whose memory is the heap and whose modules are shared libraries. It refuses
// what the real driver would, where pixfuse could get that wrong. Streams are in fake_streams.cpp.
#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cuda/shim/fake.hpp"
#include "cuda/shim/warps.hpp"
#include "ir/evaluate.hpp"

using namespace pf::cuda;  // NOLINT(google-build-using-namespace)
using namespace pf::shim;  // NOLINT(google-build-using-namespace)

namespace {

constexpr Result invalid_image = 200;
/// For a block, as on the smallest GPUs.
constexpr int max_shared_bytes = 48 << 10;

struct Block {
  std::size_t bytes;
  int memory_type;
};

struct Kernel {
  void (*call)(const void*);
  unsigned argument_bytes;
  Handle module;
};

int primary_context;
thread_local Handle current_context = nullptr;
std::mutex mutex, one_grid_at_a_time;
std::map<Address, Block> blocks;
std::map<void*, Kernel> kernels;
std::multiset<Handle> modules;
std::size_t memory_bytes = std::size_t{1} << 30U;
std::size_t peak_bytes = 0;

void* pointer(Address address) { return std::bit_cast<void*>(address); }

std::size_t bytes_of(int memory_type) {
  std::size_t bytes = 0;
  for (const auto& [address, block] : blocks) bytes += block.memory_type == memory_type ? block.bytes : 0;
  return bytes;
}

/// Its address and its entry, or zeros.
std::pair<Address, Block> block_at(Address address) {
  const std::lock_guard lock(mutex);
  const auto after = blocks.upper_bound(address);
  if (after == blocks.begin() || address - std::prev(after)->first >= std::prev(after)->second.bytes)
    return {};
  return *std::prev(after);
}

Result allocate(void** memory, Block block) {
  if (current_context == nullptr) return invalid_context;
  const std::lock_guard lock(mutex);
  const bool fits = block.memory_type == memory_host || block.bytes <= memory_bytes - bytes_of(memory_device);
  if (!fits || posix_memalign(memory, 256, block.bytes) != 0) return out_of_memory;
  blocks[std::bit_cast<Address>(*memory)] = block;
  peak_bytes = std::max(peak_bytes, bytes_of(memory_device));
  return 0;
}

Result forget(Address address) {
  const std::lock_guard lock(mutex);
  return blocks.erase(address) == 0 ? invalid_value : 0;
}

/// Pageable memory is copied before the call returns.
Result copy(const Copy2D& rows, Handle stream) {
  if (current_context == nullptr) return invalid_context;
  enqueue(stream, [rows] {
    for (std::size_t y = 0; y < rows.rows; ++y)
      std::memcpy(pointer(rows.to.address + y * rows.to.pitch),
                  pointer(rows.from.address + y * rows.from.pitch), rows.row_bytes);
  });
  const bool is_pageable = block_at(rows.from.address).first == 0 || block_at(rows.to.address).first == 0;
  return is_pageable ? cuStreamSynchronize(stream) : 0;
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

/// For tests of limits. It sets the GPU's size, and returns the most that was in use since the last call.
std::size_t shim_resize_memory(std::size_t bytes) {
  const std::lock_guard lock(mutex);
  memory_bytes = bytes;
  return std::exchange(peak_bytes, bytes_of(memory_device));
}

std::size_t shim_pinned_bytes() {
  const std::lock_guard lock(mutex);
  return bytes_of(memory_host);
}

Result cuInit(unsigned) { return 0; }
Result cuDriverGetVersion(int* version) { return answer(version, 13'000); }
Result cuGetErrorString(Result, const char** text) { return answer(text, "refused by the shim"); }
Result cuDeviceGetCount(int* count) { return answer(count, 1); }
Result cuDeviceGet(int* device, int index) { return answer(device, index); }
Result cuDeviceTotalMem_v2(std::size_t* bytes, int) { return answer(bytes, memory_bytes); }
Result cuDevicePrimaryCtxRetain(Handle* context, int) { return answer(context, &primary_context); }
Result cuCtxGetCurrent(Handle* context) { return answer(context, current_context); }
Result cuCtxSetCurrent(Handle context) { return answer(&current_context, context); }
Result cuMemPoolCreate(Handle* pool, const PoolProperties*) { return answer(pool, &blocks); }
Result cuMemPoolSetAttribute(Handle, int, void*) { return 0; }
Result cuThreadExchangeStreamCaptureMode(int*) { return 0; }
Result cuMemPoolTrimTo(Handle, std::size_t) { return 0; }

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
                                  {attribute_block_shared_bytes, max_shared_bytes},
                                  {attribute_l2_bytes, 4096},
                                  {attribute_major, 9},
                                  {attribute_minor, 0}};
  return limits.contains(attribute) ? answer(value, limits.at(attribute)) : invalid_value;
}

/// The fake compiler's "cubin" is the path of a library.
Result cuModuleLoadData(Handle* module, const void* image) {
  if (current_context == nullptr) return invalid_context;
  *module = dlopen(static_cast<const char*>(image), RTLD_NOW);
  if (*module == nullptr) return invalid_image;
  const std::lock_guard lock(mutex);
  modules.insert(*module);
  return 0;
}

/// The library stays for kernels that are under way, but no more can be launched.
Result cuModuleUnload(Handle module) {
  const std::lock_guard lock(mutex);
  return modules.extract(module) ? 0 : invalid_value;
}

int shim_modules() {
  const std::lock_guard lock(mutex);
  return static_cast<int>(modules.size());
}

Result cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  void* const call = dlsym(module, (std::string("call_") + name).c_str());
  if (call == nullptr) return invalid_value;
  const auto* const size = static_cast<const unsigned*>(dlsym(module, (std::string("size_") + name).c_str()));
  const std::lock_guard lock(mutex);
  return answer(
      function,
      &kernels.try_emplace(call, reinterpret_cast<void (*)(const void*)>(call), *size, module).first->second);
}

Result cuFuncSetAttribute(Handle, int attribute, int value) {
  return attribute == function_shared_bytes && value <= max_shared_bytes ? 0 : invalid_value;
}

Result cuLaunchKernel(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, Handle stream,
                      void** parameters, void**) {
  if (current_context == nullptr) return invalid_context;
  if (grid_x == 0 || grid_y - 1 >= 65'535 || grid_z - 1 >= 65'535 ||
      block_x * block_y * block_z - 1 >= 1024 || shared_bytes > max_shared_bytes) {
    return invalid_value;
  }
  const Kernel kernel = *static_cast<const Kernel*>(function);
  if (const std::lock_guard lock(mutex); !modules.contains(kernel.module)) return invalid_value;
  const auto* const bytes = static_cast<const char*>(parameters[0]);
  enqueue(stream, [=, argument = std::vector(bytes, bytes + kernel.argument_bytes)] {
    const std::lock_guard lock(one_grid_at_a_time);
    run_grid({grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes,
             [&] { kernel.call(argument.data()); });
  });
  return 0;
}

Result cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  const std::lock_guard lock(mutex);
  *free = memory_bytes - bytes_of(memory_device);
  return answer(total, memory_bytes);
}

Result cuMemAlloc_v2(Address* address, std::size_t bytes) {
  void* memory = nullptr;
  const Result result = allocate(&memory, {bytes, memory_device});
  *address = std::bit_cast<Address>(memory);
  return result;
}
Result cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) {
  return allocate(memory, {bytes, memory_host});
}
Result cuMemFreeHost(void* memory) { return cuMemFree_v2(std::bit_cast<Address>(memory)); }
Result cuMemHostUnregister(void* memory) { return forget(std::bit_cast<Address>(memory)); }

Result cuMemHostRegister_v2(void* memory, std::size_t bytes, unsigned) {
  const auto address = std::bit_cast<Address>(memory);
  if (block_at(address).first != 0) return already_registered;
  const std::lock_guard lock(mutex);
  blocks[address] = {bytes, memory_host};
  return 0;
}

Result cuMemFree_v2(Address address) {
  if (forget(address) != 0) return invalid_value;
  std::free(pointer(address));
  return 0;
}

/// A pool hands out again what its stream has freed, so that has to happen first.
Result cuMemAllocFromPoolAsync(Address* address, std::size_t bytes, Handle, Handle stream) {
  if (!is_capturing()) cuStreamSynchronize(stream);
  return cuMemAlloc_v2(address, bytes);
}

Result cuMemFreeAsync(Address address, Handle stream) {
  enqueue(stream, [owner = std::shared_ptr<void>(pointer(address), cuMemFreeHost)] {});
  return 0;
}

Result cuMemcpyAsync(Address to, Address from, std::size_t bytes, Handle stream) {
  return copy({.from = {.address = from}, .to = {.address = to}, .row_bytes = bytes, .rows = 1}, stream);
}

Result cuMemcpy2DAsync_v2(const Copy2D* rows, Handle stream) { return copy(*rows, stream); }

Result cuMemsetD8Async(Address to, unsigned char value, std::size_t bytes, Handle stream) {
  enqueue(stream, [=] { std::memset(pointer(to), value, bytes); });
  return 0;
}

Result cuPointerGetAttributes(unsigned count, int* questions, void** answers, Address address) {
  const auto [start, block] = block_at(address);
  for (unsigned i = 0; i < count; ++i) {
    *static_cast<int*>(answers[i]) = questions[i] == pointer_memory_type ? block.memory_type : 0;
    if (questions[i] == pointer_buffer) *static_cast<Address*>(answers[i]) = start;
  }
  return 0;
}
}
// NOLINTEND(readability-named-parameter)
