// Gives each image a copy of its job's arguments, with the uniforms that are device numbers filled in. A warp
// takes an image.

using u64 = unsigned long long;

struct PrologueJob {
  Plane sources[most(source_count, 1)];
  double given[most(given_count, 1)];
  u64 seed, first_index;
  const u64* replays;
  u32 arguments[argument_words];
};

struct PrologueLaunch {
  u32* results;
  const PrologueJob* jobs;  // Null if there is only `first`.
  const u32* offsets;       // Null, or for each image how far its index is from the first.
  u64 batch;
  u64 first[holds_job ? sizeof(PrologueJob) / 8 : 1];
};

// See ir/random.hpp.
INLINE u64 threefry(u64 key, u64 counter) {
  constexpr int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  const u32 keys[] = {u32(key), u32(key >> 32), u32(key) ^ u32(key >> 32) ^ 0x1BD11BDA};
  u32 a = u32(counter) + keys[0], b = u32(counter >> 32) + keys[1];
#pragma unroll
  for (int round = 1; round <= 20; ++round) {
    a += b;
    b = __funnelshift_l(b, b, rotations[(round - 1) % 8]) ^ a;
    if (round % 4 == 0) a += keys[round / 4 % 3], b += keys[(round / 4 + 1) % 3] + round / 4;
  }
  return u64(b) << 32 | a;
}

struct Image {
  const PrologueJob& job;
  u32 index, offset;

  INLINE double draw(int number) const {
    const u64 seed = job.seed + (job.replays != nullptr ? *job.replays : 0);
    const u64 bits = threefry(threefry(seed, job.first_index + offset), number);
    return u32(bits) * 0x1p-32 + u32(bits >> 43) * 0x1p-53;
  }

  template <int Bytes>
  INLINE u64 read(int port, int y, int byte) const {
    const Plane& plane = job.sources[port];
    const u8* const sample = plane.data + index * plane.batch_stride + y * plane.pitch + byte;
    u64 bits = 0;
#pragma unroll
    for (int i = 0; i < Bytes; ++i) bits |= u64(sample[i]) << 8 * i;
    return bits;
  }
};

INLINE void set_uniforms(const Image& image, u32* u);

extern "C" __global__ void __launch_bounds__(32) pixfuse_prologue(const GRID_CONSTANT PrologueLaunch launch) {
  const u32 batch = launch.batch;
  const PrologueJob& job = launch.jobs != nullptr ? launch.jobs[blockIdx.x / batch]
                                                  : reinterpret_cast<const PrologueJob&>(launch.first);
  u32* const arguments = launch.results + i64(blockIdx.x) * argument_words;
  for (int i = threadIdx.x; i < argument_words; i += 32) arguments[i] = job.arguments[i];
  __syncwarp();
  if (threadIdx.x != 0) return;
  const u32 index = blockIdx.x % batch;
  set_uniforms({job, index, launch.offsets != nullptr ? launch.offsets[index] : index},
               arguments + first_uniform);
}
