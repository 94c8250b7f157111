// Kernels fused by hand, each for one job with fixed numbers. All but matrix_ragged need aligned images.
using u8 = unsigned char;
using u32 = unsigned;
#define INLINE __device__ __forceinline__

// Byte <-> float through the 2^23 exponent trick: conversion instructions run at 1/8 rate.
INLINE float byte_of(const u32* words, int i) {
  return __uint_as_float(__byte_perm(words[i / 4], 0x4B000000u, 0x7650 + i % 4)) - 8388608.f;
}
INLINE u32 quantise(float unit) { return __float_as_uint(fmaf(__saturatef(unit), 255.f, 8388608.f)); }
INLINE u32 pack4(u32 a, u32 b, u32 c, u32 d) {
  return __byte_perm(__byte_perm(a, b, 0x0040), __byte_perm(c, d, 0x0040), 0x5410);
}
INLINE float3 mix(float r, float g, float b) {
  constexpr float s = 1.f / 255;
#ifdef STRAY_DOUBLE
  return {float(1.574090 * s * r + 0.088825 * s * g - 0.1909 * s * b),
          float(-0.344198 * s * r + 1.579802 * s * g - 1.677604 * s * b),
          float(-1.012951 * s * r - 1.781485 * s * g + 2.404436 * s * b)};
#else
  return {fmaf(1.574090f * s, r, fmaf(0.088825f * s, g, -0.1909f * s * b)),
          fmaf(-0.344198f * s, r, fmaf(1.579802f * s, g, -1.677604f * s * b)),
          fmaf(-1.012951f * s, r, fmaf(-1.781485f * s, g, 2.404436f * s * b))};
#endif
}
INLINE float luma(float r, float g, float b) { return fmaf(.299f, r, fmaf(.587f, g, .114f * b)); }

template <int Pixels>
INLINE void mix_bgr(u32* words) {
  u32 q[3 * Pixels];
#pragma unroll
  for (int p = 0; p < Pixels; ++p) {
    float3 c = mix(byte_of(words, 3 * p + 2), byte_of(words, 3 * p + 1), byte_of(words, 3 * p));
    q[3 * p] = quantise(c.z), q[3 * p + 1] = quantise(c.y), q[3 * p + 2] = quantise(c.x);
  }
#pragma unroll
  for (int i = 0; i < 3 * Pixels / 4; ++i)
    words[i] = pack4(q[4 * i], q[4 * i + 1], q[4 * i + 2], q[4 * i + 3]);
}

extern "C" __global__ void copy16(const uint4* __restrict__ in, uint4* __restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x * 2 + threadIdx.x, j = i + blockDim.x;
  uint4 a = in[min(i, n - 1)], b = in[min(j, n - 1)];
  if (i < n) out[i] = a;
  if (j < n) out[j] = b;
}

extern "C" __global__ void negate16(const int4* __restrict__ in, int4* __restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int4 v = in[i];
  out[i] = {255 - v.x, 255 - v.y, 255 - v.z, 255 - v.w};
}

// 16 pixels a thread, straight from global memory: a warp's accesses are 48 bytes apart.
extern "C" __global__ void matrix_direct(const uint4* in, uint4* out, int groups) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= groups) return;
  uint4 v[3] = {in[3 * i], in[3 * i + 1], in[3 * i + 2]};
  mix_bgr<16>(reinterpret_cast<u32*>(v));
  for (int k = 0; k < 3; ++k) out[3 * i + k] = v[k];
}

// The same through shared memory, so that every global access of a warp is contiguous.
extern "C" __global__ void matrix_staged(const uint4* in, uint4* out, int groups) {
  __shared__ uint4 stage[8][96];
  int lane = threadIdx.x % 32, base = (blockIdx.x * blockDim.x + threadIdx.x - lane) * 3, n = groups * 3;
  uint4* mine = stage[threadIdx.x / 32];
  uint4 v[3];
  for (int k = 0; k < 3; ++k) v[k] = in[min(base + 32 * k + lane, n - 1)];
  for (int k = 0; k < 3; ++k) mine[32 * k + lane] = v[k];
  __syncwarp();
  for (int k = 0; k < 3; ++k) v[k] = mine[3 * lane + k];
  mix_bgr<16>(reinterpret_cast<u32*>(v));
  for (int k = 0; k < 3; ++k) mine[3 * lane + k] = v[k];
  __syncwarp();
  for (int k = 0; k < 3; ++k)
    if (base + 32 * k + lane < n) out[base + 32 * k + lane] = mine[32 * k + lane];
}

