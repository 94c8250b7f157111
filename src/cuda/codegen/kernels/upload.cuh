// Copies its own arguments to device memory. Unlike a memcpy from the host, that needs no buffer which
// outlives the call, so it is asynchronous and a CUDA graph keeps its own copy.

struct Parcel {
  unsigned* to;
  unsigned long long count;
  unsigned words[capacity];
};

#if __CUDA_ARCH__ >= 700
#define GRID_CONSTANT __grid_constant__
#else
#define GRID_CONSTANT
#endif

extern "C" __global__ void upload(const GRID_CONSTANT Parcel parcel) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < parcel.count) parcel.to[i] = parcel.words[i];
}
