// Holds our declarations of the driver and NVRTC to NVIDIA's headers, where those are installed.
#include <gtest/gtest.h>

#include "cuda/driver/driver_api.hpp"

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>

#include <cstddef>
#include <string>
#include <type_traits>

// CUDA 13's header names a second version of this function, and its drivers keep the first.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float*, CUevent, CUevent);

namespace pf::cuda {
namespace {

/// What a caller has to agree on: sizes, and what is a float or a pointer to what. Handles are opaque.
template <class T>
std::string shape_of() {
  if constexpr (std::is_pointer_v<T>) {
    return "*" + shape_of<std::remove_cv_t<std::remove_pointer_t<T>>>();
  } else if constexpr (requires { sizeof(T); }) {
    return (std::is_floating_point_v<T> ? "f" : "i") + std::to_string(sizeof(T));
  } else {
    return "opaque";
  }
}

template <class R, class... Parameters>
std::string signature_of(R (* /*function*/)(Parameters...)) {
  return (shape_of<R>() + ... + (" " + shape_of<Parameters>()));
}

TEST(Declarations, FunctionsHaveTheRealSignatures){
#define COMPARE(name, theirs, ...)                                                                           \
  EXPECT_EQ(signature_of(static_cast<Result (*)(__VA_ARGS__)>(nullptr)), signature_of(decltype (&theirs)())) \
      << #theirs;
    PIXFUSE_DRIVER_FUNCTIONS(COMPARE) PIXFUSE_NVRTC_FUNCTIONS(COMPARE)
#undef COMPARE
}

TEST(Declarations, ConstantsHaveTheRealValues){
#define COMPARE(name, theirs, value) EXPECT_EQ(name, static_cast<int>(theirs)) << #theirs;
    PIXFUSE_CUDA_CONSTANTS(COMPARE)
#undef COMPARE
}

TEST(Declarations, StructsHaveTheRealLayouts) {
  EXPECT_EQ(offsetof(Copy2D, from.memory_type), offsetof(CUDA_MEMCPY2D, srcMemoryType));
  EXPECT_EQ(offsetof(Copy2D, from.address), offsetof(CUDA_MEMCPY2D, srcDevice));
  EXPECT_EQ(offsetof(Copy2D, from.pitch), offsetof(CUDA_MEMCPY2D, srcPitch));
  EXPECT_EQ(offsetof(Copy2D, to.memory_type), offsetof(CUDA_MEMCPY2D, dstMemoryType));
  EXPECT_EQ(offsetof(Copy2D, to.address), offsetof(CUDA_MEMCPY2D, dstDevice));
  EXPECT_EQ(offsetof(Copy2D, to.pitch), offsetof(CUDA_MEMCPY2D, dstPitch));
  EXPECT_EQ(offsetof(Copy2D, row_bytes), offsetof(CUDA_MEMCPY2D, WidthInBytes));
  EXPECT_EQ(offsetof(Copy2D, rows), offsetof(CUDA_MEMCPY2D, Height));
  EXPECT_EQ(offsetof(PoolProperties, allocation_type), offsetof(CUmemPoolProps, allocType));
  EXPECT_EQ(offsetof(PoolProperties, location_type), offsetof(CUmemPoolProps, location.type));
  EXPECT_EQ(offsetof(PoolProperties, device), offsetof(CUmemPoolProps, location.id));
}

}  // namespace
}  // namespace pf::cuda
#else
TEST(Declarations, MatchNvidiasHeaders) { GTEST_SKIP() << "cuda.h and nvrtc.h are not installed"; }
#endif
