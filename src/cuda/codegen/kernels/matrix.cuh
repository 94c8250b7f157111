// A warp's product of a 16x32 matrix of signed bytes and a 32x8 matrix of bytes, added to a 16x8 matrix of
// integers.
//
// The matrices are spread over the lanes as tensor cores have them. With g = lane / 4 and t = lane % 4, a
// lane has
// - of the left matrix, words 0 and 2 from row g, and words 1 and 3 from row g + 8;
// - of the right matrix, two words from column g, which meet words 0 and 1, and 2 and 3, of the lanes with
// its t;
// - of the sums, columns 2t and 2t + 1 of row g, and then of row g + 8.
#if __CUDA_ARCH__ >= 800

template <bool Signed>
INLINE void multiply_add(const u32* left, u32 right0, u32 right1, u32* sums, const u32* before) {
#define MMA(types)                                                                                        \
  asm("mma.sync.aligned.m16n8k32.row.col.s32." types                                                      \
      ".s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"                          \
      : "=r"(sums[0]), "=r"(sums[1]), "=r"(sums[2]), "=r"(sums[3])                                        \
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right0), "r"(right1), "r"(before[0]), \
        "r"(before[1]), "r"(before[2]), "r"(before[3]))
  if constexpr (Signed) MMA("s8.s8");
  if constexpr (!Signed) MMA("s8.u8");
}

#elif __CUDA_ARCH__ >= 750

template <bool Signed>
INLINE void multiply_add(const u32* left, u32 right0, u32 right1, u32* sums, const u32* before) {
#define MMA(types)                                                                         \
  asm("mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%0, %1}, {%2}, {%3}, {%0, %1};" \
      : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1])                                   \
      : "r"(left[i]), "r"(i < 2 ? right0 : right1))
#pragma unroll
  for (int i = 0; i < 4; ++i) sums[i] = before[i];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if constexpr (Signed) MMA("s8.s8");
    if constexpr (!Signed) MMA("s8.u8");
  }
}

#elif defined(__CUDACC__)

template <bool Signed>
INLINE u32 dot(u32 left, u32 right, u32 sum) {
#if __CUDA_ARCH__ >= 610
  if constexpr (Signed) asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(left), "r"(right));
  if constexpr (!Signed) asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(left), "r"(right));
#else
#pragma unroll
  for (int at = 0; at < 32; at += 8)
    sum += static_cast<signed char>(left >> at) *
           (Signed ? static_cast<signed char>(right >> at) : u8(right >> at));
#endif
  return sum;
}

template <bool Signed>
INLINE void multiply_add(const u32* left, u32 right0, u32 right1, u32* sums, const u32* before) {
#pragma unroll
  for (int i = 0; i < 4; ++i) sums[i] = before[i];
#pragma unroll 1
  for (int t = 0; t < 4; ++t) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      u32 rows[2], columns[2];
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        rows[i] = __shfl_sync(~0u, left[2 * half + i], t, 4);
        columns[i] = __shfl_sync(~0u, half == 0 ? right0 : right1, lane() % 4 * 8 + 4 * i + t);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) sums[i] = dot<Signed>(rows[i / 2], columns[i % 2], sums[i]);
    }
  }
}

#endif

// Shared memory in blocks of 128 bytes, which have a word for each lane.
//
// `store_blocks` fills `Count` in a row. `load_blocks` takes two from an upper place and two from a lower one
// by turns, straight into the registers that a product needs. Lanes 8 to 15 and 24 to 31 name the lower
// place. Each lane adds its own `_offset` to the place.
#if __CUDA_ARCH__ >= 900

template <int Count>
INLINE int store_blocks_offset() {
  return lane() % (8 * Count) * 16;
}

template <int Count>
INLINE void store_blocks(u32 place, const u32* words) {
  const u32 at = u32(__cvta_generic_to_shared(shared_memory())) + place;
  if constexpr (Count == 2) {
    asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};" ::"r"(at), "r"(words[0]),
                 "r"(words[1])
                 : "memory");
  } else {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(at), "r"(words[0]),
                 "r"(words[1]), "r"(words[2]), "r"(words[3])
                 : "memory");
  }
}

#else

template <int Count>
INLINE int store_blocks_offset() {
  return 4 * lane();
}

template <int Count>
INLINE void store_blocks(u32 place, const u32* words) {
#pragma unroll
  for (int i = 0; i < Count; ++i) store<4>(shared_memory() + place + 128 * i, words + i);
}

#endif

INLINE int load_blocks_offset() { return lane() / 16 * 128 + lane() % 8 * 16; }

INLINE void load_blocks(u32 place, u32* words) {
#if __CUDA_ARCH__ >= 750
  const u32 at = u32(__cvta_generic_to_shared(shared_memory())) + place;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(at)
               : "memory");
#else
  const int starts[2] = {__shfl_sync(~0u, int(place), 0), __shfl_sync(~0u, int(place), 8)};
#pragma unroll
  for (int i = 0; i < 4; ++i) load<4>(shared_memory() + starts[i % 2] + i / 2 * 128 + 4 * lane(), words + i);
#endif
}
