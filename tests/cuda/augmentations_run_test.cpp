// Augmentations give the reference's bits, also where a list becomes a batch on the way.
#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

class Augmentations : public OnGpu {};

TEST_F(Augmentations, RandomPipelinesEqualTheReference) {
  expect_all_equal(random_cases() / 10, [](int seed) { return random_augmentation_case(seed); });
}

TEST_F(Augmentations, RandomPipelinesEqualTheReferenceInSlices) {
  on_all_cores(random_cases() / 40, [](int seed) {
    EXPECT_TRUE(equals_reference(random_augmentation_case(seed + 1000), Memory::pageable, Memory::pinned,
                                 {.device = gpu, .slices = 2 + seed % 5}));
  });
}

TEST_F(Augmentations, RandomFinishesEqualTheReference) {
  expect_all_equal(random_cases() / 8, [](int seed) { return random_finishing_case(seed); });
}

TEST_F(Augmentations, EachImageOfAListGetsTheDrawsOfItsIndex) {
  const Pipeline pipeline =
      Pipeline::parse("random_resized_crop(21, 13) | color_jitter(contrast=0.9) | to(rgb)");
  std::vector<Image> images;
  std::vector<std::uint8_t> expected;
  for (int i = 0; i < 7; ++i) {
    const Image image = noise({30 + 9 * i, 70 - 5 * i, i % 3 == 1 ? Format::bgr24 : Format::rgb24});
    const RunOptions alone{
        .device = Device::reference(), .seed = 3, .first_index = static_cast<std::uint64_t>(i)};
    std::ranges::copy(bytes_of(pipeline(image, alone)), std::back_inserter(expected));
    images.push_back(image.to(gpu));
  }
  EXPECT_EQ(bytes_of(pipeline(images, {.seed = 3}).to(Device::cpu())), expected);
}

}  // namespace
}  // namespace pf::test
