// The part of the CUDA driver's interface that pixfuse uses. NVIDIA's headers may not be redistributed,
// so it is declared here, and a test holds these declarations to the real ones.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pf::cuda {

using Result = int;
using Handle = void*;  ///< A context, module, function, pool, stream, event or graph.
using Address = std::uint64_t;

// X(our name, the driver's, the value)
#define PIXFUSE_CUDA_CONSTANTS(X)                                                            \
  X(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                              \
  X(not_initialized, CUDA_ERROR_NOT_INITIALIZED, 3)                                          \
  X(already_registered, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712)                      \
  X(attribute_multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                 \
  X(attribute_l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                               \
  X(attribute_resident_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)      \
  X(attribute_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                       \
  X(attribute_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                       \
  X(attribute_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)    \
  X(attribute_registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)           \
  X(attribute_block_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(attribute_resident_blocks, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)       \
  X(function_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)               \
  X(pointer_memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                \
  X(pointer_is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                  \
  X(pointer_device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                  \
  X(pointer_buffer, CU_POINTER_ATTRIBUTE_BUFFER_ID, 7)                                       \
  X(memory_host, CU_MEMORYTYPE_HOST, 1)                                                      \
  X(memory_device, CU_MEMORYTYPE_DEVICE, 2)                                                  \
  X(memory_unified, CU_MEMORYTYPE_UNIFIED, 4)                                                \
  X(allocation_pinned, CU_MEM_ALLOCATION_TYPE_PINNED, 1)                                     \
  X(location_device, CU_MEM_LOCATION_TYPE_DEVICE, 1)                                         \
  X(pool_release_threshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                            \
  X(host_portable, CU_MEMHOSTALLOC_PORTABLE, 1)                                              \
  X(host_mapped, CU_MEMHOSTALLOC_DEVICEMAP, 2)                                               \
  X(register_portable, CU_MEMHOSTREGISTER_PORTABLE, 1)                                       \
  X(event_untimed, CU_EVENT_DISABLE_TIMING, 2)                                               \
  X(stream_non_blocking, CU_STREAM_NON_BLOCKING, 1)                                          \
  X(capture_global, CU_STREAM_CAPTURE_MODE_GLOBAL, 0)                                        \
  X(capture_relaxed, CU_STREAM_CAPTURE_MODE_RELAXED, 2)

#define PIXFUSE_DEFINE(name, theirs, value) inline constexpr int name = value;
PIXFUSE_CUDA_CONSTANTS(PIXFUSE_DEFINE)
#undef PIXFUSE_DEFINE

/// CUDA_MEMCPY2D
struct Copy2D {
  struct Side {
    std::size_t x = 0, y = 0;
    int memory_type = memory_unified;
    const void* host = nullptr;
    Address address = 0;
    Handle array = nullptr;
    std::size_t pitch = 0;
  };
  Side from, to;
  std::size_t row_bytes = 0, rows = 0;
};

/// CUmemPoolProps
struct PoolProperties {
  int allocation_type = allocation_pinned;
  int handle_types = 0;
  int location_type = location_device;
  int device = 0;
  void* security = nullptr;
  std::array<unsigned char, 64> reserved{};
};

// X(our name, the driver's, the parameters)
#define PIXFUSE_DRIVER_FUNCTIONS(X)                                                                       \
  X(init, cuInit, unsigned)                                                                               \
  X(version, cuDriverGetVersion, int*)                                                                    \
  X(error_string, cuGetErrorString, Result, const char**)                                                 \
  X(device_count, cuDeviceGetCount, int*)                                                                 \
  X(device_get, cuDeviceGet, int*, int)                                                                   \
  X(device_name, cuDeviceGetName, char*, int, int)                                                        \
  X(device_attribute, cuDeviceGetAttribute, int*, int, int)                                               \
  X(device_memory, cuDeviceTotalMem_v2, std::size_t*, int)                                                \
  X(context_retain, cuDevicePrimaryCtxRetain, Handle*, int)                                               \
  X(context_get, cuCtxGetCurrent, Handle*)                                                                \
  X(context_set, cuCtxSetCurrent, Handle)                                                                 \
  X(module_load, cuModuleLoadData, Handle*, const void*)                                                  \
  X(module_unload, cuModuleUnload, Handle)                                                                \
  X(module_function, cuModuleGetFunction, Handle*, Handle, const char*)                                   \
  X(function_set, cuFuncSetAttribute, Handle, int, int)                                                   \
  X(launch, cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    Handle, void**, void**)                                                                               \
  X(allocate, cuMemAlloc_v2, Address*, std::size_t)                                                       \
  X(free, cuMemFree_v2, Address)                                                                          \
  X(pool_create, cuMemPoolCreate, Handle*, const PoolProperties*)                                         \
  X(pool_set, cuMemPoolSetAttribute, Handle, int, void*)                                                  \
  X(pool_trim, cuMemPoolTrimTo, Handle, std::size_t)                                                      \
  X(is_capturing, cuStreamIsCapturing, Handle, int*)                                                      \
  X(pool_allocate, cuMemAllocFromPoolAsync, Address*, std::size_t, Handle, Handle)                        \
  X(pool_free, cuMemFreeAsync, Address, Handle)                                                           \
  X(copy, cuMemcpyAsync, Address, Address, std::size_t, Handle)                                           \
  X(copy_2d, cuMemcpy2DAsync_v2, const Copy2D*, Handle)                                                   \
  X(pointer_attributes, cuPointerGetAttributes, unsigned, int*, void**, Address)                          \
  X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, int*)                                       \
  X(host_allocate, cuMemHostAlloc, void**, std::size_t, unsigned)                                         \
  X(event_create, cuEventCreate, Handle*, unsigned)                                                       \
  X(event_record, cuEventRecord, Handle, Handle)                                                          \
  X(event_query, cuEventQuery, Handle)                                                                    \
  X(event_destroy, cuEventDestroy_v2, Handle)                                                             \
  X(synchronize, cuStreamSynchronize, Handle)                                                             \
  X(memory_info, cuMemGetInfo_v2, std::size_t*, std::size_t*)                                             \
  X(fill, cuMemsetD8Async, Address, unsigned char, std::size_t, Handle)                                   \
  X(host_free, cuMemFreeHost, void*)                                                                      \
  X(host_register, cuMemHostRegister_v2, void*, std::size_t, unsigned)                                    \
  X(host_unregister, cuMemHostUnregister, void*)                                                          \
  X(stream_wait, cuStreamWaitEvent, Handle, Handle, unsigned)                                             \
  X(stream_create, cuStreamCreate, Handle*, unsigned)                                                     \
  X(stream_destroy, cuStreamDestroy_v2, Handle)                                                           \
  X(event_milliseconds, cuEventElapsedTime, float*, Handle, Handle)                                       \
  X(capture_begin, cuStreamBeginCapture_v2, Handle, int)                                                  \
  X(capture_end, cuStreamEndCapture, Handle, Handle*)                                                     \
  X(graph_instantiate, cuGraphInstantiateWithFlags, Handle*, Handle, unsigned long long)                  \
  X(graph_launch, cuGraphLaunch, Handle, Handle)                                                          \
  X(graph_destroy, cuGraphDestroy, Handle)                                                                \
  X(graph_instance_destroy, cuGraphExecDestroy, Handle)

#define PIXFUSE_NVRTC_FUNCTIONS(X)                                                          \
  X(version, nvrtcVersion, int*, int*)                                                      \
  X(architecture_count, nvrtcGetNumSupportedArchs, int*)                                    \
  X(architectures, nvrtcGetSupportedArchs, int*)                                            \
  X(create, nvrtcCreateProgram, Handle*, const char*, const char*, int, const char* const*, \
    const char* const*)                                                                     \
  X(compile, nvrtcCompileProgram, Handle, int, const char* const*)                          \
  X(log_size, nvrtcGetProgramLogSize, Handle, std::size_t*)                                 \
  X(log, nvrtcGetProgramLog, Handle, char*)                                                 \
  X(cubin_size, nvrtcGetCUBINSize, Handle, std::size_t*)                                    \
  X(cubin, nvrtcGetCUBIN, Handle, char*)                                                    \
  X(ptx_size, nvrtcGetPTXSize, Handle, std::size_t*)                                        \
  X(ptx, nvrtcGetPTX, Handle, char*)                                                        \
  X(destroy, nvrtcDestroyProgram, Handle*)

/// For a struct's body: a member that holds the function, found in the struct's `library`.
#define PIXFUSE_IMPORT(name, theirs, ...) \
  Result (*const name)(__VA_ARGS__) = library.template function<Result(__VA_ARGS__)>(#theirs);

}  // namespace pf::cuda
