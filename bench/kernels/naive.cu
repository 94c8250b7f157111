// The kernels that people write first: one output pixel a thread. Each takes the input's size and both
// pitches, in bytes.
using u8 = unsigned char;

struct Place {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
};

template <class T>
__device__ T* row(T* image, int pitch, int y) {
  return (T*)((const u8*)image + size_t(y) * pitch);
}

__device__ u8 to_byte(float code) { return __float2int_rn(fminf(fmaxf(code, 0.f), 255.f)); }
__device__ float luma(float r, float g, float b) { return fmaf(.299f, r, fmaf(.587f, g, .114f * b)); }

__device__ float3 mix(float r, float g, float b) {
  return {fmaf(1.574090f, r, fmaf(0.088825f, g, -0.1909f * b)),
          fmaf(-0.344198f, r, fmaf(1.579802f, g, -1.677604f * b)),
          fmaf(-1.012951f, r, fmaf(-1.781485f, g, 2.404436f * b))};
}

__device__ int reflect101(int i, int n) { return min(abs(i), 2 * n - 2 - abs(i)); }

// Visits the 5x5 pixels around (x, y), each with its binomial weight.
template <class Visit>
__device__ void around(int x, int y, int w, int h, Visit visit) {
  const float taps[5] = {.0625f, .25f, .375f, .25f, .0625f};
#pragma unroll
  for (int j = 0; j < 5; ++j) {
#pragma unroll
    for (int i = 0; i < 5; ++i) visit(reflect101(x + i - 2, w), reflect101(y + j - 2, h), taps[i] * taps[j]);
  }
}

extern "C" __global__ void matrix(const u8* in, u8* out, int w, int h, int in_pitch, int out_pitch) {
  const auto [x, y] = Place();
  if (x >= w || y >= h) return;
  const u8* bgr = row(in, in_pitch, y) + 3 * x;
  const float3 c = mix(bgr[2], bgr[1], bgr[0]);
  u8* to = row(out, out_pitch, y) + 3 * x;
  to[0] = to_byte(c.z), to[1] = to_byte(c.y), to[2] = to_byte(c.x);
}

extern "C" __global__ void negate(const int* in, int* out, int w, int h, int in_pitch, int out_pitch) {
  const auto [x, y] = Place();
  if (x < w && y < h) row(out, out_pitch, y)[x] = 255 - row(in, in_pitch, y)[x];
}

extern "C" __global__ void gray(const u8* in, u8* out, int w, int h, int in_pitch, int out_pitch) {
  const auto [x, y] = Place();
  if (x >= w || y >= h) return;
  const u8* rgba = row(in, in_pitch, y) + 4 * x;
  row(out, out_pitch, y)[x] = to_byte(luma(rgba[0], rgba[1], rgba[2]));
}

extern "C" __global__ void pack(const float* in, u8* out, int w, int h, int in_pitch, int out_pitch) {
  const auto [x, y] = Place();
  if (x >= w || y >= h) return;
  const float3 c = row(reinterpret_cast<const float3*>(in), in_pitch, y)[x];
  u8* to = row(out, out_pitch, y) + 4 * x;
  to[0] = to_byte(255 * c.z), to[1] = to_byte(255 * c.y), to[2] = to_byte(255 * c.x), to[3] = 255;
}

extern "C" __global__ void widen(const u8* in, float* out, int w, int h, int in_pitch, int out_pitch) {
  const auto [x, y] = Place();
  if (x >= w || y >= h) return;
  for (int i = 3 * x; i < 3 * x + 3; ++i) row(out, out_pitch, y)[i] = row(in, in_pitch, y)[i] * (1.f / 255);
}

extern "C" __global__ void pyrdown(const float* in, float* out, int w, int h, int in_pitch, int out_pitch) {
  const auto [x, y] = Place();
  if (2 * x >= w || 2 * y >= h) return;
  float sum = 0;
  around(2 * x, 2 * y, w, h, [&](int i, int j, float tap) { sum = fmaf(tap, row(in, in_pitch, j)[i], sum); });
  row(out, out_pitch, y)[x] = sum;
}

extern "C" __global__ void blur(const u8* in, u8* out, int w, int h, int in_pitch, int out_pitch) {
  const auto [x, y] = Place();
  if (x >= w || y >= h) return;
  float sum[3] = {};
  around(x, y, w, h, [&](int i, int j, float tap) {
    for (int c = 0; c < 3; ++c) sum[c] = fmaf(tap, row(in, in_pitch, j)[3 * i + c], sum[c]);
  });
  for (int c = 0; c < 3; ++c) row(out, out_pitch, y)[3 * x + c] = to_byte(sum[c]);
}

extern "C" __global__ void grade(const u8* in, u8* out, int w, int h, int in_pitch, int out_pitch) {
  const auto [x, y] = Place();
  if (2 * x >= w || 2 * y >= h) return;
  const auto curve = [](float code) { return __powf(__saturatef(code * (1.f / 255)), 1 / 2.2f); };
  float sum = 0;
  around(2 * x, 2 * y, w, h, [&](int i, int j, float tap) {
    const u8* rgb = row(in, in_pitch, j) + 3 * i;
    const float3 c = mix(rgb[0], rgb[1], rgb[2]);
    sum = fmaf(tap, luma(curve(c.x), curve(c.y), curve(c.z)), sum);
  });
  row(out, out_pitch, y)[x] = to_byte(255 * sum);
}
