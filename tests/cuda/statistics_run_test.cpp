// Reductions, prologues and conditions give the reference's bits.
#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

class Reductions : public OnGpu {};

TEST_F(Reductions, RandomPipelinesEqualTheReference) {
  expect_all_equal(random_cases() / 8, [](int seed) { return random_statistics_case(seed); });
}

TEST_F(Reductions, RandomPipelinesEqualTheReferenceInSlices) {
  on_all_cores(random_cases() / 24, [](int seed) {
    EXPECT_TRUE(equals_reference(random_statistics_case(seed + 1000), Memory::pageable, Memory::pinned,
                                 {.device = gpu, .slices = 2 + seed % 5}));
  });
}

TEST_F(Reductions, SeveralBlocksShareATile) {
  const int side = is_shim() ? 200 : 1500;
  expect_all_equal({make_case("mean", {side + 3, side, Format::rgb24, 2}, Format::rgbf32, 16),
                    make_case("maximum", {side, side, Format::grayf32}, Format::grayf32, 4),
                    make_case("histogram(65536)", {side, side, Format::gray16}, Format::grayi32, 16),
                    make_case("clahe(2, [2, 1])", {2 * side, side, Format::gray8}, Format::gray8, 16)});
}

TEST_F(Reductions, AListTakesParamsThatLieOnTheGpu) {
  const Pipeline pipeline =
      Pipeline::parse("param gain = 1; equalize | resize(9, 7) | brightness(gain * random(1, 2))");
  std::vector<Image> images{noise({40, 30, Format::gray8}), noise({9, 70, Format::gray8}),
                            noise({300, 200, Format::gray8})};
  Image gains = image_of({1, 1, Format::grayf32, 3}, {0.5, 0.25, 1});
  const Image expected =
      pipeline(images, {.device = Device::reference(), .inputs = {{"gain", gains}}, .seed = 3});
  for (Image& image : images) image = image.to(gpu);
  gains = gains.to(gpu);
  EXPECT_EQ(bytes_of(pipeline(images, {.inputs = {{"gain", gains}}, .seed = 3}).to(Device::cpu())),
            bytes_of(expected));
}

TEST_F(Reductions, ABatchMayBeLargerThanAGrid) {
  if (is_shim()) GTEST_SKIP() << "that takes minutes on the shim";
  expect_all_equal(
      {make_case("standardize | brightness(random(0, 1))", {2, 2, Format::gray8, 70'000}, Format::grayf32),
       make_case("map(p * random())", {1, 2'000'000, Format::gray8}, Format::gray8, 4)});
}

}  // namespace
}  // namespace pf::test
