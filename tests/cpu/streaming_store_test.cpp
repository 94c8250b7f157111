// Outputs that are written past the cache.
#include "cpu/streaming_store.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "every_target.hpp"
#include "pixfuse/pixfuse.hpp"

namespace pf::test {
namespace {

using StreamingStores = OnEveryTarget;

TEST_P(StreamingStores, WriteEachByteOfARunAndNoOther) {
  constexpr int strip = 128;
  cpu::StreamingStore store(strip);
  for (int first = 0; first < cpu::line_bytes; ++first) {
    for (const int size : {1, 2, 63, 64, 65, 128, 129, 191, 300, 384}) {
      alignas(cpu::line_bytes) std::array<std::uint8_t, 512> actual{}, expected{};
      std::iota(&expected[first], &expected[first + size], 1);
      store.open(reinterpret_cast<std::byte*>(&actual[first]));
      for (int done = 0; done < size; done += strip) {
        const int bytes = std::min(strip, size - done);
        std::copy_n(&expected[first + done], bytes, reinterpret_cast<std::uint8_t*>(store.strip()));
        store.send(bytes);
      }
      store.close();
      ASSERT_EQ(actual, expected) << size << " bytes from " << first;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, StreamingStores, OnEveryTarget::targets(), OnEveryTarget::name);

TEST(StreamingStore, ServesALargeImageWithGapsButNotOneInPlace) {
  constexpr int width = 2051;
  constexpr int height = 2050;
  std::vector<std::int32_t> from(std::size_t{width} * height), to(std::size_t{width + 1} * height, -7);
  std::iota(from.begin(), from.end(), 0);
  const View input{.data = from.data(), .width = width, .height = height, .format = Format::grayi32};
  const View output{to.data(), width, height, std::ptrdiff_t{4} * (width + 1), Format::grayi32};
  const Pipeline negate = Pipeline::parse("invert(max=255)");
  ASSERT_THAT(negate.explain(input, output), testing::HasSubstr("past the cache"));
  EXPECT_THAT(negate.explain(input, input), testing::Not(testing::HasSubstr("past the cache")));

  negate.run(input, output);
  int wrong = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x <= width; ++x)
      wrong += to[y * (width + 1) + x] != (x < width ? 255 - y * width - x : -7) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace pf::test
