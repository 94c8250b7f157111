// Host views go through the GPU in slices, and come out with the bits of a whole run.
#include <array>
#include <cstring>

#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using Transfers = OnGpu;

constexpr std::array all_memory{Memory::pageable, Memory::pinned, Memory::gpu};

/// One of each node kind, and the ways that they read beyond a slice.
constexpr std::array node_kinds{"invert",
                                "map(p * y / 64)",
                                "flip(vertical)",
                                "transpose",
                                "gaussian(1, border=wrap)",
                                "median(3)",
                                "pyrdown | pyrdown",
                                "resize(50, 150)",
                                "resize(90, 31, like=pillow)",
                                "rotate(5) | gaussian(1)",
                                "gaussian(1) | rotate(90)",
                                "map { float v = p.r; while (v < 3) v += 0.7; return vec3(v / 4); }"};

void expect_equal(const Case& run, Memory input, Memory output, RunOptions options) {
  options.device = gpu;
  EXPECT_TRUE(equals_reference(run, input, output, options))
      << options.slices << " slices, at most " << options.max_gpu_bytes << " bytes";
}

// These are the seeds of the test of whole runs, which has compiled many of their kernels.
TEST_F(Transfers, RandomPipelinesInSlicesEqualTheReference) {
  on_all_cores(is_shim() ? 60 : random_cases() / 2, [](int i) {
    const Memory output = all_memory.at(i / 3 % 3);
    const Memory input = all_memory.at(i % (output == Memory::gpu ? 2 : 3));
    expect_equal(random_case(i), input, output, {.slices = 2 + i % 7});
  });
}