// 48 bytes of `from`, starting 0 to 15 bytes in. The switch is uniform across a warp.
INLINE void shift_bytes(const u32 (&from)[16], int bytes, u32 (&to)[12]) {
  auto take = [&](int word) {
#pragma unroll
    for (int i = 0; i < 12; ++i) to[i] = __funnelshift_r(from[i + word], from[i + word + 1], 8 * (bytes % 4));
  };
  switch (bytes / 4) {
    case 0: take(0); break;
    case 1: take(1); break;
    case 2: take(2); break;
    default: take(3);
  }
}

// Any width, pitch and alignment. A warp takes 512 pixels of a row.
// Whole 16-byte chunks move as vectors, the ragged ends as bytes, one a lane; registers realign.
extern "C" __global__ void matrix_ragged(const u8* in, u8* out, int w, int h, int in_pitch, int out_pitch) {
  __shared__ uint4 stage[8][98];
  int lane = threadIdx.x, x = blockIdx.x * 1536, y = blockIdx.y * blockDim.y + threadIdx.y,
      n = min(1536, 3 * w - x);
  if (y >= h) return;
  in += size_t(y) * in_pitch + x, out += size_t(y) * out_pitch + x;
  uint4* mine = stage[threadIdx.y] + 1;
  u8* bytes = reinterpret_cast<u8*>(mine);
  auto whole = [&](int skew, int chunk) { return 16 * chunk >= skew && 16 * chunk + 16 <= skew + n; };
  auto ragged = [&](int skew) {  // this lane's byte of the first or last chunk, or -1
    int at = lane < 16 ? lane : ((skew + n) & ~15) + lane - 16;
    return at >= skew && at < skew + n && !whole(skew, at / 16) ? at : -1;
  };
  int skew = size_t(in) % 16, edge = ragged(skew);
  uint4 v[4] = {};
  for (int k = 0; k < 3; ++k)
    if (whole(skew, 32 * k + lane)) v[k] = reinterpret_cast<const uint4*>(in - skew)[32 * k + lane];
  u8 loose = edge >= 0 ? in[edge - skew] : 0;
  for (int k = 0; k < 3; ++k) mine[32 * k + lane] = v[k];
  __syncwarp();
  if (edge >= 0) bytes[edge] = loose;
  __syncwarp();
  for (int k = 0; k < 4; ++k) v[k] = mine[3 * lane + k];
  u32 words[12];
  shift_bytes(reinterpret_cast<u32(&)[16]>(v), skew, words);
  mix_bgr<16>(words);
  __syncwarp();
  for (int k = 0; k < 3; ++k) mine[3 * lane + k] = reinterpret_cast<uint4*>(words)[k];
  __syncwarp();
  skew = size_t(out) % 16, edge = ragged(skew);
  if (edge >= 0) out[edge - skew] = bytes[edge - skew];
  if (skew) {
    for (int k = 0; k < 4; ++k) v[k] = mine[3 * lane + k - 1];
    shift_bytes(reinterpret_cast<u32(&)[16]>(v), 16 - skew, words);
    __syncwarp();
    for (int k = 0; k < 3; ++k) mine[3 * lane + k] = reinterpret_cast<uint4*>(words)[k];
    __syncwarp();
  }
  for (int k = 0; k < 3; ++k)
    if (whole(skew, 32 * k + lane)) reinterpret_cast<uint4*>(out - skew)[32 * k + lane] = mine[32 * k + lane];
}

extern "C" __global__ void gray_rgba(const uint4* __restrict__ in, u32* __restrict__ out, int quads) {
  int first = blockIdx.x * blockDim.x * 2 + threadIdx.x;
  uint4 v[2];
  for (int k = 0; k < 2; ++k) v[k] = in[min(first + k * (int)blockDim.x, quads - 1)];
#pragma unroll
  for (int k = 0; k < 2; ++k) {
    const u32* w = reinterpret_cast<const u32*>(v + k);
    u32 q[4];
#pragma unroll
    for (int p = 0; p < 4; ++p)
      q[p] = quantise(luma(byte_of(w, 4 * p), byte_of(w, 4 * p + 1), byte_of(w, 4 * p + 2)) * (1.f / 255));
    if (first + k * (int)blockDim.x < quads) out[first + k * blockDim.x] = pack4(q[0], q[1], q[2], q[3]);
  }
}

