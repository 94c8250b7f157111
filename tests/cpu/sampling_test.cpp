// The loops for kernels that load their pixels, against the reference, on every instruction set.
#include <fmt/format.h>

#include <random>

#include "every_target.hpp"
#include "ir/border.hpp"
#include "support/effort.hpp"
#include "ways.hpp"

namespace pf::test {
namespace {

class Samplers : public OnEveryTarget {
 protected:
  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  template <class T, std::size_t size>
  const T& one_of(const std::array<T, size>& choices) {
    return choices.at(random_() % size);
  }

  /// It turns, scales and shifts a source of that size by so much that some of the output lies outside.
  std::string matrix(int width, int height) {
    return fmt::format("[{0}, {1}, {2}, {3}, {0}, {4}] / 64", between(30, 90), between(-40, 40),
                       between(-16 * width, 16 * width), between(-20, 20),
                       between(-16 * height, 16 * height));
  }

  [[nodiscard]] static std::string_view if_compiled(std::string_view way) {
    return GetParam().is_compiled ? way : "";
  }

 private:
  std::mt19937 random_;
};
INSTANTIATE_TEST_SUITE_P(Cpu, Samplers, OnEveryTarget::targets(), OnEveryTarget::name);

TEST_P(Samplers, PadAndPickWholePixelsOfAnySize) {
  constexpr std::array formats{Format::gray8, Format::rgb24, Format::rgba, three_planes, Format::rgb48};
  for (unsigned trial = 0; trial < trials(60); ++trial) {
    const Shape shape{between(1, 200), between(1, 6), one_of(formats), between(1, 2)};
    const std::string_view border = one_of(ir::border_names);
    expect_way(shape.format == Format::rgb48 && border == "constant" ? "over strips" : "picks whole pixels",
               fmt::format("pad(left={}, top={}, right={}, bottom=1, border={}{})", between(1, 70),
                           between(0, 3), between(0, 9), border, border == "constant" ? ", fill=0.3" : ""),
               shape);
    expect_way("picks whole pixels",
               fmt::format("resize({}, {}, nearest{})", between(1, 400), between(7, 12),
                           one_of(std::array{"", ", like=opencv", ", like=pillow", ", like=torch"})),
               shape);
  }
  expect_way("picks whole pixels", "pad(9, fill=[0.1, 0.5, 1])", {9000, 1, three_planes});
  expect_region("pad(5, border=reflect)", {150, 4, Format::rgb24}, 3);
}

TEST_P(Samplers, BlendRowsOnceAtAnyScale) {
  const std::string_view way = with_vectors("blends each source row once");
  for (unsigned trial = 0; trial < trials(80); ++trial) {
    const int width = between(40, 300);
    // Halving the width leaves many results on a half, so each rounding on the way shows.
    const int to = one_of(std::array{width / 2, between(3, width / 8), between(width / 4, 3 * width)});
    expect_way(
        way,
        fmt::format("resize({}, {}, linear, {})", to, one_of(std::array{3, 5, 7, 19}),
                    one_of(std::array{"antialias=false", "like=opencv", "like=torch, antialias=false"})),
        {width - width % 2, 8, one_of(byte_formats), between(1, 2)});
  }
  expect_way(way, "resize(2100, 3, linear, like=opencv)", {1500, 2, Format::rgb24});
  expect_way("over strips", "resize(9, 9, linear, like=opencv)", {15, 5, Format::gray8});
  expect_region("resize(90, 9, linear, like=opencv)", {140, 14, Format::rgb24}, 37);
}

// A pipeline's tables are kept from one run to the next.
TEST(RecentTables, ServeOnlyTheSizesAndNumbersThatTheyWereMadeFor) {
  std::mt19937 random;
  for (const char* op :
       {"resize(40, 9, cubic, a=-n / 4)", "resize(40, 9, cubic, a=-n / 4, like=pillow)",
        "resize(40 + n, 9, linear, like=opencv)", "resize(40, 9, cubic, a=-n / 4) | to(f32)", "gamma(n)"}) {
    const Pipeline pipeline = Pipeline::parse(fmt::format("param n = 1; {}", op));
    for (int trial = 0; trial < 12; ++trial) {
      Canvas canvas = random_canvas({100 + static_cast<int>(random() % 2), 90, Format::gray8}, random);
      const View input = placed(canvas, canvas.bytes.data(), Device::cpu());
      const double n = 1.0 + static_cast<double>(random() % 2);
      const auto result_on = [&](Device device) {
        const Image image = pipeline(input, {.device = device, .params = {{"n", n}}});
        return std::string(static_cast<const char*>(image.data()), image.bytes());
      };
      EXPECT_TRUE(result_on(Device::cpu()) == result_on(Device::reference())) << op << ", trial " << trial;
    }
  }
}

TEST_P(Samplers, WarpBytesInsideAcrossAndBeyondTheEdge) {
  constexpr std::array formats{Format::gray8, two_bytes,    Format::rgb24,
                               four_bytes,    three_planes, Format::rgba};
  const std::string_view way = with_vectors("samples them from bytes to bytes");
  for (unsigned trial = 0; trial < trials(120); ++trial) {
    const Shape shape{one_of(std::array{1, 2, 40, 90}), between(1, 30), one_of(formats), between(1, 2)};
    expect_way(
        way,
        fmt::format("warp_affine({}, {}, 12, inverse=true, filter={}, {})", matrix(shape.width, shape.height),
                    between(1, 130), one_of(std::array{"nearest", "linear"}),
                    one_of(std::array{"border=constant", "border=replicate", "fill=114/255", "border=wrap",
                                      "border=reflect", "border=reflect101"})),
        shape);
  }
  // Its horizon runs through the output.
  expect_way(way, "warp_perspective([1, 0, 0, 0, 1, 0, -1/64, 0, 1], inverse=true)", {600, 9, Format::rgb24});
  expect_way(if_compiled("loads from anywhere"), "rotate(20, fill=0.5)", {70, 30, Format::rgb24});
  expect_region("rotate(10)", {100, 20, Format::rgba}, 13);
}

TEST_P(Samplers, LoadNeighboursTogetherInOneCompiledLoop) {
  constexpr std::array formats{Format::gray8, two_bytes,    Format::rgb24,
                               Format::rgba,  three_planes, Format::gray16};
  for (unsigned trial = 0; trial < trials(30); ++trial) {
    const Shape shape{between(30, 90), between(1, 30), one_of(formats), between(1, 2)};
    expect_way(
        if_compiled("loads from anywhere"),
        fmt::format("warp_affine({}, {}, 6, inverse=true, filter={}, border={}) | contrast(0.9)",
                    matrix(shape.width, shape.height), between(1, 130), one_of(std::array{"linear", "cubic"}),
                    one_of(std::array{"constant", "replicate"})),
        shape, trial % 2 == 0 ? Format::rgb24 : Format::rgbf32);
  }
  expect_way(if_compiled("of 3 forms"), "rotate(40, filter=cubic)", {300, 20, Format::gray8});
}

TEST_P(Samplers, DecodeYuvTwoPixelsAtATime) {
  const std::string_view way = with_vectors("decodes two pixels");
  constexpr std::array outputs{Format::rgb24,           Format::bgr24,           Format::rgba,
                               Format{.order = "bgrx"}, Format{.order = "argb"}, Format{.order = "abgr"}};
  for (unsigned trial = 0; trial < trials(60); ++trial) {
    const Format format = Format::parse(
        fmt::format("{} {} {} nearest", one_of(std::array{"nv12", "nv21", "yuv420p", "yuv422p"}),
                    one_of(std::array{"bt601", "bt709", "bt2020"}), one_of(std::array{"limited", "full"})));
    expect_way(way, "in", {between(1, 150), between(1, 35), format, between(1, 2)}, one_of(outputs));
  }
  for (const int left : {6, 7})
    expect_region("in", {90, 6, Format::parse("nv12 nearest")}, left, Format::rgb24);
}

}  // namespace
}  // namespace pf::test
