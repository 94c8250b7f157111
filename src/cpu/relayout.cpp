// Copies between wide interleaved pixels and planes, a run of pixels at a time, which stays in L1.
#include "device/relayout.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/executables.hpp"

namespace pf::cpu {
namespace {

using device::Job;

constexpr int run_bytes = 16 << 10;

/// One sample of so many pixels. Eight bytes of the plane go at a time.
template <std::ptrdiff_t size, bool to_planes>
void copy_samples(std::byte* pixels, std::ptrdiff_t pixel_bytes, std::byte* plane, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t together = sizeof(std::uint64_t) / size;
  std::ptrdiff_t x = 0;
  for (; x + together <= count; x += together) {
    std::uint64_t word = 0;
    if (!to_planes) std::memcpy(&word, plane + x * size, sizeof word);
#pragma GCC unroll 8
    for (std::ptrdiff_t i = 0; i < together; ++i) {
      std::uint64_t sample = to_planes ? 0 : word >> 8 * size * i;
      std::byte* const place = pixels + (x + i) * pixel_bytes;
      to_planes ? std::memcpy(&sample, place, size) : std::memcpy(place, &sample, size);
      if (to_planes) word |= sample << 8 * size * i;
    }
    if (to_planes) std::memcpy(plane + x * size, &word, sizeof word);
  }
  for (; x < count; ++x) {
    to_planes ? std::memcpy(plane + x * size, pixels + x * pixel_bytes, size)
              : std::memcpy(pixels + x * pixel_bytes, plane + x * size, size);
  }
}

template <bool to_planes>
constexpr std::array sample_loops{copy_samples<1, to_planes>, copy_samples<2, to_planes>,
                                  copy_samples<4, to_planes>, copy_samples<8, to_planes>};

class Relayout final : public Tiled {
 public:
  explicit Relayout(plan::Kernel kernel) : kernel_(std::move(kernel)) {}

  void run(const Job& job) const override {
    const device::RelayoutJob sides(kernel_, job);
    const plan::Port& port = kernel_.interleaved();
    const std::ptrdiff_t size = port.sample_bytes;
    const auto& loops =
        kernel_.relayout == plan::Relayout::to_planes ? sample_loops<true> : sample_loops<false>;
    const auto loop = loops.at(std::countr_zero(static_cast<unsigned>(size)));
    const std::int64_t run = round_up(run_bytes / port.pixel_bytes() + 1, line_bytes / port.sample_bytes);
    run_workers(tiling_of(job), [&](TileQueue& queue) {
      while (const std::optional<Tile> tile = queue.next()) {
        const auto [left, top, image] = tile->corner;
        const std::int64_t right = left + tile->size.width;
        for (int y = top; y < top + tile->size.height; ++y) {
          for (std::int64_t x = left; x < right; x += run) {
            std::byte* const pixels = sides.pixels.row(image, y) + x * port.pixel_bytes();
            std::byte* const planes = sides.planes.row(image, y) + x * size;
            for (int s = 0; s < port.samples; ++s)
              loop(pixels + s * size, port.pixel_bytes(), planes + s * sides.plane_stride,
                   std::min(run, right - x));
          }
        }
      }
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return {cpu::describe(tiling_of(job))};
  }

 private:
  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const Extent size = tile_of(job.box()).size;
    return make_tiling({{}, size}, job.batch, size, 10.0 * kernel_.interleaved().samples, job.threads);
  }

  plan::Kernel kernel_;
};

}  // namespace

std::unique_ptr<device::Executable> load_relayout(const plan::Kernel& kernel) {
  return std::make_unique<Relayout>(kernel);
}

}  // namespace pf::cpu
