// The names of YUV formats, and where the planes of their views lie.
#include <gmock/gmock.h>

#include <array>
#include <cstddef>
#include <numeric>
#include <tuple>

#include "base/views.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

std::array<std::uint8_t, 4096> memory;  // NOLINT(*-non-const-global-variables)

View frame(int width, int height, const Format& format, int batch = 1) {
  return {.data = memory.data(), .width = width, .height = height, .format = format, .batch = batch};
}

/// The plane's offset in `memory`, its pitch, batch stride, row bytes and rows.
auto layout(const ConstView& view, int index) {
  const auto [data, pitch, batch_stride, row_bytes, rows] = plane_of(view.resolved(), index);
  return std::tuple(reinterpret_cast<std::uint8_t*>(data) - memory.data(), pitch, batch_stride, row_bytes,
                    rows);
}

std::string objection_to(const View& view) {
  return error_of(Error::Kind::view, [&] { std::ignore = view.resolved(); });
}

TEST(YuvFormat, ConstantsHaveTheNamesThatFfmpegGivesThem) {
  for (const auto& [format, name] : {std::pair{Format::nv12, "nv12"},
                                     {Format::nv21, "nv21"},
                                     {Format::p010, "p010"},
                                     {Format::yuv420p, "yuv420p"},
                                     {Format::yuv422p, "yuv422p"},
                                     {Format::yuv444p, "yuv444p"},
                                     {Format::yuv420p10, "yuv420p10"},
                                     {Format::yuv422p10, "yuv422p10"},
                                     {Format::yuv444p10, "yuv444p10"},
                                     {Format::yuyv422, "yuyv422"},
                                     {Format::uyvy422, "uyvy422"}}) {
    EXPECT_EQ(format.name(), name);
    EXPECT_EQ(Format::parse(name), format);
  }
  EXPECT_EQ(Format::parse("P010LE"), Format::p010);
}

TEST(YuvFormat, TagsAreWordsAfterTheName) {
  Format format = Format::nv12;
  format.matrix = YuvMatrix::bt709;
  format.range = YuvRange::full;
  format.siting = ChromaSiting::top_left;
  format.chroma = ChromaFilter::nearest;
  EXPECT_EQ(Format::parse("nv12 nearest top-left full bt709"), format);
  EXPECT_EQ(format.name(), "nv12 bt709 full topleft nearest");
  format.order = "yvu";
  format.layout = Layout::planar;
  EXPECT_EQ(Format::parse(format.name()), format);
}

TEST(YuvFormat, NonsenseIsRefused) {
  const auto objection = [](const char* name) {
    return error_of(Error::Kind::view, [&] { Format::parse(name); });
  };
  EXPECT_THAT(objection("nv12 bt790"), HasSubstr("did you mean 'bt709'"));
  EXPECT_THAT(objection("rgb24 bt709"), HasSubstr("is not YUV"));
  EXPECT_THAT(objection("nv12 f32"), HasSubstr("u8 or u16"));
  EXPECT_THAT(objection("yuyv422 4:2:0"), HasSubstr("in 4:2:2"));
}

TEST(YuvFormat, AnUntaggedMatrixFollowsTheSize) {
  EXPECT_EQ(settle_tags({1279, 576, Format::nv12}), Format::parse("nv12 bt601 limited left"));
  EXPECT_EQ(settle_tags({1280, 2, Format::nv12}).matrix, YuvMatrix::bt709);
  EXPECT_EQ(settle_tags({2, 577, Format::nv12}).matrix, YuvMatrix::bt709);
  EXPECT_EQ(settle_tags({1920, 1080, Format::parse("nv12 bt601")}).matrix, YuvMatrix::bt601);
  EXPECT_EQ(settle_tags({1920, 1080, Format::rgb24}), Format::rgb24);
}

TEST(YuvView, DensePlanesFollowEachOtherAndOddSizesRoundUp) {
  EXPECT_THAT(layout(frame(5, 3, Format::nv12), 1), FieldsAre(15, 6, 27, 6, 2));
  EXPECT_THAT(layout(frame(5, 3, Format::yuv420p), 2), FieldsAre(21, 3, 27, 3, 2));
  EXPECT_THAT(layout(frame(5, 3, Format::yuv422p10), 2), FieldsAre(48, 6, 66, 6, 3));
  EXPECT_THAT(layout(frame(5, 3, Format::yuyv422), 0), FieldsAre(0, 12, 36, 12, 3));
  EXPECT_EQ(dense_bytes({1920, 1080, Format::nv12}), 3'110'400);
  EXPECT_EQ(Image({5, 3, Format::p010, 2}).bytes(), 108);
}

TEST(YuvView, ChromaIsPaddedAsLumaIs) {
  View view = frame(10, 6, Format::yuv420p);
  view.pitch = 16;
  view.plane_stride = 16 * 8;
  EXPECT_THAT(layout(view, 1), FieldsAre(128, 8, 192, 5, 3));
  EXPECT_THAT(layout(view, 2), FieldsAre(160, 8, 192, 5, 3));
  view.format = Format::nv12;
  EXPECT_THAT(layout(view, 1), FieldsAre(128, 16, 192, 10, 3));
}

