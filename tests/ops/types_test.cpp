// The sample types that are no codes and no short floats, labels, and what `fill` takes.
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using enum SampleType;

Image row(SampleType type, const Numbers& samples) { return row_of(Format::of_channels(1, type), samples); }

template <class Sample>
Image row(SampleType type, const std::vector<Sample>& samples) {
  return Image::copy_of(
      {samples.data(), static_cast<int>(samples.size()), 1, {}, Format::of_channels(1, type)});
}

template <class Sample>
std::vector<Sample> as(const Image& image) {
  std::vector<Sample> samples(image.bytes() / sizeof(Sample));
  std::memcpy(samples.data(), image.data(), image.bytes());
  return samples;
}

TEST(Types, MovingKeepsEveryBit) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> bits(64);
  std::ranges::generate(bits, std::ref(random));
  bits[0] = 0x7FF0000000000001;  // A NaN that signals.
  for (const SampleType type : {i8, i16, u32, i64, f64}) {
    const Image source = Image::copy_of({bits.data(), 4, 4, {}, Format::of_channels(3, type)});
    for (const char* text : {"flip | flip", "rotate(90) | rotate(-90)", "pad(1) | crop(1, 1, 4, 4)",
                             "resize(8, 8, nearest) | resize(4, 4, nearest)",
                             "swizzle(bgr) | swizzle(2, 1, 0)", "to(planar) | to(interleaved)"}) {
      EXPECT_EQ(bytes_of(run(text, source)), bytes_of(source))
          << text << " on " << source.shape().format.name();
    }
  }
}

TEST(Types, SignedIntegersAreFilteredAsTheNumbersThatTheyAre) {
  EXPECT_THAT(run("flip", row(i16, {-400, -200, 100, 300})), PixelsAre(300, 100, -200, -400));
  EXPECT_THAT(run("resize(2, 1, area)", row(i16, {-400, -200, 100, 300})), PixelsAre(-300, 200));
  EXPECT_THAT(run("separable(x=[2])", row(i8, {-100, -3, 100})), PixelsAre(-128, -6, 127));
  EXPECT_THAT(run("clamp(-1000, 400) | pad(1, 0, 0, 0, fill=-1024)", row(i16, {-3000, 3000})),
              PixelsAre(-1024, -1000, 400));
  EXPECT_THAT(run("to(f32)", row(i16, {-32768})), PixelsAre(-32768));
}

TEST(Types, DoublesRoundToFloatsAndBackAsTheCompilersDo) {
  std::mt19937_64 random(2);
  std::vector<double> doubles{0,        -0.0,       HUGE_VAL,       1e300,        1e-300,      0x1p-149,
                              0x1p-150, 0x1.8p-149, 0x1.ffffffp127, 0x1.000001p0, 0x1.000003p0};
  while (doubles.size() < 4000)
    doubles.push_back(
        std::ldexp(static_cast<std::int64_t>(random()), static_cast<int>(random() % 300) - 220));
  std::vector<float> floats(doubles.size());
  std::ranges::transform(doubles, floats.begin(), [](double v) { return static_cast<float>(v); });
  EXPECT_EQ(bytes_of(run("to(f32)", row(f64, doubles))), bytes_of(row(f32, floats)));
  EXPECT_EQ(bytes_of(run("to(f64)", row(f32, floats))),
            bytes_of(row(f64, Numbers(floats.begin(), floats.end()))));
  EXPECT_THAT(run("resize(1, 1, area)", row(f64, {0.25, 1e-30, NAN, 1})), PixelsAre(NAN));
  EXPECT_THAT(run("resize(1, 1, area)", row(f64, {0.25, 1})), PixelsAre(0.625));
}

