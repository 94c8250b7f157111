// What pixfuse replaces: a kernel that calls `grade` of grade.cu on each pixel, and one that halves the
// image.
__device__ unsigned char to_byte(float v) { return __float2int_rn(255 * __saturatef(v)); }

extern "C" __global__ void grade_kernel(const uchar3* in, uchar3* out, int width, int height, float gamma) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const uchar3 p = in[y * width + x];
  const float3 q = grade(make_float3(p.x / 255.F, p.y / 255.F, p.z / 255.F), gamma);
  out[y * width + x] = make_uchar3(to_byte(q.x), to_byte(q.y), to_byte(q.z));
}

extern "C" __global__ void halve_kernel(const uchar3* in, uchar3* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width / 2 || y >= height / 2) return;
  const uchar3* const at = in + 2 * (y * width + x);
  const uchar3 a = at[0], b = at[1], c = at[width], d = at[width + 1];
  out[y * (width / 2) + x] = make_uchar3((a.x + b.x + c.x + d.x + 2) / 4, (a.y + b.y + c.y + d.y + 2) / 4,
                                         (a.z + b.z + c.z + d.z + 2) / 4);
}
