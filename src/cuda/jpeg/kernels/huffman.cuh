// Huffman codes, as ITU-T T.81 gives them: making their tables, and reading a stream by those.

// A code and the bits of the value that follows it.
struct Symbol {
  u32 entry;

  INLINE static Symbol of(u32 code_bits, u32 value_bits, u32 advance) {
    return {code_bits + value_bits | value_bits << 5 | advance << 9};
  }
  // A block starts with the difference of its DC. Each later symbol gives a coefficient after a run of zeros,
  // or sixteen zeros, or the end of the block.
  INLINE static Symbol of(u32 code_bits, u32 byte, bool is_dc) {
    const u32 zeros = byte / 16, value_bits = byte % 16;
    return of(code_bits, value_bits, is_dc ? 1 : (value_bits != 0 || zeros == 15 ? zeros + 1 : 64));
  }
  // For bits that are no code. It is longer than the ones that fill an interval's last byte.
  INLINE static Symbol invalid() { return {16}; }

  INLINE u32 bits() const { return entry & 31; }
  INLINE u32 advance() const { return entry >> 9; }  // In coefficients.
  INLINE bool is_valid() const { return advance() != 0; }

  // `window` is the 32 bits of the stream that start with its code.
  INLINE int value(u32 window) const {
    const u32 size = entry >> 5 & 15, aligned = window << (bits() - size);
    const int number = __funnelshift_l(aligned, 0, size);
    return int(aligned) < 0 ? number : number + 1 - (1 << size);
  }
};

// For a code of `least_bits` to `most_bits` bits.
INLINE Symbol search(const HuffmanTable& table, u32 window, u32 least_bits, u32 most_bits) {
  u32 bits = least_bits;
#pragma unroll
  for (u32 i = least_bits; i <= most_bits; ++i) bits += window >> 16 >= table.limits[i - 1];
  if (bits > most_bits) return Symbol::invalid();
  return {table.in_order[int(window >> (32 - bits)) + table.offsets[bits - 1]]};
}

INLINE Symbol look_up(const HuffmanTable& table, u32 window) {
  const u32 entry = table.quick[window >> (32 - quick_bits)];
  return entry != 0 ? Symbol{entry} : search(table, window, quick_bits + 1, 16);
}

// A block of threads makes one table. The host has checked that the codes fit their lengths.
extern "C" __global__ void __launch_bounds__(table_threads) make_tables(const GRID_CONSTANT Batch batch) {
  __shared__ HuffmanTable table;
  const u32 coder = blockIdx.x / 2, is_ac = blockIdx.x % 2;
  const HuffmanCodes& codes = batch.codes[blockIdx.x];
  for (u32 bits = 1, number = 0, code = 0; bits <= 16; ++bits, code *= 2) {
    const u32 count = codes.counts[bits - 1];
    if (threadIdx.x - number < count)
      table.in_order[threadIdx.x] = Symbol::of(bits, codes.symbols[threadIdx.x], is_ac == 0).entry;
    number += count;
    code += count;
    if (threadIdx.x != 0) continue;
    table.limits[bits - 1] = code << (16 - bits);
    table.offsets[bits - 1] = number - code;
  }
  __syncthreads();
  for (u32 i = threadIdx.x; i < 1 << quick_bits; i += table_threads) {
    const Symbol symbol = search(table, i << (32 - quick_bits), 1, quick_bits);
    table.quick[i] = symbol.is_valid() ? symbol.entry : 0;
  }
  __syncthreads();
  copy_together(&table, 1, is_ac != 0 ? &batch.coders[coder].ac : &batch.coders[coder].dc);
}

// It loads a word before it needs it, so that no symbol waits for the stream.
struct BitReader {
  const u32* next;
  u32 position, high, low, ahead;

  INLINE BitReader(const u32* words, u32 position) : next(words + position / 32 + 3), position(position) {
    high = next[-3];
    low = next[-2];
    ahead = next[-1];
  }

  INLINE u32 window() const { return __funnelshift_l(low, high, position); }

  // Fewer than 32.
  INLINE void skip(u32 bits) {
    if (((position ^ (position + bits)) & 32) != 0) {
      high = low;
      low = ahead;
      ahead = *next++;
    }
    position += bits;
  }
};
