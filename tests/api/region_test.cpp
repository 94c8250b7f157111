// Runs over a region: their bits, what they read, and what they refuse.
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <thread>
#include <tuple>

#include "support/effort.hpp"
#include "support/pixels.hpp"
#include "support/slices.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

constexpr std::array hosts{Device::reference(), Device::cpu()};

auto edges(const Box& box) { return std::tuple(box.x, box.y, box.x + box.width, box.y + box.height); }

Image blank(const Shape& shape) {
  return run_into(shape.format, "matrix(0,0,0, 0,0,0, 0,0,0)",
                  noise({shape.width, shape.height, Format::rgb24, shape.batch}));
}

/// A thread for each band of that many rows.
void run_in_bands(const Pipeline& pipeline, const auto& input, const View& output, int rows,
                  RunOptions options = {}) {
  std::vector<std::jthread> threads;
  for (int y = 0; y < output.height; y += rows) {
    options.region = Box{0, y, output.width, std::min(rows, output.height - y)};
    threads.emplace_back([&, options] { pipeline.run(input, output, options); });
  }
}

TEST(Region, RandomBoxesOfRandomPipelinesEqualTheWholeRun) {
  for (std::uint32_t seed = 0; seed < trials(300); ++seed) {
    const Device device = seed % 4 == 0 ? Device::reference() : Device::cpu();
    EXPECT_TRUE(slices_equal_whole(random_case(seed, 80), seed, device, Device::cpu())) << "seed " << seed;
  }
}

TEST(Region, MayHoldSeveralTilesOfTheCpu) {
  for (std::uint32_t seed = 0; const char* text : {"invert", "gaussian(1)", "pyrdown", "resize(3100, 9)"}) {
    const Case wide = make_case(text, {5000, 14, Format::gray8}, Format::gray8);
    for (int i = 0; i < 4; ++i) EXPECT_TRUE(slices_equal_whole(wide, ++seed, Device::cpu(), Device::cpu()));
  }
}

/// Rows that each lie in a page of their own, and fault unless they are the box's.
class FencedImage {
 public:
  FencedImage(const Image& image, const Box& readable)
      : view_{nullptr, image.shape().width, image.shape().height, getpagesize(), image.shape().format} {
    view_.data = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Pipeline().run(image, view_);
    mprotect(view_.data, bytes(), PROT_NONE);
    mprotect(view_.crop(0, readable.y, 1, 1).data, readable.height * view_.pitch, PROT_READ);
  }
  FencedImage(const FencedImage&) = delete;
  FencedImage& operator=(const FencedImage&) = delete;
  ~FencedImage() { munmap(view_.data, bytes()); }

  [[nodiscard]] const View& view() const { return view_; }

 private:
  [[nodiscard]] std::size_t bytes() const { return view_.height * view_.pitch; }

  View view_;
};

TEST(Region, ReadsOnlyTheBoxUnderIt) {
  struct Row {
    const char* text;
    Box region, read;
  };
  constexpr Box middle{20, 30, 10, 8};
  constexpr Box corner{0, 0, 10, 8};
  const std::vector<Row> rows{
      {"invert", middle, middle},
      {"crop(5, 7, 60, 60)", middle, {25, 37, 10, 8}},
      // A warp counts the pixel after each position, whether or not it has any weight.
      {"warp_affine([1, 0, 5,  0, 1, -7], filter=nearest)", middle, {15, 37, 11, 9}},
      {"warp_affine([0, 1, 0,  1, 0, 0], filter=linear)", middle, {30, 20, 9, 11}},
      {"flip(vertical)", middle, {20, 82, 10, 8}},
      {"transpose", middle, {30, 20, 8, 10}},
      {"crop(-3, -4, 60, 60, border=reflect)", middle, {17, 26, 10, 8}},
      {"crop(-9, -9, 60, 60, border=reflect101)", corner, {0, 2, 10, 8}},
      {"median(3)", middle, {19, 29, 12, 10}},
      {"median(3)", corner, {0, 0, 11, 9}},
      {"separable([1, 2, 3, 2, 1] / 9)", middle, {18, 28, 14, 12}},
      {"separable([1, 2, 1] / 4, border=wrap)", {20, 0, 10, 8}, {19, 0, 12, 120}},
      {"pyrdown", middle, {38, 58, 23, 19}},
      {"pyrdown | pyrdown | median(3)", {10, 10, 2, 2}, {30, 30, 25, 25}},
      // Output i lies over 2i + 0.5, and an antialiased cubic reaches 4 pixels each way.
      {"resize(50, 60)", middle, {37, 57, 26, 22}},
      {"resize(50, 60, like=pillow, filter=nearest)", middle, {41, 61, 19, 15}},
  };
  const Image input = noise({100, 120, Format::rgb24});
  for (const auto& [text, region, read] : rows) {
    const Pipeline pipeline = Pipeline::parse(text);
    const Image whole = pipeline(input);
    const auto part = [&, box = region](const Image& image) {
      return samples_of(image.view().crop(box.x, box.y, box.width, box.height));
    };
    for (const Device device : hosts) {
      Image output(whole.shape());
      const RunOptions options{.device = device, .region = region};
      EXPECT_EQ(edges(box_read(text, input, output, options)), edges(read)) << text;
      pipeline.run(FencedImage(input, read).view(), output, options);
      EXPECT_EQ(part(output), part(whole)) << text;
    }
  }
}

