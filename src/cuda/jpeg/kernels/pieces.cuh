// Finds every block in a stream, all of whose pieces are decoded at once.
//
// A piece's decoder cannot know where its first symbol starts, nor of which coefficient and block that is.
// But one that guesses soon falls into step with the true one, and stays so. So each piece is decoded from a
// guess, and then again from where the piece before it ended, until no piece ends anywhere new. The first
// piece's guess is right, and so then are all. See Weissenberger and Schmidt, arXiv:2111.09219.

constexpr u32 piece_bits = 8 * piece_bytes;

// Of a decoder between two symbols.
struct State {
  u32 position;     // In bits from the start of its piece.
  u32 coefficient;  // The next one of its block.
  u32 phase;        // Of its block, within the period of the coders.

  static constexpr u16 guess = 0, none = 0xFFFF;

  INLINE static State unpacked(u32 bits) { return {bits & 31, bits >> 5 & 63, bits >> 11}; }
  INLINE u16 packed() const { return position | coefficient << 5 | phase << 11; }
};

// A chunk of a stream and its picture's tables, in shared memory.
struct StagedChunk {
  const Picture& picture;
  u32 first_piece, pieces;
  u32* words = reinterpret_cast<u32*>(shared_memory());
  Coder* coders = reinterpret_cast<Coder*>(words + chunk_pieces * staged_piece_words);

  INLINE explicit StagedChunk(const Chunk& chunk)
      : picture(chunk.picture), first_piece(chunk.number * chunk_pieces) {
    const u32 all = chunk.irregularity.markers != 0 ? 0 : count_pieces(picture);
    pieces = min(all - min(first_piece, all), chunk_pieces);
  }

  INLINE void load(const Batch& batch) const {
    const u32* const from = stream_of(batch, picture) + first_piece * (piece_bytes / 4);
#pragma unroll 7
    for (u32 i = threadIdx.x; i < pieces * staged_piece_words; i += chunk_pieces)
      words[i] = from[i / staged_piece_words * (piece_bytes / 4) + i % staged_piece_words];
    copy_together(picture.coders, picture.coder_count, coders);
  }

  // The first marker at or after that bit.
  INLINE u32 marker_from(u32 position) const {
    u32 low = 0;
    for (u32 high = picture.intervals - 1; low < high;) {
      const u32 middle = (low + high) / 2;
      picture.markers[middle] < position ? low = middle + 1 : high = middle;
    }
    return low;
  }

  struct End {
    State state;  // As the next piece counts.
    u32 blocks;
  };

  // Decodes the symbols that start in a piece. One that would pass a marker is only the ones that fill the
  // byte before it. Positions that the visitor gets count from the start of the stream.
  INLINE End decode(u32 piece, State entry, auto& visitor) const {
    const u32 origin = (first_piece + piece) * piece_bits, period = picture.period,
              coders_of = picture.coders_of;
    const u8* const tables = reinterpret_cast<const u8*>(coders);
    const auto coder_at = [&](u32 phase) { return (coders_of >> 2 * phase & 3) * u32(sizeof(Coder)); };
    auto [position, coefficient, phase] = entry;
    u32 blocks = 0;
    for (u32 marker = marker_from(origin + position); marker < picture.intervals; ++marker) {
      const u32 stop = picture.markers[marker] - origin;
      BitReader reader(words + piece * staged_piece_words, position);
      u32 coder = coder_at(phase), table = coder + (coefficient == 0 ? 0 : sizeof(HuffmanTable));
      // Each symbol waits for the one before, and nearly always some lane ends a block. So that takes no
      // branch.
      while (reader.position < piece_bits) {
        const u32 next_phase = phase + 1 == period ? 0 : phase + 1, next_coder = coder_at(next_phase);
        const Symbol symbol =
            look_up(*reinterpret_cast<const HuffmanTable*>(tables + table), reader.window());
        if (reader.position + symbol.bits() > stop) break;
        visitor.on_symbol(symbol, reader.window(), origin + reader.position, coefficient);
        reader.skip(symbol.bits());
        coefficient += symbol.advance();
        const bool ends = coefficient >= 64;
        table = ends ? next_coder : coder + sizeof(HuffmanTable);
        coder = ends ? next_coder : coder;
        phase = ends ? next_phase : phase;
        coefficient = ends ? 0 : coefficient;
        blocks += ends;
      }
      position = reader.position;
      if (position >= piece_bits) break;
      visitor.on_marker(marker, stop - position, coefficient);
      position = stop;
      coefficient = phase = 0;
      if (position >= piece_bits) break;
    }
    return {{max(position, piece_bits) - piece_bits, coefficient, phase}, blocks};
  }
};

struct Unconcerned {
  INLINE void on_symbol(Symbol, u32, u32, u32) {}
  INLINE void on_marker(u32, u32, u32) {}
};

