// What pixfuse replaces: a kernel that calls `grade` of grade.cu on each pixel, and one that blurs and
// halves the image.
__device__ unsigned char to_byte(float v) { return __float2int_rn(255 * __saturatef(v)); }

extern "C" __global__ void grade_kernel(const uchar3* in, uchar3* out, int width, int height, float gamma) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const uchar3 p = in[y * width + x];
  const float3 q = grade(make_float3(p.x / 255.F, p.y / 255.F, p.z / 255.F), gamma);
  out[y * width + x] = make_uchar3(to_byte(q.x), to_byte(q.y), to_byte(q.z));
}

__device__ int mirrored(int i, int size) { return i < size ? abs(i) : 2 * size - 2 - i; }

extern "C" __global__ void halve_kernel(const uchar3* in, uchar3* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width / 2 || y >= height / 2) return;
  const int taps[5] = {1, 4, 6, 4, 1};
  int3 sum = {128, 128, 128};
  for (int j = 0; j < 5; ++j) {
    for (int i = 0; i < 5; ++i) {
      const uchar3 p = in[mirrored(2 * y + j - 2, height) * width + mirrored(2 * x + i - 2, width)];
      const int weight = taps[j] * taps[i];
      sum = make_int3(sum.x + weight * p.x, sum.y + weight * p.y, sum.z + weight * p.z);
    }
  }
  out[y * (width / 2) + x] = make_uchar3(sum.x / 256, sum.y / 256, sum.z / 256);
}
