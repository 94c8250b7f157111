// Formulas see each image as rows of bytes, whatever its format.
#include "support/large.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>

namespace pf::test {
namespace {

using std::int64_t;

/// Four bytes that look nothing like those of any other number.
std::uint32_t word_at(std::uint64_t number) {
  const std::uint64_t product = (number + 1) * 0x9E3779B97F4A7C15;
  return (product ^ product >> 29U) * 0xBF58476D1CE4E5B9 >> 32U;
}

/// The input, by formula. Past its edges it repeats them.
struct Source {
  int64_t width, height;

  double operator()(int64_t x, int64_t y) const {
    const int64_t offset =
        std::clamp<int64_t>(y, 0, height - 1) * width + std::clamp<int64_t>(x, 0, width - 1);
    return static_cast<double>(word_at(offset / 4) >> offset % 4 * 8 & 0xFFU);
  }
};

/// `byte_at` takes a column and a row of the output's bytes.
Probe probe(std::string text, const Shape& input, const Shape& output, const auto& byte_at) {
  return {std::move(text), input, output,
          [=](int64_t offset) { return byte_at(offset % output.width, offset / output.width); }};
}

int64_t bytes_in(const Shape& shape) {
  const int64_t pixels = int64_t{shape.width} * shape.height * shape.batch;
  return shape.format.is_yuv() ? pixels * 3 / 2 : pixels * shape.format.channels();
}

}  // namespace

std::vector<Probe> plain_probes(int width, int height) {
  const Source in{width, height};
  const Shape all{width, height, Format::gray8};
  return {probe("invert", all, all, [=](int64_t x, int64_t y) { return 255 - in(x, y); }),
          probe("flip | flip(vertical)", all, all,
                [=](int64_t x, int64_t y) { return in(width - 1 - x, height - 1 - y); }),
          probe("separable([1, 2, 1] / 4, border=replicate)", all, all,
                [=](int64_t x, int64_t y) {
                  const auto row = [&](int64_t at) { return in(x - 1, at) + 2 * in(x, at) + in(x + 1, at); };
                  return (row(y - 1) + 2 * row(y) + row(y + 1)) / 16;
                }),
          probe("dilate(3, border=replicate)", all, all, [=](int64_t x, int64_t y) {
            const auto row = [&](int64_t at) { return std::max({in(x - 1, at), in(x, at), in(x + 1, at)}); };
            return std::max({row(y - 1), row(y), row(y + 1)});
          })};
}

std::vector<Probe> probes(int width, int height) {
  const Source in{width, height};
  const Shape all{width, height, Format::gray8};
  const int third = height / 3;
  const Shape batch{width, third, Format::gray8, 3};
  const Shape frame{width, 2 * third, Format::parse("nv12 bt601 full nearest")};
  std::vector<Probe> list{
      probe(fmt::format("crop(1, 1, {}, {})", width - 1, height - 1), all,
            {width - 1, height - 1, Format::gray8}, [=](int64_t x, int64_t y) { return in(x + 1, y + 1); }),
      probe("transpose", all, {height, width, Format::gray8}, [=](int64_t x, int64_t y) { return in(y, x); }),
      probe(fmt::format("resize({}, {}, area)", width, height / 2), all, {width, height / 2, Format::gray8},
            [=](int64_t x, int64_t y) { return (in(x, 2 * y) + in(x, 2 * y + 1)) / 2; }),
      probe(fmt::format("crop(0, 0, {0}, {1}) | resize({2}, {1}, linear)", width / 2, height, width), all,
            all,
            [=](int64_t x, int64_t y) {
              return (3 * in(x / 2, y) + in(std::min<int64_t>(x / 2 + x % 2 * 2 - 1, width / 2 - 1), y)) / 4;
            }),
      probe("warp_affine([1, 0, 2.5, 0, 1, -1], inverse=true, border=replicate)", all, all,
            [=](int64_t x, int64_t y) { return (in(x + 2, y - 1) + in(x + 3, y - 1)) / 2; }),
      probe("map { float v = p; while (v < 0.5) v += 128.0 / 255.0; return v; }", all, all,
            [=](int64_t x, int64_t y) { return in(x, y) < 128 ? in(x, y) + 128 : in(x, y); }),
      probe("", {width / 3, height, Format::rgb24}, {width / 3, height, Format::parse("u8 rgb planar")},
            [=](int64_t x, int64_t y) { return in(3 * x + y / height, y % height); }),
      probe("flip(vertical)", batch, batch,
            [=](int64_t x, int64_t y) { return in(x, y / third * third + third - 1 - y % third); }),
      probe("", frame, {width, 2 * third, Format::parse("nv21 bt601 full nearest")},
            [=](int64_t x, int64_t y) { return in(y < frame.height ? x : x ^ 1, y); }),
      probe("swizzle(\"r\")", frame, {width, 2 * third, Format::gray8}, [=](int64_t x, int64_t y) {
        return std::clamp(in(x, y) + 1.402 * (in(x | 1, frame.height + y / 2) - 128), 0.0, 255.0);
      })};
  std::ranges::move(plain_probes(width, height), std::back_inserter(list));
  return list;
}

Image probe_bytes(int width, int height) {
  Image image(width, height, Format::gray8);
  auto* const words = static_cast<std::uint32_t*>(image.data());
  for (std::size_t i = 0; i < image.bytes() / 4; ++i) words[i] = word_at(i);
  return image;
}

View as_view(const Shape& shape, Image& bytes) {
  return View{bytes.data(), shape.width, shape.height, {}, shape.format, bytes.device(), shape.batch}
      .resolved();
}

testing::AssertionResult follows_formula(const Probe& probe, const ConstView& output) {
  constexpr int64_t each_end = 100'000;
  const int64_t bytes = bytes_in(probe.output);
  const int64_t step = bytes / 1'000'003 | 1;
  for (int64_t i = 0; i < bytes; i += i < each_end || i + step + each_end > bytes ? 1 : step) {
    const int actual = static_cast<const std::uint8_t*>(output.data)[i];
    if (std::abs(actual - probe.formula(i)) > 0.52) {
      return testing::AssertionFailure()
             << fmt::format("'{}' on {}x{} {} gives {} at byte {}, not {}", probe.text, probe.input.width,
                            probe.input.height, probe.input.format.name(), actual, i, probe.formula(i));
    }
  }
  return testing::AssertionSuccess();
}

std::shared_ptr<void> sparse_memory(std::size_t bytes) {
  void* const start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::runtime_error(fmt::format("no room for {} bytes of addresses", bytes));
  madvise(start, bytes, MADV_NOHUGEPAGE);
  return {start, [bytes](void* address) { munmap(address, bytes); }};
}

View spread(const Shape& shape, void* memory, std::size_t span, Device device) {
  const int64_t row_bytes = int64_t{shape.width} * (shape.format == Format::rgb24 ? 3 : 1);
  const int64_t pitch =
      (static_cast<int64_t>(span) - row_bytes) / (bytes_in(shape) / row_bytes - 1) / 256 * 256;
  return View{memory, shape.width, shape.height, pitch, shape.format, device, shape.batch}.resolved();
}

bool has_host_memory(double gibibytes) {
  std::ifstream report("/proc/meminfo");
  double kibibytes = 0;
  for (std::string word; report >> word && word != "MemAvailable:";) continue;
  double group_limit = 0;  // It stays 0 where there is none.
  std::ifstream("/sys/fs/cgroup/memory.max") >> group_limit;
  return report >> kibibytes && kibibytes >= gibibytes * 0x1p20 &&
         (group_limit == 0 || group_limit >= gibibytes * 0x1p30);
}

}  // namespace pf::test