TEST_F(Transfers, EveryNodeKindGoesInSlicesAndUnderACap) {
  on_all_cores(node_kinds.size(), [](int i) {
    const Case run = make_case(node_kinds.at(i), {256, 128, Format::rgb24}, Format::rgb24, 16);
    for (const int slices : {1, 3, 8})
      expect_equal(run, Memory::pinned, Memory::pageable, {.slices = slices});
    expect_equal(run, Memory::pageable, Memory::pinned, {.max_gpu_bytes = 130'000});
  });
}

TEST_F(Transfers, VideoFormatsKeepTheirChromaAcrossSlices) {
  for (const int height : {64, 37}) {
    const Case run = make_case("gamma(1.3)", {256, height, Format::nv12, 2}, Format::yuv420p, 16);
    expect_equal(run, Memory::pageable, Memory::pageable, {.slices = 11});
    expect_equal(run, Memory::pinned, Memory::pinned, {.max_gpu_bytes = 16'000});
  }
}

TEST_F(Transfers, InPlaceNoSliceReadsWhatAnotherHasWritten) {
  for (const char* text : {"invert", "gaussian(1, border=wrap)", "flip(vertical)"}) {
    Case run = make_case(text, {256, 128, Format::rgb24}, Format::rgb24, 16);
    run.output = run.input;
    run.in_place = true;
    for (const Memory memory : {Memory::pageable, Memory::pinned}) {
      expect_equal(run, memory, memory, {.slices = 5});
      expect_equal(run, memory, memory, {.max_gpu_bytes = 110'000});
    }
  }
}

TEST_F(Transfers, OneLongRowIsCutIntoColumns) {
  const Case run = make_case("invert(max=255)", {50'001, 1, Format::grayi32}, Format::grayi32, 16);
  expect_equal(run, Memory::pageable, Memory::pinned, {.slices = 4, .max_gpu_bytes = 20'000});
}

TEST_F(Transfers, ARowLongerThanThePinnedBufferGoesPieceByPiece) {
  if (is_shim()) GTEST_SKIP() << "millions of fibers would take minutes";
  for (const Shape& shape : {Shape{1'500'000, 2, Format::rgb24}, Shape{2001, 1500, Format::rgb24}}) {
    for (const int slices : {0, 1})
      expect_equal(make_case("invert", shape, Format::rgb24, 1), Memory::pageable, Memory::pageable,
                   {.slices = slices});
  }
}

TEST_F(Transfers, OutputsOfSeveralSizesAndFurtherInputsGoToo) {
  const Pipeline pipeline = Pipeline::parse("input mask; in | mix(mask, 0.25) | pyramid(6)");
  const Image input = noise({64, 48, Format::gray8, 3});
  const Image mask = noise({64, 48, Format::gray8});
  const auto expected =
      pipeline.all_outputs(input, {.device = Device::reference(), .inputs = {{"mask", mask}}});
  for (const int slices : {2, 20}) {
    const auto actual =
        pipeline.all_outputs(input, {.device = gpu, .inputs = {{"mask", mask}}, .slices = slices});
    for (std::size_t i = 0; i < expected.size(); ++i)
      EXPECT_EQ(bytes_of(actual[i].value), bytes_of(expected[i].value)) << expected[i].name << ", " << slices;
  }
}

TEST_F(Transfers, ASmallOutputADeepPyramidAndAFilteredWarpAllFitASmallCap) {
  const Image input = noise({512, 256, Format::gray8});
  for (const char* text :
       {"out small = resize(8, 4, nearest); invert", "pyramid(4)", "rotate(30) | gaussian(1)"}) {
    const Pipeline pipeline = Pipeline::parse(text);
    const auto expected = pipeline.all_outputs(input);
    const auto actual = pipeline.all_outputs(input, {.device = gpu, .max_gpu_bytes = 60'000});
    for (std::size_t i = 0; i < expected.size(); ++i)
      EXPECT_EQ(bytes_of(actual[i].value), bytes_of(expected[i].value)) << text;
  }
}

// Each slice reads the same few pixels, so they go up once, as a box of each image of the batch.
TEST_F(Transfers, ABatchIsCutAfterABoxOfItHasGoneUp) {
  const Case run =
      make_case("crop(70, 9, 3, 2) | resize(40, 64)", {256, 32, Format::rgb24, 2}, Format::rgb24, 16);
  expect_equal(run, Memory::pageable, Memory::pinned, {.slices = 8});
}

TEST_F(Transfers, EachImageOfAListKeepsItsParamsInAnySlice) {
  const Image frame = noise({90, 70, Format::rgb24});
  const Image on_gpu = frame.to(gpu);
  const std::array<ConstView, 3> list{frame.view().crop(0, 0, 90, 70), on_gpu.view().crop(7, 9, 31, 50),
                                      frame.view().crop(1, 2, 3, 40)};
  const Pipeline pipeline = Pipeline::parse("param g = 1; gamma(g) | resize(16, 16)");
  RunOptions options{.device = Device::reference(), .item_params = {{{"g", 0.5}}, {}, {{"g", 2}}}};
  const Image expected = pipeline(list, options);
  options.device = gpu;
  for (const int slices : {1, 2, 7}) {
    options.slices = slices;
    EXPECT_EQ(bytes_of(pipeline(list, options)), bytes_of(expected)) << slices;
  }
}

TEST_F(Transfers, ACapThatNoSliceFitsIsRefusedBeforeAnyPixelIsWritten) {
  const Image input = noise({256, 128, Format::rgb24});
  Image output = Image::copy_of(input);
  const Pipeline anywhere = Pipeline::parse("map(sample(uintBitsToFloat(floatBitsToUint(p.rg * 255))))");
  EXPECT_THAT(error_of(Error::Kind::memory,
                       [&] { anywhere.run(input, output, {.device = gpu, .max_gpu_bytes = 50'000}); }),
              HasSubstr("only 50,000 may be used"));
  EXPECT_EQ(bytes_of(output), bytes_of(input));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { invert()(input, {.device = gpu, .slices = -1}); }),
              HasSubstr("slices is -1"));
}

TEST_F(Transfers, PinningIsCheckedAndEndsWithItsObject) {
  std::vector<std::uint8_t> pixels(1 << 16, 5);
  const View view{pixels.data(), 256, 256, {}, Format::gray8};
  {
    const PinnedMemory half(pixels.data(), pixels.size() / 2);
    EXPECT_THAT(error_of(Error::Kind::view, [&] { PinnedMemory(pixels.data(), 100); }),
                HasSubstr("pinned already"));
    invert().run(view, view, {.device = gpu});
  }
  EXPECT_EQ(std::ranges::count(pixels, 250), std::ssize(pixels));
  EXPECT_NO_THROW(PinnedMemory(pixels.data(), pixels.size()));
  EXPECT_THAT(error_of(Error::Kind::view, [] { PinnedMemory(nullptr, 100); }), HasSubstr("null"));
  EXPECT_THAT(error_of(Error::Kind::device, [] { Image::pinned({1, 1}, Device::cpu()); }),
              HasSubstr("cpu is none"));
}

TEST_F(Transfers, AQueueDeliversPinnedPageableAndDeviceFrames) {
  const Pipeline pipeline = Pipeline::parse("param k = 0; map(p + k / 255)");
  const Shape shape{64, 16, Format::gray8};
  std::vector<Image> frames;
  std::vector<std::future<void>> futures;
  FrameQueue queue(pipeline);
  for (int i = 0; i < 60; ++i) {
    Image& frame = frames.emplace_back(i % 2 == 0 ? Image::pinned(shape) : Image(shape));
    std::memset(frame.data(), i, frame.bytes());
    if (i % 3 == 0) frame = frame.to(gpu);
    futures.push_back(queue.submit(frame, frame, {.device = gpu, .params = {{"k", 2 * i}}}));
  }
  for (int i = 0; i < 60; ++i) {
    futures[i].get();
    EXPECT_THAT(bytes_of(frames[i].to(Device::cpu())), testing::Each(3 * i));
  }
}

}  // namespace
}  // namespace pf::test
