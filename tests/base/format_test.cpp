// Formats: their geometry, their names, and the ones that make no sense.
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

std::string objection_to(const Format& format) {
  return error_of(Error::Kind::view, [&] { Image(1, 1, format); });
}

TEST(Format, AnXTakesRoomButIsNoChannel) {
  EXPECT_EQ(Format::bgrx.channels(), 3);
  EXPECT_EQ(Format::bgrx.pixel_bytes(), 4);
  const Format planar{.type = SampleType::f16, .order = "rgbx", .layout = Layout::planar};
  EXPECT_EQ(planar.planes(), 4);
  EXPECT_EQ(planar.pixel_bytes(), 2);
}

TEST(Format, ReadsFfmpegsNamesInAnyCase) {
  EXPECT_EQ(Format::parse("BGR24"), Format::bgr24);
  EXPECT_EQ(Format::parse("argb"), Format::argb);
  EXPECT_EQ(Format::parse("bgr0"), Format::bgrx);
  EXPECT_EQ(Format::parse("rgb48le"), Format::rgb48);
  EXPECT_EQ(Format::parse("gbrp10le"), (Format{SampleType::u16, "gbr", Layout::planar, Alpha::straight, 10}));
  EXPECT_EQ(Format::parse("x2rgb10le"), Format::from_masks(0x3FF00000, 0xFFC00, 0x3FF));
}

TEST(Format, ReadsItsOwnName) {
  for (const Format& format :
       {Format::grayi32, Format::abgr, Format{SampleType::u16, "ay", Layout::planar, Alpha::none, 12},
        Format{.type = SampleType::bf16, .order = "bgra", .alpha = Alpha::premultiplied},
        Format::from_masks(0xF800, 0x7E0, 0x1F),
        Format::from_masks(0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000)}) {
    EXPECT_EQ(Format::parse(format.name()), format);
  }
}

TEST(Format, AnUnknownNameGetsTheNearest) {
  EXPECT_EQ(error_of(Error::Kind::view, [] { Format::parse("bgr42"); }),
            "unknown format 'bgr42'; did you mean 'bgr24'?");
  for (const char* name : {"", "rgb48be", "u8 rgb 0x", "u16 -bit"}) {
    EXPECT_THAT(error_of(Error::Kind::view, [&] { Format::parse(name); }), HasSubstr("unknown format"));
  }
}

TEST(Format, MasksOfWholeBytesAreAPlainOrder) {
  EXPECT_EQ(Format::from_masks(0xFF0000, 0xFF00, 0xFF), Format::bgrx);
  EXPECT_EQ(Format::from_masks(0xFF, 0xFF00, 0xFF0000, 0xFF000000), Format::rgba);
  EXPECT_EQ(Format::from_masks(0xFF000000, 0xFF0000, 0xFF00, 0xFF), Format::abgr);
  EXPECT_EQ(Format::from_masks(0xFF00000, 0xFF000, 0xFF0).layout, Layout::packed);
}

TEST(Format, AMaskIsOneRunOfItsOwnBits) {
  for (const std::uint32_t red : {0U, 0x5000U, 0x1FFFF00U}) {
    EXPECT_THAT(error_of(Error::Kind::view, [&] { Format::from_masks(red, 0xF0, 0xF); }),
                HasSubstr("is not one run of 1 to 16 bits"));
  }
  EXPECT_THAT(error_of(Error::Kind::view, [] { Format::from_masks(0xFF0, 0xFF, 0xF000); }),
              HasSubstr("overlaps another"));
}

TEST(Format, FieldsThatDisagreeAreRefused) {
  for (const char* order : {"", "rg", "rrb", "RGB", "yax", "a"}) {
    EXPECT_THAT(objection_to({.order = order}), HasSubstr("channel order"));
  }
  EXPECT_THAT(error_of(Error::Kind::view, [] { Order("rgbax"); }), HasSubstr("over four letters"));
  EXPECT_THAT(objection_to({.bits = 10}), HasSubstr("u8 samples cannot have 10 bits"));
  EXPECT_THAT(objection_to({.type = SampleType::u16, .bits = 17}), HasSubstr("from 9 to 16"));
  EXPECT_THAT(objection_to({.type = static_cast<SampleType>(12)}), HasSubstr("none of the named values"));
  EXPECT_THAT(objection_to({.type = SampleType::f32, .layout = Layout::packed}), HasSubstr("use from_masks"));
  EXPECT_THAT(objection_to({.layout = Layout::packed, .masks = {0xFFFF0000, 0xFF00, 0xFF}}),
              HasSubstr("u16"));
}

}  // namespace
}  // namespace pf::test
