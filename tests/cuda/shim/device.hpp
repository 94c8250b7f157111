// What generated CUDA source needs in order to compile for the host. It comes before each kernel, and
// includes nothing, so that hundreds of kernels compile quickly.
#pragma once

struct Index {
  unsigned x, y, z;
};
struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

// From the fake driver.
extern "C" {
extern Index threadIdx, blockIdx, blockDim, gridDim;
unsigned char* shared_memory();
/// Waits for the rest of the warp, and returns what `lane` passed.
unsigned shim_exchange(unsigned value, int lane);
void shim_block_barrier();
/// Waits for the rest of the warp, and does what a tensor core does with all their words.
void shim_multiply_add(const unsigned* left, unsigned right0, unsigned right1, bool is_signed,
                       unsigned* sums);
float from_half(unsigned half);
unsigned to_half(float value);
}

#ifdef PIXFUSE_SHIM_KERNEL
// All else is hidden, or the loader would give two modules one shared array of the same name.
#define SHIM_EXPORT extern "C" __attribute__((visibility("default")))
#define __global__
#define __device__
#define __shared__ static
#define __syncthreads shim_block_barrier
#define __ldg(address) (*(address))
#define __builtin_assume(condition)
#define __launch_bounds__(...)
#define __forceinline__ inline

#define __popc __builtin_popcount
#define __ffs __builtin_ffs
#define abs __builtin_abs
#define fmaf __builtin_fmaf
#define fabsf __builtin_fabsf
#define sqrtf __builtin_sqrtf
#define floor __builtin_floor
#define rint __builtin_rint
#define sqrt __builtin_sqrt
#define logb __builtin_logb
#define ldexp __builtin_ldexp
#define floorf __builtin_floorf
#define approx_log2 __builtin_log2f
#define approx_exp2 __builtin_exp2f

// For the tests' own device functions.
struct float3 {
  float x, y, z;
};
struct float4 {
  float x, y, z, w;
};
struct uchar4 {
  unsigned char x, y, z, w;
};
struct int2 {
  int x, y;
};

template <class T>
T min(T a, T b) {
  return a < b ? a : b;
}
template <class T>
T max(T a, T b) {
  return a > b ? a : b;
}

// As on a GPU, NaN loses and -0 is below +0.
inline float fminf(float a, float b) { return b != b || a < b || (a == b && __builtin_signbit(a)) ? a : b; }
inline float fmaxf(float a, float b) { return b != b || a > b || (a == b && !__builtin_signbit(a)) ? a : b; }

inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double value) { return __builtin_bit_cast(long long, value); }
inline float __saturatef(float value) { return fminf(fmaxf(value, 0), 1); }

inline int __float2int_rn(float value) {
  if (value != value) return 0;
  return static_cast<int>(__builtin_rint(min(max(static_cast<double>(value), -0x1p31), 0x1p31 - 1)));
}
inline int __float2int_rz(float value) { return __float2int_rn(__builtin_truncf(value)); }

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (static_cast<unsigned long>(high) << 32 | low) >> shift % 32;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return (static_cast<unsigned long>(high) << 32 | low) << shift % 32 >> 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const unsigned long bytes = static_cast<unsigned long>(high) << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}

inline long long wide_product(int a, int b) { return static_cast<long long>(a) * b; }

template <class Byte>
Byte* step_on(Byte* from, int steps, int bytes) {
  return from + wide_product(steps, bytes);
}
inline int add_two_products(unsigned weights, unsigned bytes, bool high, int sum) {
  const int pair = static_cast<int>(high ? bytes >> 16 : bytes & 0xFFFF);
  return sum + static_cast<short>(weights) * (pair & 0xFF) + (static_cast<int>(weights) >> 16) * (pair >> 8);
}
inline unsigned opaque(unsigned value) { return value; }
template <class Byte>
Byte* opaque(Byte* global) {
  return global;
}
inline float bounded_sqrt(float value) { return sqrtf(value); }
inline float int_to_float(unsigned number) { return static_cast<float>(static_cast<int>(number)); }

inline float low_byte_to_float(unsigned word) { return static_cast<float>(word & 0xFF); }
inline unsigned round_byte(float value) { return min(max(__float2int_rn(value), 0), 255); }

inline unsigned __vminu2(unsigned a, unsigned b) {
  return min(a >> 16, b >> 16) << 16 | min(a & 0xFFFF, b & 0xFFFF);
}
inline unsigned __vmaxu2(unsigned a, unsigned b) {
  return max(a >> 16, b >> 16) << 16 | max(a & 0xFFFF, b & 0xFFFF);
}

template <bool Signed>
void multiply_add(const unsigned* left, unsigned right0, unsigned right1, unsigned* sums,
                  const unsigned* before) {
  for (int i = 0; i < 4; ++i) sums[i] = before[i];
  shim_multiply_add(left, right0, right1, Signed, sums);
}

// A fiber runs until it waits.
inline void atomicMin(int* to, int value) { *to = min(*to, value); }
inline void atomicMin(unsigned* to, unsigned value) { *to = min(*to, value); }
inline unsigned atomicAdd(unsigned* to, unsigned value) { return (*to += value) - value; }
inline void atomicAdd(unsigned long long* to, unsigned long long value) { *to += value; }
inline void atomicMax(int* to, int value) { *to = max(*to, value); }
inline void atomicMax(unsigned* to, unsigned value) { *to = max(*to, value); }
inline void __threadfence() {}

inline void prefetch(const volatile unsigned char* address) { static_cast<void>(*address + 0); }

inline void __syncwarp() { shim_exchange(0, 0); }

inline float shuffle(float value, int away) {
  const int lane = static_cast<int>(threadIdx.x % 32) + away;
  const float other = __uint_as_float(shim_exchange(__float_as_uint(value), lane));
  return lane >= 0 && lane < 32 ? other : value;
}
inline int __shfl_sync(unsigned /*mask*/, int value, int lane) {
  return static_cast<int>(shim_exchange(value, lane));
}
inline float __shfl_up_sync(unsigned /*mask*/, float value, int lanes) { return shuffle(value, -lanes); }
inline float __shfl_down_sync(unsigned /*mask*/, float value, int lanes) { return shuffle(value, lanes); }
#endif