TEST(Region, ReadsOnlyTheChromaAroundIt) {
  const View input{.width = 100, .height = 120, .format = Format::nv12};
  const View output{.width = 100, .height = 120, .format = Format::rgb24};
  EXPECT_EQ(edges(box_read("", input, output, {.region = Box{20, 30, 10, 8}})), edges({20, 28, 12, 12}));
}

TEST(Region, HoldsOnlyItsOwnRowsOfATemporary) {
  // The whole image between these kernels would take 12 TB.
  const Pipeline pipeline =
      Pipeline::parse("testcard(1000, 1000000000) | gaussian(1) | gaussian(1) | crop(0, 0, 8, 8)");
  Image output = blank({8, 8, Format::rgb24});
  EXPECT_NO_THROW(pipeline.run({}, output, {.region = Box{0, 0, 8, 4}}));
  EXPECT_THAT(pipeline.explain({}, output, {.region = Box{0, 0, 8, 4}}),
              HasSubstr("makes 8x4 pixels at (0, 0)"));
}

TEST(Region, ThreadsFillOneBatchFromAList) {
  const Image frame = noise({90, 70, Format::rgb24});
  const std::array list{frame.view().crop(0, 0, 90, 70), frame.view().crop(7, 9, 31, 50)};
  const Pipeline pipeline = Pipeline::parse("gaussian(1) | letterbox(40, 40) | median(3)");
  const Image whole = pipeline(list);
  Image output = blank(whole.shape());
  run_in_bands(pipeline, list, output, 6);
  EXPECT_EQ(bytes_of(output), bytes_of(whole));
}

TEST(Region, CoversFurtherOutputsOfTheSameSize) {
  const Image input = noise({30, 20, Format::rgb24});
  const Pipeline pipeline = Pipeline::parse("out soft = in | gaussian(1); soft | median(3)");
  const std::vector<Named<Image>> whole = pipeline.all_outputs(input);
  Image soft = blank(input.shape());
  Image output = blank(input.shape());
  run_in_bands(pipeline, input, output, 7, {.outputs = {{"soft", soft}}});
  EXPECT_EQ(bytes_of(soft), bytes_of(whole[0].value));
  EXPECT_EQ(bytes_of(output), bytes_of(whole[1].value));
}

TEST(Region, RunsInPlaceIfItReadsOnlyItsOwnPixels) {
  for (const char* text : {"invert", "separable(x=[1, 2, 1] / 4)"}) {
    Image image = noise({30, 20, Format::rgb24});
    const Image whole = run(text, image);
    run_in_bands(Pipeline::parse(text), image, image, 3);
    EXPECT_EQ(bytes_of(image), bytes_of(whole)) << text;
  }
}

TEST(Region, IsRefusedInPlaceIfItReadsItsNeighbours) {
  Image image = noise({30, 20, Format::rgb24});
  const std::vector<std::uint8_t> before = bytes_of(image);
  const auto refusal_of = [](const char* text, const ConstView& input, const View& output) {
    return error_of(Error::Kind::view,
                    [&] { Pipeline::parse(text).run(input, output, {.region = Box{0, 0, 30, 5}}); });
  };
  for (const char* text : {"gaussian(1)", "gaussian(1) | gaussian(1)", "median(3)"})
    EXPECT_THAT(refusal_of(text, image, image), HasSubstr("a region cannot run in place"));
  EXPECT_THAT(refusal_of("invert", image.view().crop(0, 1, 30, 19), image.view().crop(0, 0, 30, 19)),
              HasSubstr("a region cannot run in place"));
  EXPECT_EQ(bytes_of(image), before);

  const Image whole = run("gaussian(1)", image);
  Pipeline::parse("gaussian(1)").run(image, image, {.region = Box{0, 0, 30, 20}});
  EXPECT_EQ(bytes_of(image), bytes_of(whole));
}

TEST(Region, MustBeABoxOfEveryOutput) {
  const Image input = noise({31, 20, Format::rgb24});
  Image output(31, 20, Format::nv12);
  const auto refusal_of = [&](const Box& box) {
    return error_of(Error::Kind::view, [&] { Pipeline().run(input, output, {.region = box}); });
  };
  EXPECT_THAT(refusal_of({2, 2, 0, 4}), HasSubstr("the 0x4 region at (2, 2) has no pixels"));
  for (const Box& box : {Box{-2, 0, 4, 4}, Box{0, 18, 4, 4}, Box{2, 0, INT_MAX, 4}, Box{INT_MAX, 0, 2, 2}})
    EXPECT_THAT(refusal_of(box), HasSubstr("does not lie inside the 31x20 output"));
  for (const Box& box : {Box{1, 0, 3, 4}, Box{0, 0, 3, 4}, Box{0, 1, 4, 3}, Box{0, 0, 4, 3}})
    EXPECT_THAT(refusal_of(box), HasSubstr("share their chroma"));
  EXPECT_NO_THROW(Pipeline().run(input, output, {.region = Box{28, 0, 3, 4}}));

  constexpr Box box{0, 0, 2, 2};
  Image half(16, 10, Format::rgb24);
  Image quarter(8, 5, Format::rgb24);
  EXPECT_THAT(
      error_of(Error::Kind::view,
               [&] { pyramid(2).run(input, quarter, {.outputs = {{"level1", half}}, .region = box}); }),
      HasSubstr("'level1' is 16x10 and the main one 8x5"));
  EXPECT_THAT(error_of(Error::Kind::view, [&] { invert()(input, {.region = box}); }),
              HasSubstr("give `run` an output view"));
}

}  // namespace
}  // namespace pf::test
