// A program that loops. A warp lasts as long as its slowest pixel, so it takes a compact patch of 8x4,
// whose pixels are most alike, and one pixel a lane.

template <class Program, class Config>
struct Patch {
  template <class P>
  using Reader = DirectReader<P, 1>;

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const u32 x = 8 * warp_column() + lane() % 8, y = 4 * warp_row(frame) + lane() / 8;
    if (x >= frame.width || y >= frame.height) return;
    typename Config::Inputs::template With<Reader> readers;
    readers.each([&](auto& reader, int plane, int) {
      reader.fetch(args.row(plane, y) + i64(x) * reader.pixel_bytes);
    });
    u32 in[Config::Inputs::samples], out[Config::Outputs::samples];
    unpack(readers, 0, in);
    Program::head(args, in, frame.left + x, frame.top + y, out);
    put_pixel<Config>(args, x, y, out);
  }
};