// The width and the pitch count groups of four pixels.
extern "C" __global__ void pack_bgra(const float4* __restrict__ in, uint4* __restrict__ out, int quads, int h,
                                     int out_pitch) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * quads + x;
  if (x >= quads || y >= h) return;
  float4 v[3] = {in[3 * i], in[3 * i + 1], in[3 * i + 2]};
  const float* f = reinterpret_cast<const float*>(v);
  u32 w[4];
#pragma unroll
  for (int p = 0; p < 4; ++p)
    w[p] = pack4(quantise(f[3 * p + 2]), quantise(f[3 * p + 1]), quantise(f[3 * p]), 255);
  out[y * out_pitch + x] = {w[0], w[1], w[2], w[3]};
}

INLINE int reflect101(int i, int n) { return max(0, min(abs(i), 2 * n - 2 - abs(i))); }
INLINE float tap5(float a, float b, float c, float d, float e) {
  return fmaf(.375f, c, fmaf(.25f, b + d, .0625f * (a + e)));
}

// 5x5 filter and 2x decimation with no shared memory. A lane owns four columns and holds its rows
// in registers; horizontal neighbours come by shuffle, so lanes 0 and 31 are halo.
template <int Rows, class Load, class Store>
INLINE void pyr_down(int w, int h, Load load, Store store) {
  int lane = threadIdx.x, x = (blockIdx.x * 30 + lane - 1) * 4,
      y = (blockIdx.y * blockDim.y + threadIdx.y) * Rows;
  if (2 * y >= h) return;
  float4 r[2 * Rows + 3];
#pragma unroll
  for (int k = 0; k < 2 * Rows + 3; ++k) r[k] = load(max(0, min(x, w - 4)), reflect101(2 * y - 2 + k, h));
#pragma unroll
  for (int k = 0; k < Rows; ++k) {
    const float4* c = r + 2 * k;
    float4 v = {tap5(c[0].x, c[1].x, c[2].x, c[3].x, c[4].x), tap5(c[0].y, c[1].y, c[2].y, c[3].y, c[4].y),
                tap5(c[0].z, c[1].z, c[2].z, c[3].z, c[4].z), tap5(c[0].w, c[1].w, c[2].w, c[3].w, c[4].w)};
    float l2 = __shfl_up_sync(~0u, v.z, 1), l1 = __shfl_up_sync(~0u, v.w, 1),
          right = __shfl_down_sync(~0u, v.x, 1);
    if (x == 0) l2 = v.z, l1 = v.y;
    if (x == w - 4) right = v.z;
    if (lane > 0 && lane < 31 && x < w && 2 * (y + k) < h)
      store(x / 2, y + k, tap5(l2, l1, v.x, v.y, v.z), tap5(v.x, v.y, v.z, v.w, right));
  }
}

template <int Rows>
INLINE void pyr_f32(const float* __restrict__ in, float* __restrict__ out, int w, int h) {
  pyr_down<Rows>(
      w, h, [=](int x, int y) { return __ldg(reinterpret_cast<const float4*>(in + y * w + x)); },
      [=](int x, int y, float a, float b) { *reinterpret_cast<float2*>(out + y * (w / 2) + x) = {a, b}; });
}
extern "C" __global__ void pyr_rows2(const float* in, float* out, int w, int h) { pyr_f32<2>(in, out, w, h); }
extern "C" __global__ void pyr_rows4(const float* in, float* out, int w, int h) { pyr_f32<4>(in, out, w, h); }
extern "C" __global__ void pyr_rows8(const float* in, float* out, int w, int h) { pyr_f32<8>(in, out, w, h); }

// x^p on [0, 1] from add, multiply and fma alone, so a CPU can give the same bits. Good for 8-bit
// output and p <= 1 only: a larger p needs t clamped against underflow.
INLINE float portable_pow(float x, float p) {
  int bits = __float_as_int(x), e = (bits - 0x3F3504F3) & 0xFF800000;
  float m = __int_as_float(bits - e) - 1.f;
  float l =
      m * fmaf(fmaf(fmaf(fmaf(fmaf(-.2061910f, m, .3181999f), m, -.3664917f), m, .4798119f), m, -.7212094f),
               m, 1.4427016f);
  float t = p * fmaf((float)e, 1.f / 8388608, l), n = t + 12582912.f, f = t - (n - 12582912.f);
  float y = fmaf(fmaf(fmaf(fmaf(.0096663f, f, .0558383f), f, .2402235f), f, .6931367f), f, 1.f);
  return __int_as_float(__float_as_int(y) + (__float_as_int(n) << 23));
}