TEST(Types, WideIntegersConvertExactlyOrSaturate) {
  const std::vector<std::int64_t> wide{INT64_MIN, -(1LL << 40), -5, 70'000, 3'000'000'000, INT64_MAX};
  EXPECT_THAT(run("to(i32)", row(i64, wide)),
              PixelsAre(INT32_MIN, INT32_MIN, -5, 70'000, INT32_MAX, INT32_MAX));
  EXPECT_THAT(run("to(u32)", row(i64, wide)), PixelsAre(0, 0, 0, 70'000, 3'000'000'000, UINT32_MAX));
  EXPECT_THAT(run("to(f32)", row(i64, wide)), PixelsAre(-0x1p63, -0x1p40, -5, 70'000, 3e9F, 0x1p63));
  EXPECT_THAT(run("to(i64)", row(u32, {UINT32_MAX})), PixelsAre(UINT32_MAX));
  EXPECT_EQ(as<std::int64_t>(run("to(i64)", floats({-1e30, -0x1.8p40, -2.5, NAN, 0x1.8p32, 1e30}))),
            (std::vector<std::int64_t>{INT64_MIN, -(3LL << 39), -2, 0, 3LL << 31, INT64_MAX}));
  EXPECT_THAT(refusal("clamp(0, 5)", row(i64, wide)), HasSubstr("too large for exact arithmetic"));
  EXPECT_THAT(refusal("gaussian(1)", row(u32, {1})), HasSubstr("put to(f32) before it"));
}

TEST(Types, TrueIsFullScale) {
  EXPECT_THAT(run("to(bool)", floats({0, 0.01, -3})), PixelsAre(0, 1, 1));
  EXPECT_THAT(run("to(u8)", row(boolean, {0, 1})), PixelsAre(0, 255));
  EXPECT_THAT(run("to(f32)", row(boolean, {0, 1})), PixelsAre(0, 1));
}

TEST(Labels, AreNeverBlended) {
  const Image classes = image_of({2, 2, Format::of_channels(1, i64)}, {0, 1, 2, 70'000});
  EXPECT_THAT(run("resize(4, 4)", classes),
              PixelsAre(0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 70'000, 70'000, 2, 2, 70'000, 70'000));
  const Image mask = image_of({2, 2, Format::parse("u8 y labels")}, {0, 15, 15, 0});
  for (const char* text : {"resize(7, 5)", "resize(1, 1)", "rotate(33)", "letterbox(9, 4)",
                           "warp_affine([1.3, 0.2, 0, 0, 1.1, 0])"})
    EXPECT_THAT(samples_of(run(text, mask)), testing::Each(testing::AnyOf(0, 15))) << text;
  for (const char* text :
       {"gaussian(1)", "pyrdown", "gamma(2)", "resize(4, 4, cubic)", "rotate(5, filter=linear)"})
    EXPECT_THAT(refusal(text, mask), HasSubstr("labels")) << text;
}

TEST(Labels, AreFilledAndConvertedAsClassNumbers) {
  EXPECT_THAT(run("labels | pad(1, 0, 0, 0, fill=1)", grey({15})), PixelsAre(1, 15));
  EXPECT_THAT(run("labels | pad(1, 0, 0, 0, fill=255) | to(i64)", grey({15})), PixelsAre(255, 15));
  EXPECT_THAT(run("pad(1, 0, 0, 0, fill=-100)", row(i64, {7})), PixelsAre(-100, 7));
  EXPECT_THAT(refusal("labels | pad(1, fill=256)", grey({15})), HasSubstr("from 0 to 255"));
}

TEST(Fill, TakesNanAndColours) {
  EXPECT_THAT(run("pad(1, 0, 0, 0, fill=nan)", floats({2})), PixelsAre(NAN, 2));
  EXPECT_THAT(run("pad(1, 0, 0, 0, fill=nan)", row(f64, {2})), PixelsAre(NAN, 2));
  EXPECT_THAT(run("pad(1, 0, 0, 0, fill=\"#ff8000\")", rgb({1, 2, 3})), PixelsAre(255, 128, 0, 1, 2, 3));
  EXPECT_THAT(run("pad(1, 0, 0, 0, fill=navy)", rgba({1, 2, 3, 4})), PixelsAre(0, 0, 128, 255, 1, 2, 3, 4));
  EXPECT_THAT(refusal("pad(1, fill=nan)", grey({1})), HasSubstr("NaN"));
  EXPECT_THAT(refusal("pad(1, fill=\"#12\")", rgb({1, 2, 3})), HasSubstr("#12"));
}

}  // namespace
}  // namespace pf::test
