// From a block's codes to its samples, by libjpeg's accurate integer inverse DCT. A thread takes a block, so
// coefficients never go to memory, and a block that nothing reads costs nothing here.

// Within these, the 16-bit lanes of libjpeg-turbo's vector code hold every value, and its table for clamping
// does not wrap. So all its forms agree, with each other and with this one.
constexpr int coefficient_bound = 2048, sample_bound = 512;

// The place in a block of the coefficient with that number in the stream, which follows the diagonals.
INLINE u32 place_of(u32 number) {
  const u32 from_corner = number < 32 ? number : 63 - number;
  u32 diagonal = 0, along = from_corner;
  while (along > diagonal) along -= ++diagonal;
  const u32 row = diagonal % 2 == 0 ? diagonal - along : along, place = 8 * row + diagonal - row;
  return number < 32 ? place : 63 - place;
}

constexpr int fraction_bits = 13, spare_bits = 2;
constexpr u32 fixed(double number) { return u32(number * (1 << fraction_bits) + 0.5); }

// Loeffler, Ligtenberg and Moschytz's transform of eight values, in place. It adds `offset` to each result.
template <int Stride, int Shift>
INLINE void transform_line(u32* v, u32 offset) {
  constexpr u32 c0_298 = fixed(0.298631336), c0_390 = fixed(0.390180644), c0_541 = fixed(0.541196100),
                c0_765 = fixed(0.765366865), c0_899 = fixed(0.899976223), c1_175 = fixed(1.175875602),
                c1_501 = fixed(1.501321110), c1_847 = fixed(1.847759065), c1_961 = fixed(1.961570560),
                c2_053 = fixed(2.053119869), c2_562 = fixed(2.562915447), c3_072 = fixed(3.072711026);
  const u32 in0 = v[0], in1 = v[Stride], in2 = v[2 * Stride], in3 = v[3 * Stride], in4 = v[4 * Stride],
            in5 = v[5 * Stride], in6 = v[6 * Stride], in7 = v[7 * Stride];

  const u32 bias = (offset << Shift) + (1 << (Shift - 1));
  const u32 sum = ((in0 + in4) << fraction_bits) + bias, difference = ((in0 - in4) << fraction_bits) + bias;
  const u32 turned = (in2 + in6) * c0_541, outer = turned + in2 * c0_765, inner = turned - in6 * c1_847;
  const u32 even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};

  const u32 all = (in7 + in3 + in5 + in1) * c1_175;
  const u32 of73 = all - (in7 + in3) * c1_961, of51 = all - (in5 + in1) * c0_390;
  const u32 of71 = (in7 + in1) * c0_899, of53 = (in5 + in3) * c2_562;
  const u32 odd[4] = {in1 * c1_501 - of71 + of51, in3 * c3_072 - of53 + of73, in5 * c2_053 - of53 + of51,
                      in7 * c0_298 - of71 + of73};
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    v[i * Stride] = int(even[i] + odd[i]) >> Shift;
    v[(7 - i) * Stride] = int(even[i] - odd[i]) >> Shift;
  }
}

struct BlockDecoder {
  // For each coefficient of the stream: its quantizer, and in the high half its place.
  u32 steps[64];
  HuffmanTable table;
  short coefficients[64][transform_threads];

  // Dequantizes a block into this thread's column of `coefficients`. Says whether they are within bounds.
  INLINE bool decode(BitReader reader, short dc) {
#pragma unroll
    for (int i = 1; i < 64; ++i) coefficients[i][threadIdx.x] = 0;
    u32 all = 0;
    const auto put = [&](u32 number, int value) {
      const u32 step = steps[number];
      value *= int(step & 0xFFFF);
      coefficients[step >> 16][threadIdx.x] = short(value);
      all |= u32(value) + coefficient_bound;
    };
    put(0, dc);
    for (u32 number = 0; number < 63;) {
      const Symbol symbol = look_up(table, reader.window());
      number =
          min(number + symbol.advance(), 63u);  // As in libjpeg, a run that is too long stops at the last.
      put(number, symbol.value(reader.window()));
      reader.skip(symbol.bits());
    }
    return all < 2 * coefficient_bound;
  }

  // Stores the block's samples. Says whether they were within bounds before they were clamped.
  INLINE bool transform(u8* to, u32 pitch, u32 step) const {
    u32 v[64];
#pragma unroll
    for (int i = 0; i < 64; ++i) v[i] = coefficients[i][threadIdx.x];
#pragma unroll
    for (int x = 0; x < 8; ++x) transform_line<8, fraction_bits - spare_bits>(v + x, 0);
    u32 all = 0;
#pragma unroll
    for (int y = 0; y < 8; ++y, to += pitch) {
      transform_line<1, fraction_bits + spare_bits + 3>(v + 8 * y, sample_bound);
      u32 words[2] = {};
#pragma unroll
      for (int x = 0; x < 8; ++x) {
        all |= v[8 * y + x];
        words[x / 4] |= u32(min(max(int(v[8 * y + x]) + (128 - sample_bound), 0), 255)) << 8 * (x % 4);
      }
      if (step == 1) {
        *reinterpret_cast<uint2*>(to) = {words[0], words[1]};
      } else {
#pragma unroll 1
        for (u32 x = 0; x < 8; ++x) to[x * step] = u8((x < 4 ? words[0] : words[1]) >> 8 * (x % 4));
      }
    }
    return all < 2 * sample_bound;
  }
};

extern "C" __global__ void __launch_bounds__(transform_threads) transform(const GRID_CONSTANT Batch batch) {
  __shared__ BlockDecoder decoder;
  const BlockBox box =
      batch.boxes[find_owner(batch.boxes, batch.box_count, &BlockBox::first_group, blockIdx.x)];
  Irregularity& irregularity = batch.irregularities[box.picture];
  if (!has_listed_blocks(irregularity)) return;
  const Picture& picture = batch.pictures[box.picture];
  const Component& component = picture.components[box.component];
  copy_together(&picture.coders[component.coder].ac, 1, &decoder.table);
  if (threadIdx.x < 64) {
    const u32 place = place_of(threadIdx.x);
    decoder.steps[threadIdx.x] = component.quantizers[place] | place << 16;
  }
  __syncthreads();

  // The sum of the component's DC differences from the start of the stream.
  const auto dc_up_to = [&](CodedBlock block) {
    return block.dc + pieces_of(batch, picture)[block.position / piece_bits].dc.of[box.component];
  };
  const u32 across = component.across, down = component.down, unit_blocks = picture.unit_blocks;
  const u32 begin = (blockIdx.x - box.first_group) * transform_blocks;
#pragma unroll 1
  for (u32 i = begin + threadIdx.x; i < min(begin + transform_blocks, box.blocks); i += transform_threads) {
    const u32 x = box.left + i % box.across, y = box.top + i / box.across;
    const u32 unit = y / down * picture.units_across + x / across;
    const u32 number = unit * unit_blocks + component.first_block + y % down * across + x % across;
    const CodedBlock block = picture.coded_blocks[number];
    int dc = dc_up_to(block);
    if (number >= picture.interval_blocks) {  // An interval starts from 0.
      const u32 last_unit = number - number % picture.interval_blocks - unit_blocks;
      dc -= dc_up_to(picture.coded_blocks[last_unit + component.first_block + across * down - 1]);
    }
    u8* const to = component.samples + u64(8 * y) * component.pitch + 8 * x * component.step;
    if (!decoder.decode({stream_of(batch, picture), block.position + block.dc_bits}, short(dc)) ||
        !decoder.transform(to, component.pitch, component.step))
      irregularity.coefficients = 1;
  }
}