template <bool Portable>
INLINE void grade(const u8* __restrict__ in, u8* __restrict__ out, int w, int h) {
  auto curve = [](float v) {
    return Portable ? portable_pow(__saturatef(v), 1 / 2.2f) : __powf(__saturatef(v), 1 / 2.2f);
  };
  pyr_down<8>(
      w, h,
      [=](int x, int y) {
        const u32* at = reinterpret_cast<const u32*>(in + (y * w + x) * 3);
        u32 words[3] = {__ldg(at), __ldg(at + 1), __ldg(at + 2)};
        float g[4];
#pragma unroll
        for (int p = 0; p < 4; ++p) {
          float3 c = mix(byte_of(words, 3 * p), byte_of(words, 3 * p + 1), byte_of(words, 3 * p + 2));
          g[p] = luma(curve(c.x), curve(c.y), curve(c.z));
        }
        return float4{g[0], g[1], g[2], g[3]};
      },
      [=](int x, int y, float a, float b) {
        *reinterpret_cast<unsigned short*>(out + y * (w / 2) + x) =
            __byte_perm(quantise(a), quantise(b), 0x0040);
      });
}
extern "C" __global__ void grade_portable(const u8* in, u8* out, int w, int h) { grade<true>(in, out, w, h); }
extern "C" __global__ void grade_fast(const u8* in, u8* out, int w, int h) { grade<false>(in, out, w, h); }

// 5x5 blur of interleaved RGB bytes. A lane owns 16 bytes of a row and slides down `rows` rows.
extern "C" __global__ void blur_rgb(const u8* __restrict__ in, u8* __restrict__ out, int w, int h, int rows) {
  int lane = threadIdx.x, pitch = 3 * w, x = (blockIdx.x * 30 + lane - 1) * 16,
      y0 = (blockIdx.y * blockDim.y + threadIdx.y) * rows;
  if (y0 >= h) return;
  const u8* column = in + max(0, min(x, pitch - 16));
  auto load = [&](int y) { return __ldg(reinterpret_cast<const uint4*>(column + reflect101(y, h) * pitch)); };
  float r[5][16];
  auto unpack = [&](uint4 v, float* to) {
#pragma unroll
    for (int i = 0; i < 16; ++i) to[i] = byte_of(reinterpret_cast<u32*>(&v), i);
  };
#pragma unroll
  for (int k = 0; k < 4; ++k) unpack(load(y0 - 2 + k), r[k]);
  for (int y = y0; y < min(y0 + rows, h); y += 5) {
    uint4 next[5];
#pragma unroll
    for (int k = 0; k < 5; ++k) next[k] = load(y + 2 + k);
#pragma unroll
    for (int k = 0; k < 5; ++k) {
      unpack(next[k], r[(k + 4) % 5]);
      float v[28];
      u32 q[16];
#pragma unroll
      for (int i = 0; i < 16; ++i)
        v[6 + i] = tap5(r[k][i], r[(k + 1) % 5][i], r[(k + 2) % 5][i], r[(k + 3) % 5][i], r[(k + 4) % 5][i]);
#pragma unroll
      for (int i = 0; i < 6; ++i)
        v[i] = __shfl_up_sync(~0u, v[16 + i], 1), v[22 + i] = __shfl_down_sync(~0u, v[6 + i], 1);
#pragma unroll
      for (int i = 0; i < 6; ++i) {
        if (x == 0) v[i] = v[12 - i / 3 * 3 + i % 3];
        if (x == pitch - 16) v[22 + i] = v[16 - i / 3 * 3 + i % 3];
      }
#pragma unroll
      for (int i = 0; i < 16; ++i)
        q[i] = __float_as_uint(tap5(v[i], v[i + 3], v[i + 6], v[i + 9], v[i + 12]) + 8388608.f);
      if (lane > 0 && lane < 31 && x < pitch && y + k < h)
        *reinterpret_cast<uint4*>(out + (y + k) * pitch + x) = {
            pack4(q[0], q[1], q[2], q[3]), pack4(q[4], q[5], q[6], q[7]), pack4(q[8], q[9], q[10], q[11]),
            pack4(q[12], q[13], q[14], q[15])};
    }
  }
}

INLINE u32 half_of(float value) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

