// What every kernel shares: its arguments, and the instructions of pixel programs.

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using i64 = long long;

#define INLINE __forceinline__

// Lets a reference to a kernel's argument point at the argument itself, and not at a copy.
#if __CUDA_ARCH__ >= 700
#define GRID_CONSTANT __grid_constant__
#else
#define GRID_CONSTANT
#endif

struct Frame {
  // Of the source. Without a filter, a row may be a whole batch and too long for an int, so it is
  // counted in whole shares (a warp's or a thread's), and the width is what is left after those.
  int width, height;
  union {
    u32 whole_shares;
    int steps;  // The most in a band across, of a banded filter.
  };
  int first_block_row;           // Where this launch starts: a grid's y stops at 65,535.
  int left, top, right, bottom;  // The target pixels to make.
  int rows;                      // How many target rows a march's warp makes, or a strip.
  union {
    int inner_begin;  // The first target column that a march's bands cover.
    int chunks;       // Of 32 source columns, in a banded filter's shared memory.
  };
  union {
    int inner_end;
    int slots;  // How many times 16 rows a banded filter keeps of its sums across.
  };
  union {
    int columns;      // The target columns in a tile or strip.
    u32 edge_blocks;  // The blocks of each row that make a march's other columns.
  };
};

struct Plane {
  u8* data;
  i64 pitch, batch_stride;
};

// Planes are the inputs, the outputs and then those that are gathered. Uniforms is an array, or a pointer if
// that would not fit. What is seldom read comes last: on a small image, each 64 bytes show in the time.
template <int Planes, class Uniforms>
struct Arguments {
  Frame frame;
  Plane planes[Planes];
  Uniforms u;
  u32* overrun;  // Null, or where a pixel reports that it ran out of steps.

  INLINE u8* row(int plane, u32 y) const {
    const Plane& p = planes[plane];
    u8* const start = p.data;
    __builtin_assume(__isGlobal(start));
    return start + blockIdx.z * p.batch_stride + y * p.pitch;
  }
};

// Arguments for each job, whose images each take a layer of the grid. A block copies its own to shared
// memory, where no store to an image can be taken to change them.
template <class Args>
struct ArgumentList {
  const Args* all;
  u32 batch;

  INLINE const Args& mine() const {
    __shared__ Args args;
    for (u32 i = threadIdx.y * blockDim.x + threadIdx.x; i < sizeof(Args) / 4; i += blockDim.x * blockDim.y) {
      reinterpret_cast<u32*>(&args)[i] = reinterpret_cast<const u32*>(all + blockIdx.z / batch)[i];
    }
    __syncthreads();
    return args;
  }
};

// Lanes and warps are counted along a row of the grid. With whole warps, they are the hardware's own.
INLINE i64 thread_column() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }
INLINE int lane() { return whole_warps ? threadIdx.x % 32 : thread_column() % 32; }
INLINE u32 warp_column() {
  return whole_warps ? blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32 : thread_column() / 32;
}
INLINE u32 warp_row(const Frame& frame) {
  return (frame.first_block_row + blockIdx.y) * blockDim.y + threadIdx.y;
}

// The nearest column and row that a launch makes. A program may load by its position, which has to be some
// pixel's.
INLINE u32 column_in(const Frame& frame, int x) { return max(frame.left, min(x, frame.right - 1)); }
INLINE u32 row_in(const Frame& frame, int y) { return min(y, frame.bottom - 1); }

INLINE void report_overrun(const auto& args) {
  if (args.overrun != nullptr) *args.overrun = 1;
}

constexpr int least(int a, int b) { return a < b ? a : b; }
constexpr int most(int a, int b) { return a > b ? a : b; }
constexpr int ceil_div(int n, int divisor) { return (n + divisor - 1) / divisor; }

// The blocks that have to fit a multiprocessor, where 0 leaves that to the assembler. If it then spills
// registers, the kernel is compiled again with more ROOM.
#ifndef ROOM
#define ROOM 0
#endif
constexpr int resident(int blocks) { return ROOM == 0 ? blocks : most(blocks * (4 - ROOM) / 4, 1); }

