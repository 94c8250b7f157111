// Strips, which shrink large images, give the reference's bits.
#include <gmock/gmock.h>

#include <bit>
#include <string>

#include "cuda/on_gpu.hpp"

namespace pf::test {
namespace {

class Strips : public OnGpu {
 protected:
  struct Shrink {
    std::string text;
    Shape frames;  ///< Enough for strips to fill a large GPU. Two fill the shim's.
    Format output;
  };

  static Case case_of(Shrink shrink) {
    if (is_shim()) shrink.frames.batch = 2;
    Case run = make_case(shrink.text, shrink.frames, shrink.output, 4);
    const auto imagined = [](const Canvas& canvas, std::ptrdiff_t block) {
      return placed(canvas, std::bit_cast<void*>(block << 32), gpu);
    };
    EXPECT_THAT(Pipeline::parse(run.text).explain(imagined(run.input, 1), imagined(run.output, 2)),
                testing::HasSubstr("strips of"));
    return run;
  }

  static void expect_equal(const std::vector<Shrink>& shrinks) {
    expect_all_equal(static_cast<int>(shrinks.size()), [&](int i) { return case_of(shrinks[i]); });
  }
};

TEST_F(Strips, TakeAnyRatioEachWay) {
  expect_equal({{"resize(130, 31)", {1100, 107, Format::rgb24, 80}, Format::rgbf32},
                {"resize(201, 70)", {604, 141, Format::rgb24, 60}, Format::rgbf32},
                {"resize(1, 40)", {4, 1200, Format::rgb24, 170}, Format::rgbf32},
                {"resize(17, 40)", {520, 83, Format::rgb24, 170}, Format::rgbf32}});
}

TEST_F(Strips, TakeWindowsThatAreEmptyTabulatedOrPastTheEdge) {
  expect_equal(
      {{"letterbox(24, 61, fill=0.5)", {100, 166, Format::rgb24, 170}, Format::rgbf32},
       {"letterbox(33, 40, fill=0.5)", {100, 166, Format::gray8, 170}, Format::gray16},
       {"resize(33, 45, filter=lanczos, like=opencv)", {100, 99, Format::gray8, 170}, Format::gray16},
       {"resize(33, 45, filter=lanczos, like=opencv)", {100, 99, Format::grayf32, 170}, Format::grayf32}});
}

TEST_F(Strips, KeepNanAndInfinityToTheirOwnWindows) {
  expect_equal({{"resize(23, 41)", {100, 167, Format::grayf32, 170}, Format::grayf32}});
}

}  // namespace
}  // namespace pf::test
