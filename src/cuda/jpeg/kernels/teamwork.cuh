// What the threads of a block do together: find their picture, copy to shared memory, and add up.

// The last of the items whose `start` is at most `number`.
template <class Item>
INLINE u32 find_owner(const Item* items, u32 count, u32 Item::* start, u32 number) {
  u32 low = 0;
  while (count > 1) {
    const u32 half = count / 2;
    if (items[low + half].*start <= number) low += half;
    count -= half;
  }
  return low;
}

// One chunk of a picture: of its coded bytes, or of its stream.
struct Chunk {
  Picture& picture;
  Irregularity& irregularity;
  u32 number;  // Within the picture.

  INLINE static Chunk of(const Batch& batch, u32 picture, u32 number) {
    return {batch.pictures[picture], batch.irregularities[picture], number};
  }
  INLINE static Chunk of_this_block(const Batch& batch) {
    const u32 picture = find_owner(batch.pictures, batch.picture_count, &Picture::first_chunk, blockIdx.x);
    return of(batch, picture, blockIdx.x - batch.pictures[picture].first_chunk);
  }
};

INLINE u32* stream_of(const Batch& batch, const Picture& picture) {
  return batch.streams + u64(picture.first_chunk) * (chunk_bytes / 4);
}
INLINE Piece* pieces_of(const Batch& batch, const Picture& picture) {
  return batch.pieces + u64(picture.first_chunk) * chunk_pieces;
}

// A stream's last marker belongs to a piece too, even if none of its bits does.
INLINE u32 count_pieces(const Picture& picture) {
  return picture.markers[picture.intervals - 1] / (8 * piece_bytes) + 1;
}

template <class Item>
INLINE void copy_together(const Item* from, u32 count, Item* to) {
  for (u32 i = threadIdx.x; i < count * (sizeof(Item) / 16); i += blockDim.x)
    reinterpret_cast<uint4*>(to)[i] = reinterpret_cast<const uint4*>(from)[i];
}

INLINE Tally operator+(Tally a, Tally b) { return {a.bytes + b.bytes, a.restarts + b.restarts}; }
INLINE DcSums operator+(DcSums a, DcSums b) {
  return {{u16(a.of[0] + b.of[0]), u16(a.of[1] + b.of[1]), u16(a.of[2] + b.of[2])}};
}

template <class Number>
struct Sums {
  Number before, total;
};

// Adds up a number from each thread.
template <u32 Threads, class Number>
INLINE Sums<Number> add_together(Number own) {
  __shared__ Number partial[2][Threads];
  u32 side = 0;
  __syncthreads();
  partial[side][threadIdx.x] = own;
  __syncthreads();
#pragma unroll
  for (u32 reach = 1; reach < Threads; reach *= 2) {
    if (threadIdx.x >= reach) own = own + partial[side][threadIdx.x - reach];
    side ^= 1;
    partial[side][threadIdx.x] = own;
    __syncthreads();
  }
  return {threadIdx.x == 0 ? Number{} : partial[side][threadIdx.x - 1], partial[side][Threads - 1]};
}

// Replaces that member of each piece by the sum of those before it.
template <u32 Threads, class Number>
INLINE void sum_over_pieces(Piece* pieces, u32 count, Number Piece::* member) {
  constexpr u32 at_once = 8;  // Loads that are under way together.
  const u32 share = (count + Threads - 1) / Threads;
  const u32 begin = min(threadIdx.x * share, count), end = min(begin + share, count);
  Number sum{};
  const auto add_share = [&](bool stores) {
    for (u32 first = begin; first < end; first += at_once) {
      Number own[at_once];
#pragma unroll
      for (u32 i = 0; i < at_once; ++i) own[i] = first + i < end ? pieces[first + i].*member : Number{};
#pragma unroll
      for (u32 i = 0; i < at_once; ++i) {
        if (stores && first + i < end) pieces[first + i].*member = sum;
        sum = sum + own[i];
      }
    }
  };
  add_share(false);
  sum = add_together<Threads>(sum).before;
  add_share(true);
}