TEST(YuvView, PlanesWithAddressesOfTheirOwnAreDenseBatchesUnlessTold) {
  View view = frame(4, 4, Format::nv12, 3);
  view.plane1 = {&memory[1000], 10};
  EXPECT_THAT(layout(view.item(2), 0), FieldsAre(32, 4, 16, 4, 4));
  EXPECT_THAT(layout(view.item(2), 1), FieldsAre(1040, 10, 20, 4, 2));
  view.batch_stride = 100;
  EXPECT_THAT(layout(view.item(2), 1), FieldsAre(1200, 10, 100, 4, 2));
}

TEST(YuvView, ABoxKeepsTheMatrixThatItsFrameImplies) {
  const auto of_box = [](int width, int height, const char* format) {
    return View{nullptr, width, height, {}, Format::parse(format)}.crop(0, 0, 64, 64).format.matrix;
  };
  EXPECT_EQ(of_box(1920, 1080, "nv12"), YuvMatrix::bt709);
  EXPECT_EQ(of_box(1920, 1080, "nv12 bt2020"), YuvMatrix::bt2020);
  EXPECT_EQ(of_box(720, 576, "nv12"), YuvMatrix::unspecified);
  EXPECT_EQ(of_box(1920, 1080, "rgb24"), YuvMatrix::unspecified);
}

TEST(YuvView, ACropMovesEveryPlane) {
  const View box = frame(8, 6, Format::yuv420p).crop(2, 4, 3, 1);
  EXPECT_THAT(layout(box, 0), FieldsAre(34, 8, 72, 3, 1));
  EXPECT_THAT(layout(box, 1), FieldsAre(48 + 9, 4, 72, 2, 1));
  EXPECT_THAT(layout(box, 2), FieldsAre(60 + 9, 4, 72, 2, 1));
  EXPECT_THAT(layout(frame(8, 6, Format::p010).crop(2, 2, 2, 2), 1), FieldsAre(96 + 20, 16, 144, 4, 1));
  EXPECT_THAT(layout(frame(8, 6, Format::uyvy422).crop(2, 1, 2, 2), 0), FieldsAre(20, 16, 96, 4, 2));
}

TEST(YuvView, ACropCannotSplitAChromaSample) {
  for (const auto& at : {std::pair{1, 0}, {0, 1}}) {
    EXPECT_THAT(error_of(Error::Kind::view,
                         [&] { std::ignore = frame(8, 6, Format::nv12).crop(at.first, at.second, 2, 2); }),
                HasSubstr("the crop op"));
  }
  EXPECT_THAT(layout(frame(8, 6, Format::yuv444p).crop(1, 1, 2, 2), 2), FieldsAre(96 + 9, 8, 144, 2, 2));
}

TEST(YuvView, MalformedPlanesAreRefused) {
  View view = frame(8, 6, Format::yuv420p);
  view.plane1.pitch = 3;
  EXPECT_THAT(objection_to(view), HasSubstr("4 bytes in a chroma row"));
  view.plane1 = {&memory[100]};
  EXPECT_THAT(objection_to(view), HasSubstr("both or neither"));
  view.format = Format::rgb24;
  EXPECT_THAT(objection_to(view), HasSubstr("no such chroma plane"));
  view = frame(8, 6, Format::nv12);
  view.pitch = -8;
  EXPECT_THAT(objection_to(view), HasSubstr("give each its address"));
}

TEST(YuvView, OverlapLooksAtEveryPlane) {
  const View batch = frame(8, 6, Format::yuv420p, 3).resolved();
  EXPECT_FALSE(overlaps_itself(batch));
  EXPECT_FALSE(may_overlap(batch.item(0), batch.item(1)));
  EXPECT_FALSE(may_overlap(batch.item(0).crop(0, 0, 4, 6), batch.item(0).crop(4, 0, 4, 6)));
  EXPECT_TRUE(may_overlap(batch.crop(0, 0, 5, 6), batch.crop(4, 0, 4, 6)));
  EXPECT_TRUE(same_pixels(batch, batch.crop(0, 0, 8, 6)));

  View other = batch.item(1);
  other.plane1.data = &memory[1000];
  other.plane2.data = &memory[60];
  EXPECT_TRUE(may_overlap(batch.item(0), other));
  EXPECT_FALSE(same_pixels(batch.item(1), other));
  other.plane2.data = &memory[1011];
  EXPECT_TRUE(overlaps_itself(other));
}

TEST(YuvView, ACopyGathersThePlanes) {
  std::iota(memory.begin(), memory.begin() + 100, 0);
  View view = frame(3, 3, Format::nv12);
  view.pitch = 10;
  view.plane1 = {&memory[70], -20};
  EXPECT_THAT(bytes_of(Image::copy_of(view)),
              ElementsAre(0, 1, 2, 10, 11, 12, 20, 21, 22, 70, 71, 72, 73, 50, 51, 52, 53));
}

}  // namespace
}  // namespace pf::test
