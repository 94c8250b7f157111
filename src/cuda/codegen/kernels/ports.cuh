// Ports, and how one lane moves its own pixels between a port and its registers.

// A plane of memory as one kernel sees it. Alignment divides the address of every row.
// A staged port goes through shared memory. One that saturates is given integers, and clamps them to bytes
// itself.
template <int SampleBytes, int Samples, int Alignment, bool Staged = false, bool Saturates = false>
struct Port {
  static constexpr int sample_bytes = SampleBytes, samples = Samples, pixel_bytes = SampleBytes * Samples;
  static constexpr int alignment = Alignment;
  static constexpr bool staged = Staged, saturates = Saturates;
};

// A Mover for each port of a list. `each` visits them with the number of their plane and first sample.
template <template <class> class Mover, class... Ports>
struct Movers {
  INLINE void each(auto, int = 0, int = 0) {}
};

template <template <class> class Mover, class First, class... Rest>
struct Movers<Mover, First, Rest...> {
  Mover<First> first;
  Movers<Mover, Rest...> rest;

  INLINE void each(auto visit, int plane = 0, int sample = 0) {
    visit(first, plane, sample);
    rest.each(visit, plane + 1, sample + First::samples);
  }
};

template <class... Ports>
struct List {
  static constexpr int planes = sizeof...(Ports);
  static constexpr int samples = most(1, (0 + ... + Ports::samples));
  template <template <class> class Mover>
  using With = Movers<Mover, Ports...>;

  // Visits each plane's number, with the bytes in one of its pixels.
  INLINE static void each_size(auto visit) {
    [[maybe_unused]] int plane = 0;
    (visit(plane++, Ports::pixel_bytes), ...);
  }
};

// One aligned access of 1, 2, 4, 8 or 16 bytes. A read-only one may move ahead of the kernel's stores.
template <int Bytes, bool ReadOnly = false>
INLINE void load(const u8* from, u32* to) {
  const auto read = [](const auto* address) {
    if constexpr (ReadOnly) return __ldg(address);
    return *address;
  };
  if constexpr (Bytes == 1) to[0] = read(from);
  if constexpr (Bytes == 2) to[0] = read(reinterpret_cast<const u16*>(from));
  if constexpr (Bytes == 4) to[0] = read(reinterpret_cast<const u32*>(from));
  if constexpr (Bytes == 8) {
    const uint2 v = read(reinterpret_cast<const uint2*>(from));
    to[0] = v.x, to[1] = v.y;
  }
  if constexpr (Bytes == 16) {
    const uint4 v = read(reinterpret_cast<const uint4*>(from));
    to[0] = v.x, to[1] = v.y, to[2] = v.z, to[3] = v.w;
  }
}

template <int Bytes>
INLINE void store(u8* to, const u32* from) {
  if constexpr (Bytes == 1) *to = u8(from[0]);
  if constexpr (Bytes == 2) *reinterpret_cast<u16*>(to) = u16(from[0]);
  if constexpr (Bytes == 4) *reinterpret_cast<u32*>(to) = from[0];
  if constexpr (Bytes == 8) *reinterpret_cast<uint2*>(to) = uint2{from[0], from[1]};
  if constexpr (Bytes == 16) *reinterpret_cast<uint4*>(to) = uint4{from[0], from[1], from[2], from[3]};
}

// The widest access that suits runs of `bytes` from an address with that alignment.
constexpr int widest(int bytes, int alignment) { return least(bytes & -bytes, alignment); }

// Piece i, of To bytes, of a run that lies in the low From bytes of each register. Bytes above a
// piece's own are arbitrary.
template <int To, int From>
INLINE u32 piece(const u32* run, int i) {
  if constexpr (To <= From) {
    return run[i * To / From] >> 8 * (i * To % From);
  } else {
    return __byte_perm(piece<To / 2, From>(run, 2 * i), piece<To / 2, From>(run, 2 * i + 1),
                       To == 2 ? 0x40 : 0x5410);
  }
}

// Sample i of such a run, as a pixel program takes it: a word, or a biased code.
template <int SampleBytes, int From>
INLINE u32 bits_of(const u32* run, int i) {
  if constexpr (SampleBytes == 4) return piece<4, From>(run, i);
  constexpr int held = most(SampleBytes, From), each = held / SampleBytes;
  return __byte_perm(piece<held, From>(run, i / each), code_bias,
                     SampleBytes == 1 ? 0x7650 + i % each : 0x7610 + 0x22 * (i % each));
}

// The unit that converts would be idle. It can keep up with three bytes of each word.
template <int SampleBytes, int From>
INLINE Sample sample_of(const u32* run, int i) {
  const u32 bits = bits_of<SampleBytes, From>(run, i);
  if (SampleBytes > 1 || From < 4) return {bits, code_to_float(bits)};
  const u32 shifted = piece<1, 4>(run, i);
  return {bits, i % 4 < 3 ? low_byte_to_float(shifted) : code_to_float(shifted + code_bias)};
}

// Four numbers, each clamped to a byte.
INLINE u32 saturated_bytes(const u32* numbers) {
  u32 word = 0;
#if __CUDA_ARCH__ >= 720
#pragma unroll
  for (int i = 2; i >= 0; i -= 2)
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(numbers[i + 1]), "r"(numbers[i]));
#else
#pragma unroll
  for (int i = 0; i < 4; ++i) word |= min(max(int(numbers[i]), 0), 255) << 8 * i;