#ifdef __CUDACC__  // What only a GPU can do.
INLINE u8* shared_memory() {
  extern __shared__ uint4 shared[];
  return reinterpret_cast<u8*>(shared);
}
// One instruction. The compiler's own takes four if it knows that a factor is not negative.
INLINE i64 wide_product(int a, int b) {
  i64 product;
  asm("mul.wide.s32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
}
// Likewise with the addition, which the compiler would regroup into more.
template <class Byte>
INLINE Byte* step_on(Byte* from, int steps, int bytes) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(from) : "r"(steps), "r"(bytes));
  __builtin_assume(__isGlobal(from));
  return from;
}
// Knowing that the number is small, the compiler would take a slower conversion.
INLINE float int_to_float(u32 number) {
  float v;
  asm("cvt.rn.f32.s32 %0, %1;" : "=f"(v) : "r"(number));
  return v;
}
// One instruction, of a slow unit. Any rounding is exact, but with the usual one the assembler takes two.
INLINE float low_byte_to_float(u32 word) {
  float v;
  asm("cvt.rm.f32.u8 %0, %1;" : "=f"(v) : "r"(word));
  return v;
}
// Clamps and rounds. That is one quick instruction from sm_86 on, and a slow one before.
INLINE u32 round_byte(float v) {
#if __CUDA_ARCH__ >= 860
  u32 byte;
  asm("cvt.rni.u8.f32 %0, %1;" : "=r"(byte) : "f"(v));
  return byte;
#else
  return __float_as_uint(fminf(fmaxf(v, 0.f), 255.f) + 0x1p23f) & 0xFF;
#endif
}
// Adds the products of the two signed halves of `weights` with the low two of `bytes`, or with the high two.
INLINE int add_two_products(u32 weights, u32 bytes, bool high, int sum) {
#if __CUDA_ARCH__ >= 610
  if (!high) asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  if (high) asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  return sum;
#else
  return sum + short(weights) * u8(bytes >> 16 * high) + (int(weights) >> 16) * u8(bytes >> (16 * high + 8));
#endif
}
// Keeps the assembler from working the value out again wherever it is used. All lanes have to call it.
INLINE u32 opaque(u32 value) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(threadIdx.x));
  return value;
}
template <class Byte>
INLINE Byte* opaque(Byte* global) {
  const i64 bits = reinterpret_cast<i64>(global);
  global = reinterpret_cast<Byte*>(i64(opaque(u32(bits >> 32))) << 32 | opaque(u32(bits)));
  __builtin_assume(__isGlobal(global));
  return global;
}

INLINE void prefetch(const u8* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }
INLINE float from_half(u32 half) {
  float v;
  asm("cvt.f32.f16 %0, %1;" : "=f"(v) : "h"(u16(half)));
  return v;
}
// The result avoids 16-bit registers: given the low byte of one that holds a half, the assembler of
// CUDA 13.0 converts the half's value instead of taking its bits.
INLINE u32 to_half(float v) {
  u32 pair;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, 0f00000000, %1;" : "=r"(pair) : "f"(v));
  return pair;
#else
  asm("{ .reg .b16 h; cvt.rn.f16.f32 h, %1; mov.b32 %0, {h, h}; }" : "=r"(pair) : "f"(v));
  return pair >> 16;
#endif
}
// Correctly rounded, up to 2^60. These are the steps of sqrtf without its branch, scaled past the small
// numbers that need it.
INLINE float bounded_sqrt(float v) {
  const float scaled = v * 0x1p64f;
  float inverse = scaled + 0x1p-120f;
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(inverse));
  const float root = scaled * inverse;
  return fmaf(fmaf(-root, root, scaled), inverse * 0.5f, root) * 0x1p-32f;
}
INLINE float approx_log2(float v) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(v));
  return v;
}
INLINE float approx_exp2(float v) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(v));
  return v;
}
#endif

INLINE float as_float(u32 bits) { return __uint_as_float(bits); }
INLINE u32 as_int(float v) { return __float_as_uint(v); }
INLINE u32 float_bits(float v) { return v == v ? as_int(v) : 0x7FFFFFFFu; }
INLINE u32 to_bfloat(float v) { return v == v ? (as_int(v) + 0x7FFF + (as_int(v) >> 16 & 1)) >> 16 : 0x7FFF; }
INLINE u32 quotient(u32 a, u32 b) { return b + 1 < 2 ? a * b : int(a) / int(b); }  // Right for 0 and -1 too.
INLINE u32 unsigned_quotient(u32 a, u32 b) { return b == 0 ? 0 : a / b; }

// Conversion instructions are slow, so an 8- or 16-bit code k travels as the float 2^23 + k, whose low
// bits are k itself. One byte permute makes it, and one addition converts it either way.
constexpr u32 code_bias = 0x4B000000;
INLINE u32 code_to_int(u32 code) { return code & 0xFFFF; }
INLINE float code_to_float(u32 code) { return as_float(code) - 0x1p23f; }
INLINE u32 quantize(float v, float full_scale) { return as_int(fmaf(__saturatef(v), full_scale, 0x1p23f)); }
INLINE u32 round_code(float v, float full_scale) {
  return as_int(fminf(fmaxf(v, 0.f), full_scale) + 0x1p23f);
}

// A sample as its bits and, if it is a code, as that number too. What goes unused costs nothing. A filter's
// head takes these, and other programs only the bits.
struct Sample {
  u32 bits;
  float number;

  INLINE operator u32() const { return bits; }
};
INLINE float code_to_float(Sample sample) { return sample.number; }
