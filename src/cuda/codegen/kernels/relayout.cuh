// Copies between wide interleaved pixels and planes. A block takes some channels of a run of pixels through
// shared memory, so that on both sides neighbouring threads reach neighbouring samples.

struct alignas(alignment) Bytes {
  u8 bytes[sample_bytes];
};

struct Side {
  u8* data;
  i64 pitch, batch_stride;

  Bytes* at(int image, int y, i64 byte) const {
    return reinterpret_cast<Bytes*>(data + image * batch_stride + y * pitch + byte);
  }
};

struct Relayout {
  Side pixels, planes;
  i64 plane_stride;
  int width, height, images;
  int channels, group;  // A block takes a group of the channels.
};

// An odd number of words, so that the channels of a pixel lie in different banks.
constexpr int pitch = run + (sample_bytes < 4 ? 4 / sample_bytes : 1);

extern "C" __global__ void __launch_bounds__(threads) pixfuse_relayout(const GRID_CONSTANT Relayout job) {
  __shared__ Bytes held[max_group * pitch];
  const int groups = (job.channels + job.group - 1) / job.group;
  const int first = blockIdx.x % groups * job.group, group = min(job.group, job.channels - first);
  const i64 left = i64(blockIdx.x / groups) * run;
  const int width = int(min(job.width - left, i64(run)));
  const int skipped_pixels = threads / group, skipped_channels = threads % group;

  const auto move_pixels = [&](int image, int y) {
    Bytes* const pixels = job.pixels.at(image, y, (left * job.channels + first) * sample_bytes);
#pragma unroll 4
    for (int x = threadIdx.x / group, c = threadIdx.x % group; x < width; x += skipped_pixels) {
      if (to_planes) held[c * pitch + x] = pixels[x * job.channels + c];
      if (!to_planes) pixels[x * job.channels + c] = held[c * pitch + x];
      if ((c += skipped_channels) >= group) c -= group, ++x;
    }
  };
  const auto move_planes = [&](int image, int y) {
    const int x = threadIdx.x % run;
    if (x >= width) return;
#pragma unroll 4
    for (int c = threadIdx.x / run; c < group; c += threads / run) {
      Bytes* const plane = job.planes.at(image, y, (first + c) * job.plane_stride + left * sample_bytes);
      if (to_planes) plane[x] = held[c * pitch + x];
      if (!to_planes) held[c * pitch + x] = plane[x];
    }
  };
  for (int image = blockIdx.z; image < job.images; image += gridDim.z) {
    for (int y = blockIdx.y; y < job.height; y += gridDim.y) {
      to_planes ? move_pixels(image, y) : move_planes(image, y);
      __syncthreads();
      to_planes ? move_planes(image, y) : move_pixels(image, y);
      __syncthreads();
    }
  }
}
