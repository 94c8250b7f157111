// Makes a plain stream of bits from a scan's bytes, and notes where its markers were.
//
// In a scan, 0xFF and 0x00 stand for 0xFF. 0xFF before any other byte is a marker, or else fills space before
// one. Restart markers part the intervals, and any other ends the scan.

constexpr u32 first_restart = 0xD0, end_of_image = 0xD9;

// Sixteen bytes of a scan, with a bit for each in the masks.
struct Bytes {
  u32 words[4];
  u32 kept, restarts, ends;  // A marker's bit is that of its 0xFF.

  INLINE u32 operator[](int i) const { return words[i / 4] >> 8 * (i % 4) & 0xFF; }

  INLINE static Bytes at(const Batch& batch, const Picture& picture, u32 first) {
    if (first >= picture.coded_bytes) return {};
    const u8* const coded = batch.coded + picture.coded_at + first;
    const uint4 vector = *reinterpret_cast<const uint4*>(coded);
    Bytes bytes{{vector.x, vector.y, vector.z, vector.w}};
    u32 last = first > 0 ? coded[-1] : 0;
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      const u32 byte = bytes[i], next = i < 15 ? bytes[(i + 1) % 16] : coded[16];
      if (byte != 0xFF) {
        if (last != 0xFF) bytes.kept |= 1 << i;
      } else if (next == 0) {
        // libjpeg's two decoders differ on filling before a stuffed byte, so that counts as an end.
        (last != 0xFF ? bytes.kept : bytes.ends) |= 1 << i;
      } else if (next != 0xFF) {
        (next / 8 == first_restart / 8 ? bytes.restarts : bytes.ends) |= 1 << i;
      }
      last = byte;
    }
    return bytes;
  }

  // That of the first `count`.
  INLINE Tally tally(u32 count = 16) const {
    const u32 mask = (1 << count) - 1;
    return {u32(__popc(kept & mask)), u32(__popc(restarts & mask))};
  }
};

constexpr u32 unstuff_step_bytes = 16 * unstuff_threads;
static_assert(chunk_bytes % unstuff_step_bytes == 0);

// The tallies from the scan's end on are of whatever follows it, and nothing reads them.
extern "C" __global__ void __launch_bounds__(unstuff_threads) tally_bytes(const GRID_CONSTANT Batch batch) {
  const Chunk chunk = Chunk::of_this_block(batch);
  Tally tally{};
  for (u32 i = 16 * threadIdx.x; i < chunk_bytes; i += unstuff_step_bytes) {
    const u32 first = chunk.number * chunk_bytes + i;
    const Bytes bytes = Bytes::at(batch, chunk.picture, first);
    tally = tally + bytes.tally();
    if (bytes.ends != 0) atomicMin(&chunk.picture.end, first + __ffs(bytes.ends) - 1);
  }
  tally = add_together<unstuff_threads>(tally).total;
  if (threadIdx.x == 0) batch.tallies[blockIdx.x] = tally;
}

// For the marker at that byte of the scan, which comes after so much.
INLINE void note_marker(const Batch& batch, const Chunk& chunk, u32 at, Tally before) {
  const Picture& picture = chunk.picture;
  const u32 expected =
      before.restarts + 1 == picture.intervals ? end_of_image : first_restart + before.restarts % 8;
  if (before.restarts < picture.intervals && batch.coded[picture.coded_at + at + 1] == expected) {
    picture.markers[before.restarts] = 8 * before.bytes;
  } else {
    chunk.irregularity.markers = 1;
  }
}

extern "C" __global__ void __launch_bounds__(unstuff_threads) unstuff(const GRID_CONSTANT Batch batch) {
  __shared__ u8 kept[unstuff_step_bytes];
  const Chunk chunk = Chunk::of_this_block(batch);
  const Picture& picture = chunk.picture;
  const u32 begin = chunk.number * chunk_bytes, end = picture.end;
  if (begin > end) return;

  Tally done{};
  for (u32 i = threadIdx.x; i < chunk.number; i += unstuff_threads)
    done = done + batch.tallies[picture.first_chunk + i];
  done = add_together<unstuff_threads>(done).total;

  u8* const stream = reinterpret_cast<u8*>(stream_of(batch, picture));
  for (u32 step = begin; step < begin + chunk_bytes && step <= end; step += unstuff_step_bytes) {
    const u32 first = step + 16 * threadIdx.x, count = min(end - min(first, end), 16u);
    const Bytes bytes = Bytes::at(batch, picture, first);
    const auto [before, total] = add_together<unstuff_threads>(bytes.tally(count));
    u32 to = before.bytes;
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      if (i < count && (bytes.kept >> i & 1) != 0) kept[to++] = bytes[i];
    }
    for (u32 markers = bytes.restarts | bytes.ends; markers != 0; markers &= markers - 1) {
      const u32 i = __ffs(markers) - 1;
      if (first + i <= end) note_marker(batch, chunk, first + i, done + before + bytes.tally(i));
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < total.bytes; i += unstuff_threads) stream[(done.bytes + i) ^ 3] = kept[i];
    done = done + total;
  }
}