#endif
  return word;
}

// A lane's pixels, straight from global memory. `fetch` only starts the loads: nothing waits for them
// until `sample` is called.
template <class P, int Pixels>
struct DirectReader : P {
  static constexpr int bytes = Pixels * P::pixel_bytes, access = widest(bytes, P::alignment),
                       held = least(access, 4);
  u32 run[bytes / held];

  INLINE void fetch(const u8* from) {
#pragma unroll
    for (int at = 0; at < bytes; at += access) load<access>(from + at, run + at / held);
  }

  // At the end of a row, where only the first `pixels` exist.
  INLINE void fetch(const u8* from, int pixels) {
    if (pixels >= Pixels) return fetch(from);
    constexpr int grain = widest(P::pixel_bytes, held);
#pragma unroll
    for (u32& word : run) word = 0;
#pragma unroll
    for (int at = 0; at < bytes - P::pixel_bytes; at += grain) {
      u32 part = 0;
      if (at / P::pixel_bytes < pixels) load<grain>(from + at, &part);
      run[at / held] |= part << 8 * (at % held);
    }
  }

  INLINE u32 word(int i) const { return piece<4, held>(run, i); }
  INLINE Sample sample(int i) const { return sample_of<P::sample_bytes, held>(run, i); }
};

template <class P, int Pixels>
struct DirectWriter : P {
  u32 values[Pixels * P::samples];

  // Piece i of what they come to in memory.
  template <int Bytes>
  INLINE u32 packed(int i) const {
    if constexpr (P::saturates) return saturated_bytes(values + i * Bytes / 4 * 4) >> 8 * (i * Bytes % 4);
    return piece<Bytes, P::sample_bytes>(values, i);
  }

  // Stores the first `pixels` of them.
  INLINE void put(u8* to, int pixels) const {
    constexpr int bytes = Pixels * P::pixel_bytes;
    if (pixels >= Pixels) {
#pragma unroll
      for (int at = 0; at < bytes; at += widest(bytes, P::alignment))
        put_one<widest(bytes, P::alignment)>(to, at);
    } else if (pixels > 0) {
      constexpr int grain = widest(P::pixel_bytes, P::alignment);
#pragma unroll
      for (int at = 0; at < bytes - P::pixel_bytes; at += grain) {
        if (at / P::pixel_bytes < pixels) put_one<grain>(to, at);
      }
    }
  }

  template <int Access>
  INLINE void put_one(u8* to, int at) const {
    constexpr int held = least(Access, 4);
    u32 words[Access / held];
#pragma unroll
    for (int i = 0; i < Access / held; ++i) words[i] = packed<held>(at / held + i);
    store<Access>(to + at, words);
  }
};

// Fills a pixel program's inputs from pixel `p` of each reader.
INLINE void unpack(auto& readers, int p, auto* in) {
  readers.each([&](auto& reader, int, int first) {
#pragma unroll
    for (int s = 0; s < reader.samples; ++s) in[first + s] = reader.sample(p * reader.samples + s);
  });
}

// Hands a pixel program's outputs to the writers, as their pixel `p`.
INLINE void repack(auto& writers, int p, const u32* out) {
  writers.each([&](auto& writer, int, int first) {
#pragma unroll
    for (int s = 0; s < writer.samples; ++s) writer.values[p * writer.samples + s] = out[first + s];
  });
}

template <class P>
INLINE const u8* pixel_at(const auto& args, int plane, u32 x, u32 y) {
  constexpr bool far_apart = P::alignment == 0;
  const u8* const row =
      far_apart ? args.row(plane, y) : step_on(args.row(plane, 0), y, args.planes[plane].pitch);
  return step_on(row, x, P::pixel_bytes);
}

// Sample number `sample` from the pixel at (x, y) on, as a plain number. The compiler merges the loads for
// one pixel's samples.
template <class P>
INLINE u32 gather(const auto& args, int plane, u32 x, u32 y, int sample) {
  constexpr int access = widest(P::pixel_bytes, most(P::alignment, 1)), held = least(access, 4);
  const u8* const pixel = pixel_at<P>(args, plane, x, y) + sample / P::samples * P::pixel_bytes;
  sample %= P::samples;
  u32 run[P::pixel_bytes / held];
#pragma unroll
  for (int at = 0; at < P::pixel_bytes; at += access) load<access, true>(pixel + at, run + at / held);
  return piece<P::sample_bytes, held>(run, sample) & ~0u >> (32 - 8 * P::sample_bytes);
}

template <class P>
using PixelWriter = DirectWriter<P, 1>;

template <class Config>
INLINE void put_pixel(const auto& args, int x, int y, const u32* out) {
  typename Config::Outputs::template With<PixelWriter> writers;
  repack(writers, 0, out);
  writers.each([&](auto& writer, int plane, int) {
    writer.put(args.row(Config::Inputs::planes + plane, y) + i64(x) * writer.pixel_bytes, 1);
  });
}

// Takes one filtered pixel through the tail to the outputs.
template <class Program, class Config>
INLINE void store_pixel(const auto& args, int x, int y, const u32* in) {
  u32 out[Config::Outputs::samples];
  Program::tail(args, in, x, y, out);
  put_pixel<Config>(args, x, y, out);
}
