// Copies its own arguments to device memory. Unlike a memcpy from the host, that needs no buffer which
// outlives the call, so it is asynchronous and a CUDA graph keeps its own copy.

struct Parcel {
  unsigned* to;
  unsigned count;
  unsigned words[1021];
};

extern "C" __global__ void upload(const __grid_constant__ Parcel parcel) {
  for (unsigned i = threadIdx.x; i < parcel.count; i += blockDim.x) parcel.to[i] = parcel.words[i];
}
