// The whole weights of one axis of a filter, in shared memory as the left matrices of `multiply_add`.
//
// Each tile of 16 outputs has a band of sources, which goes in steps of 32. A step has a matrix for each
// limb, which is a signed byte of the weights. Fixed taps have one band for all tiles.
template <class Axis, int Limbs, bool Across>
struct Weights {
  static constexpr int step_bytes = Limbs * 512, alignment = Across ? 8 : 16;

  struct alignas(8) Band {
    int start, end;  // From the block's first source.
  };

  u8* matrices;
  Band* bands;
  int corner;      // The first output of the first tile.
  int begin, end;  // The outputs that the block makes.
  int origin, steps;
  int skipped;  // The sources before the first band of fixed taps.

  // A window's taps beyond the edge join the one at the edge, so only fixed taps need a border.
  INLINE static int inside(const auto& args, int source) {
    return Axis::is_window ? Axis::source(source, Across ? args.frame.width : args.frame.height) : source;
  }
  INLINE static int first_source(const auto& args, int output) {
    return inside(args, Axis::reach(args, output).first);
  }
  INLINE static int end_source(const auto& args, int output) {
    return inside(args, Axis::reach(args, output).first + Axis::most_taps(args) - 1) + 1;
  }

  // Sources count from a multiple of `grain`. No band of a window has more than `most_steps`.
  INLINE Weights(const auto& args, u8*& memory, int corner, int begin, int end, int grain, int most_steps)
      : matrices(memory), corner(corner), begin(begin), end(end) {
    origin = first_source(args, Axis::is_window ? begin : corner) & -grain;
    skipped = -Axis::anchor & (grain - 1) & -alignment;
    steps = Axis::is_window
                ? most_steps
                : ceil_div((-Axis::anchor & (grain - 1)) - skipped + 15 * Axis::step + Axis::count, 32);
    bands = reinterpret_cast<Band*>(memory + bytes());
    memory += bytes() + (Axis::is_window ? 16 * ceil_div(tiles(), 2) : 0);
  }

  INLINE int tiles() const { return u32(end - corner + 15) / 16; }
  INLINE int bytes() const { return (Axis::is_window ? tiles() : 1) * steps * step_bytes; }

  INLINE Band band(int tile) const {
    if constexpr (Axis::is_window) return bands[tile];
    return {skipped + 16 * tile * Axis::step, (16 * tile + 15) * Axis::step + Axis::count};
  }

  // See matrix.cuh. Across, a lane has eight sources side by side, and its outputs are two apart.
  INLINE static void put(u8* band, u32 output, u32 source, u32 weight) {
    const u32 g = Across ? output / 4 * 2 + output % 2 : output % 8,
              lower = Across ? output / 2 % 2 : output / 8;
    const u32 t = source / (Across ? 8 : 4) % 4, later = source / (Across ? 4 : 16) % 2;
    u8* const to = band + source / 32 * step_bytes + (4 * g + t) * 16 + (2 * later + lower) * 4 + source % 4;
    constexpr u32 halves = 0x808080 >> 8 * (4 - Limbs);
#pragma unroll
    for (int l = 0; l < Limbs; ++l) to[512 * l] = u8(((weight + halves) ^ halves) >> 8 * l);
  }

  // Into matrices of zeros. All the block's threads call it, with their numbers in any order.
  INLINE void fill(const auto& args, u32 thread, int threads) const {
    if constexpr (Axis::is_window) {
#pragma unroll 1
      for (int output = begin + thread; output < end; output += threads) {
        const u32 tile = u32(output - corner) / 16, place = u32(output - corner) % 16;
        const int start = (first_source(args, max(output - int(place), begin)) - origin) & -alignment;
        const Reach reach = Axis::reach(args, output);
        if (place == 15 || output == end - 1) bands[tile] = {start, end_source(args, output) - origin};
        int last = -1;
        u32 joined = 0;
        Axis::each_whole_weight(args, output, reach.count, [&](int k, u32 weight) {
          const int source = inside(args, reach.first + k);
          joined = source == last ? joined + weight : weight;
          last = source;
          put(matrices + tile * steps * step_bytes, place, source - origin - start, joined);
        });
      }
    } else {
#pragma unroll 1
      for (int k = thread / 16; k < Axis::count; k += threads / 16)
        put(matrices, thread % 16, first_source(args, corner + thread % 16) - origin - skipped + k,
            Axis::weight(args, 0, k));
    }
  }

  // Where in shared memory this lane has its words of a tile's matrices.
  INLINE u32 place(int tile) const { return matrices - shared_memory() + offset(tile) + 16 * lane(); }
  INLINE u32 offset(int tile) const { return Axis::is_window ? tile * steps * step_bytes : 0; }
  INLINE int steps_in(Band band) const {
    return Axis::is_window ? u32(band.end - band.start + 31) / 32 : steps;
  }

  // Gives `multiply` each step at such a place: whether it is the first, its number, and this lane's words of
  // each limb.
  INLINE static void each_step(u32 place, int steps, auto multiply) {
    const auto take = [&](bool is_first, int step) {
      u32 words[Limbs][4];
#pragma unroll
      for (int l = 0; l < Limbs; ++l)
        load<16>(shared_memory() + place + step * step_bytes + 512 * l, words[l]);
      multiply(is_first, step, words);
    };
    take(true, 0);
#pragma unroll 1
    for (int step = 1; step < steps; ++step) take(false, step);
  }
};
