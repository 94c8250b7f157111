// Conversions: by the empty pipeline, by `to` and by `swizzle`.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Format rgb565{.layout = Layout::packed, .masks = {0xF800, 0x7E0, 0x1F}};

Numbers every_code(int bits) {
  Numbers codes(std::size_t{1} << bits);
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

/// Red takes the top bits of the word, where a signed shift would spoil it.
Image every_code_in_red(int bits) {
  Numbers samples;
  for (const double code : every_code(bits)) samples.insert(samples.end(), {code, 1, 0});
  return row_of(Format::from_masks(~0U << (32 - bits), 2, 1), samples);
}

/// The words of a 32-bit image.
std::vector<std::uint32_t> words_of(const Image& image) {
  std::vector<std::uint32_t> words(image.bytes() / 4);
  std::memcpy(words.data(), image.data(), image.bytes());
  return words;
}

void expect_rounded_once_and_back(const Image& codes) {
  SCOPED_TRACE(codes.format().name());
  Numbers exact = fractions_of(codes);
  for (double& fraction : exact) fraction = static_cast<float>(fraction);
  const Image fractions = run("to(f32)", codes);
  EXPECT_EQ(samples_of(fractions), exact);
  EXPECT_EQ(samples_of(run_into(codes.format(), "", fractions)), samples_of(codes));
}

TEST(Convert, EveryCodeOfEveryDepthBecomesItsFractionRoundedOnceAndComesBack) {
  expect_rounded_once_and_back(grey(every_code(8)));
  for (int bits = 9; bits <= 16; ++bits) {
    expect_rounded_once_and_back(
        row_of({.type = SampleType::u16, .order = "y", .bits = bits}, every_code(bits)));
  }
  for (int bits = 1; bits <= 16; ++bits) expect_rounded_once_and_back(every_code_in_red(bits));
}

TEST(Convert, DepthsRescaleInsteadOfClippingOrShifting) {
  EXPECT_THAT(run("to(u8)", row_of(Format::gray16, {1000, 32768, 65535})), PixelsAre(4, 128, 255));
  EXPECT_THAT(run("to(u16)", grey({0, 1, 128, 255})), PixelsAre(0, 257, 32896, 65535));
  const Image deep = row_of(Format::gray16, every_code(16));
  for (const char* text : {"to(u8)", "to(bits=10)", "to(u16, bits=15)", "to(f16)", "to(bf16)"}) {
    EXPECT_TRUE(is_accurate(run(text, deep), fractions_of(deep))) << text;
  }
}

TEST(Convert, FloatsClampAndRoundIntoIntegers) {
  EXPECT_THAT(run("to(u8)", floats({0.9999, 1.01, -0.01})), PixelsAre(255, 255, 0));
  EXPECT_THAT(run("to(u16)", floats({NAN, INFINITY, -INFINITY, 0.5})), PixelsAre(0, 65535, 0, 32768));
  EXPECT_THAT(run("to(u8, scale=false)", floats({0.5, 1.5, 2.5, 300, -4, NAN})),
              PixelsAre(0, 2, 2, 255, 0, 0));
  EXPECT_THAT(run("to(i32)", floats({2.5, -3.5, 1e10, -1e10, NAN})),
              PixelsAre(2, -4, INT32_MAX, INT32_MIN, 0));
}

TEST(Convert, IntegersAndUnscaledConversionsKeepTheNumber) {
  for (const int bits : {10, 16}) {
    const Image codes = row_of({.type = SampleType::u16, .order = "y", .bits = bits}, every_code(bits));
    EXPECT_EQ(samples_of(run("to(i32)", codes)), every_code(bits));
    EXPECT_EQ(samples_of(run("to(f32, scale=false)", codes)), every_code(bits));
  }
  EXPECT_THAT(run("to(u8)", row_of(Format::grayi32, {-1, 200, 256, INT32_MAX})), PixelsAre(0, 200, 255, 255));
  EXPECT_THAT(run("to(u16, scale=false)", grey({200})), PixelsAre(200));
  EXPECT_THAT(run_into(Format::grayf32, "", row_of(Format::grayi32, {-70000})), PixelsAre(-70000));
}

TEST(Convert, EveryShortFloatWidensExactly) {
  for (const SampleType type : {SampleType::f16, SampleType::bf16}) {
    const Image patterns = row_of(Format::gray16, every_code(16));
    ConstView view = patterns;
    view.format.type = type;
    EXPECT_THAT(run("to(f32)", view), PixelsNear(samples_of(view), 0));
  }
}

TEST(Convert, ShortFloatsRoundHalfToEvenAtEveryMidpoint) {
  for (const SampleType type : {SampleType::f16, SampleType::bf16}) {
    Numbers values{-0.0, NAN, INFINITY, -INFINITY, 65519.996, 65520, 0x1.FEFFFEp127, 0x1.FFp127, 0x1p-149};
    for (std::uint32_t bits = 0; std::isfinite(short_float_value(type, bits + 1)); ++bits) {
      const auto tie =
          static_cast<float>((short_float_value(type, bits) + short_float_value(type, bits + 1)) / 2);
      values.insert(values.end(), {tie, -tie, std::nextafter(tie, 0.0F), std::nextafter(tie, INFINITY)});
    }
    const Image input = floats(values);
    const Format format{.type = type, .order = "y"};
    EXPECT_EQ(bytes_of(run_into(format, "", input)), bytes_of(row_of(format, samples_of(input))));
  }
}

TEST(Convert, TheEmptyPipelineCopiesEveryBitInAnyOrderAndLayout) {
  std::mt19937 random(1);
  for (const char* type : {"u8", "u16", "f16", "bf16", "f32", "i32"}) {
    for (const char* alpha : {"", "premultiplied", "no-alpha"}) {
      const auto format = [&](const char* rest) {
        return Format::parse(fmt::format("{} {} {}", type, alpha, rest));
      };
      Image input(101, 9, format("rgba"));  // Enough random floats to hold NaNs and denormals.
      std::generate_n(static_cast<std::uint8_t*>(input.data()), input.bytes(), std::ref(random));
      EXPECT_EQ(bytes_of(run("", input)), bytes_of(input)) << type;
      const Image shuffled = run_into(format("gabr planar"), "", input);
      EXPECT_THAT(shuffled, PixelsNear(samples_of(input), 0));
      EXPECT_EQ(bytes_of(run_into(input.format(), "", shuffled)), bytes_of(input)) << type;
    }
  }
}

TEST(Convert, ComputedNansAreStoredAsOnePattern) {
  EXPECT_THAT(words_of(run("invert", floats({NAN, -NAN}))), ElementsAre(0x7FFFFFFF, 0x7FFFFFFF));
}

TEST(Convert, GreySpreadsAndAlphaComesAndGoes) {
  EXPECT_THAT(run_into(Format::bgra, "", grey({7})), PixelsAre(7, 7, 7, 255));
  EXPECT_THAT(run_into(Format::rgbaf32, "", rgb({255, 0, 0})), PixelsAre(1, 0, 0, 1));
  EXPECT_THAT(run_into(Format::bgr24, "", rgba({1, 2, 3, 4})), PixelsAre(1, 2, 3));
  EXPECT_THAT(run_into(Format::rgba, "", row_of({.order = "ay"}, {7, 9})), PixelsAre(7, 7, 7, 9));
  EXPECT_THAT(bytes_of(run_into(Format::bgrx, "", rgba({1, 2, 3, 4}))), ElementsAre(3, 2, 1, 255));
}

TEST(Convert, ColourIsNeverDroppedUnasked) {
  EXPECT_THAT(error_of(Error::Kind::view, [] { run_into(Format::gray8, "", rgb({1, 2, 3})); }),
              HasSubstr("add gray or swizzle"));
  EXPECT_THAT(refusal("to(y)", rgb({1, 2, 3})), HasSubstr("put gray or swizzle first"));
}

TEST(Convert, ChangesTheKindOfAlpha) {
  const Format premultiplied = Format::parse("rgba premultiplied");
  EXPECT_THAT(run_into(premultiplied, "", rgba({255, 100, 0, 51})), PixelsAre(51, 20, 0, 51));
  EXPECT_THAT(run_into(Format::rgba, "", row_of(premultiplied, {51, 20, 0, 51, 9, 9, 9, 0})),
              PixelsAre(255, 100, 0, 51, 0, 0, 0, 0));
  EXPECT_THAT(run_into(premultiplied, "", row_of(Format::parse("rgba no-alpha"), {255, 100, 0, 51})),
              PixelsAre(255, 100, 0, 51));
}

TEST(Masks, FloatsLandInTheirFieldsAndSpareBitsAreOnes) {
  const Image color = row_of(Format::rgbf32, {1.5, 0.25, -1});
  EXPECT_THAT(words_of(run_into(rgb565, "", color)), ElementsAre(0xFFFF0000 | 31U << 11U | 16U << 5U));
  EXPECT_THAT(words_of(run_into(Format::from_masks(0xFF0000, 0xFF00, 0xFF), "", color)),
              ElementsAre(0xFFFF4000));
  const Format deep = Format::from_masks(0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000);
  EXPECT_THAT(words_of(run_into(deep, "", color)), ElementsAre(3U << 30U | 1023U << 20U | 256U << 10U));
  EXPECT_THAT(words_of(run_into(deep, "", rgba({0, 0, 255, 85}))), ElementsAre(1U << 30U | 1023U));
}

TEST(Masks, EachFieldHasItsOwnFullScale) {
  EXPECT_THAT(run_into(Format::rgb24, "", row_of(rgb565, {31, 63, 0, 16, 16, 1})),
              PixelsAre(255, 255, 0, 132, 65, 8));
}

TEST(To, KeepsWhatItIsNotTold) {
  const auto format_after = [](const char* text, const char* input) {
    return Pipeline::parse(text).output_shape({4, 4, Format::parse(input)}).format.name();
  };
  EXPECT_EQ(format_after("gamma(2) | pyrdown", "u16 gbr planar 10-bit"), "u16 gbr planar 10-bit");
  EXPECT_EQ(format_after("to(f16)", "u8 bgra premultiplied"), "f16 bgra premultiplied");
  EXPECT_EQ(format_after("to(bgr)", "u8 bgra premultiplied"), "u8 bgr");
  EXPECT_EQ(format_after("to(planar)", "u16 bgr 12-bit"), "u16 rgb planar 12-bit");
  EXPECT_EQ(format_after("to(bgr, planar, f16)", "u8 rgb"), "f16 bgr planar");
  EXPECT_EQ(format_after("to(u16)", "gray10"), "u16 y");
  EXPECT_EQ(format_after("to(bgr)", "x2rgb10"), "u16 bgr");
}

TEST(To, AnOrderMovesSamplesInMemoryAndNotBetweenChannels) {
  EXPECT_THAT(bytes_of(run("to(abgr)", rgb({1, 2, 3}))), ElementsAre(255, 3, 2, 1));
  EXPECT_THAT(bytes_of(run("to(planar)", row_of(Format::bgr24, {1, 2, 3, 4, 5, 6}))),
              ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(run("to(bgr) | swizzle(r)", rgb({1, 2, 3})), PixelsAre(1));
}

TEST(To, ATypeRoundsInMidChainAndALayoutDoesNot) {
  EXPECT_THAT(run("to(u8) | to(f32)", floats({0.3, 2})), PixelsAre(77.0F / 255, 1));
  EXPECT_THAT(run("to(bf16) | to(f32)", floats({1.001})), PixelsAre(1));
  EXPECT_THAT(run("gamma(0.5) | to(planar) | gamma(2)", grey({3})), PixelsAre(3));
}

TEST(To, RefusesWhatTheTypeCannotHold) {
  EXPECT_THAT(refusal("to(bits=10)", grey({1})), HasSubstr("bits goes with u16"));
  EXPECT_THAT(refusal("to(u16, bits=8)", grey({1})), HasSubstr("from 9 to 16"));
  EXPECT_THAT(refusal("to(i32, rgba)", grey({1})), HasSubstr("no value for an opaque alpha"));
}

TEST(Swizzle, PicksAChannelForEachLetter) {
  const Image pixel = row_of(Format::bgra, {1, 2, 3, 4});
  EXPECT_THAT(run("swizzle(bgr)", pixel), PixelsAre(3, 2, 1));
  EXPECT_THAT(run("swizzle(a)", pixel), PixelsAre(4));
  EXPECT_THAT(run("swizzle('0g1r')", pixel), PixelsAre(0, 2, 255, 1));
  EXPECT_THAT(run("swizzle(rgy1)", grey({9})), PixelsAre(9, 9, 9, 255));
  EXPECT_THAT(run("swizzle(y01)", row_of(Format::grayi32, {INT32_MAX})), PixelsAre(INT32_MAX, 0, 1));
}

TEST(Swizzle, MayIgnoreItsWholeInput) {
  EXPECT_THAT(run("pyrdown | swizzle('101') | pyrdown", noise({5, 3, Format::rgba})),
              PixelsAre(255, 0, 255, 255, 0, 255));
}

TEST(Swizzle, RefusesAChannelThatIsNotThere) {
  EXPECT_THAT(refusal("swizzle(rgba)", rgb({1, 2, 3})), HasSubstr("no alpha; write 1"));
  EXPECT_THAT(refusal("swizzle(y)", rgb({1, 2, 3})), HasSubstr("gray makes one"));
}

}  // namespace
}  // namespace pf::test