// Decodes pieces again until each starts where the one before it ends. Those that need it go to the first
// threads, so that later rounds take few warps. Without `has_begun`, all start from a guess.
INLINE void synchronize(const Batch& batch, const Chunk& chunk, bool has_begun) {
  __shared__ Piece pieces[chunk_pieces];
  __shared__ u16 stale[chunk_pieces], incoming;
  __shared__ u32 stale_count;
  const StagedChunk staged(chunk);
  if (staged.pieces == 0) return;
  Piece* const stored = pieces_of(batch, chunk.picture) + staged.first_piece;
  const u32 own = threadIdx.x;

  if (own < staged.pieces) pieces[own] = has_begun ? stored[own] : Piece{State::none, State::guess};
  // The chunk before may be changing. Either of its exits will do, as `mend` has the last word.
  if (own == 0) incoming = has_begun && chunk.number > 0 ? stored[-1].exit : State::guess;
  __syncthreads();
  if (incoming == pieces[0].entry) return;
  staged.load(batch);

  while (true) {
    if (own == 0) stale_count = 0;
    __syncthreads();
    if (own < staged.pieces) {
      const u16 entry = own == 0 ? incoming : pieces[own - 1].exit;
      if (entry != pieces[own].entry) stale[atomicAdd(&stale_count, 1u)] = own;
      pieces[own].entry = entry;
    }
    __syncthreads();
    if (stale_count == 0) break;
    if (own < stale_count) {
      Piece& piece = pieces[stale[own]];
      Unconcerned visitor;
      const auto [state, blocks] = staged.decode(stale[own], State::unpacked(piece.entry), visitor);
      piece.exit = state.packed();
      piece.blocks = blocks;
    }
    __syncthreads();
  }
  if (own < staged.pieces) stored[own] = pieces[own];
}

extern "C" __global__ void __launch_bounds__(chunk_pieces) guess_states(const GRID_CONSTANT Batch batch) {
  synchronize(batch, Chunk::of_this_block(batch), false);
}

// Starts each chunk where the one before it has ended.
extern "C" __global__ void __launch_bounds__(chunk_pieces) join_chunks(const GRID_CONSTANT Batch batch) {
  synchronize(batch, Chunk::of_this_block(batch), true);
}

// A stream that repeats itself, as a flat picture's does, can keep a decoder out of step for many chunks. A
// block of threads takes those of a picture in turn, each once. Past so many, the host is quicker.
constexpr u32 most_mended_chunks = 64;

// Then it numbers the blocks.
extern "C" __global__ void __launch_bounds__(chunk_pieces) mend(const GRID_CONSTANT Batch batch) {
  __shared__ u32 first_wrong;
  const Chunk whole = Chunk::of(batch, blockIdx.x, 0);
  if (whole.irregularity.markers != 0) return;
  Piece* const pieces = pieces_of(batch, whole.picture);
  const u32 count = count_pieces(whole.picture);
  for (u32 mended = 0;; ++mended) {
    if (threadIdx.x == 0) first_wrong = count;
    __syncthreads();
    for (u32 i = (1 + threadIdx.x) * chunk_pieces; i < count; i += chunk_pieces * chunk_pieces) {
      if (pieces[i].entry != pieces[i - 1].exit) atomicMin(&first_wrong, i);
    }
    __syncthreads();
    if (first_wrong == count) break;
    if (mended == most_mended_chunks) {
      whole.irregularity.never_in_step = 1;
      return;
    }
    synchronize(batch, Chunk::of(batch, blockIdx.x, first_wrong / chunk_pieces), true);
    __syncthreads();
  }
  sum_over_pieces<chunk_pieces>(pieces, count, &Piece::blocks);
}

// Notes each block that starts in a piece, and checks all that a decoder could find wrong.
struct BlockLister {
  CodedBlock* blocks;
  u32 next, count, unit_blocks, components_of, interval_blocks;
  u32 within_unit = next % unit_blocks;
  DcSums dc{};
  bool is_regular = true;

  INLINE void on_symbol(Symbol symbol, u32 window, u32 position, u32 coefficient) {
    is_regular &= symbol.is_valid();
    if (coefficient != 0) return;
    const u32 component = components_of >> 2 * within_unit & 3;
    u16 sum = 0;
#pragma unroll
    for (u32 c = 0; c < 3; ++c) {
      if (c == component) sum = dc.of[c] += symbol.value(window);
    }
    if (next < count) blocks[next] = {position, sum, u16(symbol.bits())};
    ++next;
    within_unit = within_unit + 1 == unit_blocks ? 0 : within_unit + 1;
  }

  INLINE void on_marker(u32 marker, u32 spare_bits, u32 coefficient) {
    is_regular &= coefficient == 0 && spare_bits < 8 && next == min((marker + 1) * interval_blocks, count);
  }
};

extern "C" __global__ void __launch_bounds__(chunk_pieces) list_blocks(const GRID_CONSTANT Batch batch) {
  const Chunk chunk = Chunk::of_this_block(batch);
  const StagedChunk staged(chunk);
  if (staged.pieces == 0 || chunk.irregularity.never_in_step != 0) return;
  staged.load(batch);
  __syncthreads();
  if (threadIdx.x >= staged.pieces) return;

  const Picture& picture = chunk.picture;
  Piece& piece = pieces_of(batch, picture)[staged.first_piece + threadIdx.x];
  const State entry = State::unpacked(piece.entry);
  BlockLister lister{picture.coded_blocks,  piece.blocks + (entry.coefficient != 0),
                     picture.blocks,        picture.unit_blocks,
                     picture.components_of, picture.interval_blocks};
  staged.decode(threadIdx.x, entry, lister);
  piece.dc = lister.dc;
  if (!lister.is_regular) chunk.irregularity.codes = 1;
}

INLINE bool has_listed_blocks(const Irregularity& irregularity) {
  return (irregularity.markers | irregularity.never_in_step | irregularity.codes) == 0;
}

extern "C" __global__ void __launch_bounds__(sum_threads) sum_dcs(const GRID_CONSTANT Batch batch) {
  const Picture& picture = batch.pictures[blockIdx.x];
  if (!has_listed_blocks(batch.irregularities[blockIdx.x])) return;
  sum_over_pieces<sum_threads>(pieces_of(batch, picture), count_pieces(picture), &Piece::dc);
}
