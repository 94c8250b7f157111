// Tiles, loads, tables and lists give the reference's bits.
#include <fmt/format.h>

#include <array>
#include <random>
#include <string>

#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using Sampling = OnGpu;

constexpr const char* to_tensor =
    " | normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]) | to(f16, planar)";

TEST_F(Sampling, TilesTakeAnyRatioInOneChunkOrMany) {
  struct Sizes {
    int width, height, to_width, to_height;
  };
  constexpr auto sizes = std::to_array<Sizes>({{1, 1, 7, 5},
                                               {9, 7, 700, 9},
                                               {1100, 9, 1000, 5},
                                               {1301, 11, 150, 3},
                                               {2500, 3, 2, 2},
                                               {6, 900, 5, 2}});
  expect_all_equal(2 * sizes.size(), [&](int i) {
    const auto [width, height, to_width, to_height] = sizes.at(i / 2);
    return make_case(fmt::format("resize({}, {})", to_width, to_height), {width, height, Format::rgb24},
                     Format::rgbf32, i % 2 == 0 ? 1 : 16);
  });
}

TEST_F(Sampling, TilesTakeWideTapsUnderEveryBorder) {
  constexpr std::array borders{"reflect101", "replicate", "reflect", "wrap", "constant, fill=0.25"};
  expect_all_equal(2 * borders.size(), [&](int i) {
    return make_case(fmt::format("gaussian(6, border={})", borders.at(i / 2)),
                     i % 2 == 0 ? Shape{1100, 6, Format::grayf32} : Shape{5, 3, Format::grayf32},
                     Format::grayf32, 4);
  });
}

TEST_F(Sampling, PreprocessingChainsEqualTheReference) {
  const Format tensor = Format::parse("f16 rgb planar");
  const Shape frames{192, 54, Format::nv12, 2};
  expect_all_equal({
      make_case(std::string("letterbox(66, 66, filter=linear, antialias=false, fill=114/255)") + to_tensor,
                frames, tensor),
      make_case(std::string("letterbox(20, 66)") + to_tensor, frames, tensor),
      make_case("resize(70, 31, like=pillow)", {191, 53, Format::rgb24}, Format::rgb24),
      make_case("invert", frames, Format::nv12),
  });
}

TEST_F(Sampling, AListEqualsItsImagesOnTheCpu) {
  const Image frame = noise({300, 120, Format::rgb24});
  const Image on_gpu = frame.to(gpu);
  std::mt19937 random(7);
  std::vector<ConstView> boxes;
  std::vector<ConstView> gpu_boxes;
  RunOptions options;
  for (int i = 0; i < (is_shim() ? 5 : 400); ++i) {
    const auto pick = [&](int most) { return static_cast<int>(random() % most); };
    const std::array box{pick(50), pick(20), 1 + pick(250), 1 + pick(100)};
    boxes.push_back(frame.view().crop(box[0], box[1], box[2], box[3]));
    gpu_boxes.push_back(on_gpu.view().crop(box[0], box[1], box[2], box[3]));
    options.item_params.push_back({{"g", 1 + i / 100.0}});
  }
  for (const char* text :
       {"gamma(g) | resize(24, 9)", "resize(24, 9, filter=linear, antialias=false) | gamma(g)",
        "gamma(g) | pyrdown | resize(24, 9, like=pillow)"}) {
    const Pipeline pipeline = Pipeline::parse(std::string("param g = 1;") + text + to_tensor);
    options.device = Device::cpu();
    const Image expected = pipeline(boxes, options);
    options.device = gpu;
    EXPECT_EQ(bytes_of(pipeline(gpu_boxes, options).to(Device::cpu())), bytes_of(expected)) << text;
  }
}

}  // namespace
}  // namespace pf::test