// NV12 (BT.709, limited range) -> RGB -> bilinear letterbox to 640x640 -> planar f16, a frame per z.
extern "C" __global__ void detect(const u8* __restrict__ in, u32* __restrict__ out, int w, int h) {
  int x = (blockIdx.x * blockDim.x + threadIdx.x) * 2, y = blockIdx.y * blockDim.y + threadIdx.y;
  in += size_t(blockIdx.z) * w * h * 3 / 2, out += size_t(blockIdx.z) * 3 * 640 * 320;
  int inner = h * 640 / w, top = (640 - inner) / 2;
  float scale = w / 640.f, c[2][3];
  auto rgb = [&](int sx, int sy) {
    float l = (in[sy * w + sx] - 16.f) * (1.f / 219);
    uchar2 uv = *reinterpret_cast<const uchar2*>(in + (h + sy / 2) * w + (sx & ~1));
    float u = (uv.x - 128.f) * (1.f / 224), v = (uv.y - 128.f) * (1.f / 224);
    return float3{__saturatef(fmaf(1.5748f, v, l)), __saturatef(fmaf(-.4681f, v, fmaf(-.1873f, u, l))),
                  __saturatef(fmaf(1.8556f, u, l))};
  };
#pragma unroll
  for (int k = 0; k < 2; ++k) {
    c[k][0] = c[k][1] = c[k][2] = 114.f / 255;
    if (y < top || y >= top + inner) continue;
    float fx = fmaxf(fmaf(x + k + .5f, scale, -.5f), 0), fy = fmaxf(fmaf(y - top + .5f, scale, -.5f), 0);
    int x0 = fx, y0 = fy, x1 = min(x0 + 1, w - 1), y1 = min(y0 + 1, h - 1);
    auto lerp = [](float3 a, float3 b, float t) {
      return float3{fmaf(t, b.x - a.x, a.x), fmaf(t, b.y - a.y, a.y), fmaf(t, b.z - a.z, a.z)};
    };
    float3 p =
        lerp(lerp(rgb(x0, y0), rgb(x1, y0), fx - x0), lerp(rgb(x0, y1), rgb(x1, y1), fx - x0), fy - y0);
    c[k][0] = p.x, c[k][1] = p.y, c[k][2] = p.z;
  }
  const float mean[3] = {.485f, .456f, .406f}, inverse[3] = {1 / .229f, 1 / .224f, 1 / .225f};
#pragma unroll
  for (int ch = 0; ch < 3; ++ch) {
    out[(ch * 640 + y) * 320 + x / 2] =
        half_of((c[0][ch] - mean[ch]) * inverse[ch]) | half_of((c[1][ch] - mean[ch]) * inverse[ch]) << 16;
  }
}

// Antialiased cubic 1920x1080 RGB -> 224x224 planar f16. A block makes two output rows: columns
// first, in registers, then rows from shared memory. `down` is [112][25][2], `across` [35][224].
extern "C" __global__ void __launch_bounds__(384)
    classify(const u8* __restrict__ in, unsigned short* __restrict__ out, const float2* __restrict__ down,
             const int* __restrict__ top, const float* __restrict__ across, const int* __restrict__ left) {
  __shared__ float2 rows[5760 + 360];
  int t = threadIdx.x, pair = blockIdx.x;
  if (t < 360) {
    const uint4* at = reinterpret_cast<const uint4*>(in + (size_t(blockIdx.y) * 1080 + top[pair]) * 5760) + t;
    float2 sum[16] = {};
#pragma unroll 5
    for (int k = 0; k < 25; ++k) {
      uint4 v = __ldg(at + 360 * k);
      float2 weight = down[pair * 25 + k];
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        float s = byte_of(reinterpret_cast<u32*>(&v), i);
        sum[i] = {fmaf(weight.x, s, sum[i].x), fmaf(weight.y, s, sum[i].y)};
      }
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) rows[17 * t + i] = sum[i];
  }
  __syncthreads();
  for (int i = t; i < 672; i += 384) {
    int x = i / 3, c = i % 3, from = 3 * left[x] + c;
    float2 sum = {};
#pragma unroll
    for (int k = 0; k < 35; ++k) {
      float weight = across[k * 224 + x];
      float2 s = rows[from + 3 * k + (from + 3 * k) / 16];
      sum = {fmaf(weight, s.x, sum.x), fmaf(weight, s.y, sum.y)};
    }
    float mean = c == 0   ? .485f
                 : c == 1 ? .456f
                          : .406f,
          inverse = c == 0   ? 1 / .229f
                    : c == 1 ? 1 / .224f
                             : 1 / .225f;
    unsigned short* to = out + ((blockIdx.y * 3 + c) * 224 + 2 * pair) * 224 + x;
    to[0] = half_of((sum.x * (1.f / 255) - mean) * inverse);
    to[224] = half_of((sum.y * (1.f / 255) - mean) * inverse);
  }
}
