// Lists of images, and params for each image.
#include "pixfuse/compose.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

TEST(List, EqualsItsImagesRunOneByOne) {
  const Image frame = noise({64, 48, Format::bgr24});
  const Image other = noise({32, 24, Format::rgb48});
  // Every size here comes out as 4x3, through temporaries of different sizes.
  const std::vector<ConstView> list{frame.view().crop(3, 5, 25, 17), other, frame.view().crop(30, 1, 32, 24),
                                    frame.view().crop(0, 0, 29, 20), other.view().crop(1, 1, 27, 23)};
  const Pipeline pipeline =
      pf::gamma(param("g", 1)) | pyrdown(param("t", {1, 1})) | pyrdown() | pyrdown() | to("f16", "planar");
  for (const Device device : {Device::reference(), Device::cpu()}) {
    const RunOptions options{.device = device,
                             .params = {{"t", {0.25, 0.5, 0.25}}},
                             .item_params = {{{"g", 2}}, {}, {{"t", {0.5, 0.5}}}, {{"g", 0.5}}, {{"g", 3}}}};
    const Image batch = pipeline(list, options);
    ASSERT_EQ(batch.shape().batch, 5);
    for (int i = 0; i < 5; ++i) {
      RunOptions alone{.device = device, .params = options.params};
      alone.params.insert(alone.params.end(), options.item_params[i].begin(), options.item_params[i].end());
      EXPECT_EQ(bytes_of(Image::copy_of(batch.view().item(i))), bytes_of(pipeline(list[i], alone))) << i;
    }
  }
}

TEST(List, BoxesOfAFrameAreResizedInOneLaunch) {
  const Image frame = noise({96, 64, Format::rgb24});
  std::vector<ConstView> boxes;
  for (int i = 0; i < 20; ++i) {
    boxes.push_back(frame.view().crop(i, 2 * i, 30 + i, 24));
  }
  const Pipeline shrink = Pipeline::parse("resize(16, 16, filter=linear)");
  Image batch = shrink(boxes);
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(samples_of(batch.view().item(i)), samples_of(shrink(boxes[i]))) << i;
  }
  EXPECT_THAT(shrink.explain(boxes, batch, {.device = Device::cuda()}), HasSubstr(" 1 launch for 20 images"));
}

TEST(List, EachImageGetsTheTablesOfItsOwnSize) {
  const std::vector list{noise({31, 9, Format::rgb24}), noise({12, 40, Format::rgb24}),
                         noise({31, 9, Format::gray8})};
  const Pipeline shrink = Pipeline::parse("resize(8, 7, like=pillow) | to(rgb)");
  const Image batch = shrink(list);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(samples_of(batch.view().item(i)), samples_of(shrink(list[i]))) << i;
}

TEST(List, TakesOneLaunchForEachPlan) {
  const Image frame = noise({300, 4, Format::gray8});
  std::vector<ConstView> list;
  for (int x = 0; x < 200; ++x) list.push_back(frame.view().crop(x, 0, 5, 4));
  const View batch{.width = 5, .height = 4, .format = Format::gray8, .batch = 200};
  EXPECT_THAT(invert().explain(list, batch), HasSubstr("8,000 bytes moved, 1 launch for 200 images"));
  list[7].format = Format::gray16;
  EXPECT_THAT(invert().explain(list, batch), HasSubstr("2 launches for 200 images"));
  EXPECT_NO_THROW(invert().prepare(list, batch));
}

TEST(List, HasFurtherInputsAndOutputsLikeABatch) {
  const std::vector list{grey({10}), grey({20})};
  const Image each = image_of({1, 1, Format::gray8, 2}, {30, 60});
  const Image one = grey({100});
  Image main(each.shape());
  Image half(each.shape());
  Pipeline::parse("input each; input one; out half = mix(each); half | mix(one)")
      .run(list, main, {.inputs = {{"one", one}, {"each", each}}, .outputs = {{"half", half}}});
  EXPECT_THAT(half, PixelsAre(20, 40));
  EXPECT_THAT(main, PixelsAre(60, 70));
}

TEST(List, MayBeWrittenOverItsOwnImages) {
  Image batch = image_of({1, 1, Format::gray8, 3}, {1, 2, 3});
  const View view = batch;
  invert().run(std::vector{view.item(2), view.item(0), view.item(1)}, batch);
  EXPECT_THAT(batch, PixelsAre(252, 254, 253));
}

TEST(List, AnErrorNamesTheImageAndNothingIsWritten) {
  Image batch = image_of({1, 1, Format::gray8, 2}, {7, 7});
  const auto error = [&](Error::Kind kind, const ViewList& list, const RunOptions& options = {}) {
    return error_of(kind, [&] { pf::gamma(param("g", 1)).run(list, batch, options); });
  };
  const Image pixel = grey({1});
  const std::vector pair{pixel, pixel};
  EXPECT_THAT(error(Error::Kind::view, std::vector<View>{}), HasSubstr("the list has no images"));
  EXPECT_THAT(error(Error::Kind::view, std::vector{pixel, grey({1, 2})}),
              HasSubstr("image 1 comes out as 2x1"));
  EXPECT_THAT(error(Error::Kind::view, std::vector{pixel, batch}),
              HasSubstr("image 1 of the list is wrong: it is a batch"));
  EXPECT_THAT(error(Error::Kind::view, std::vector{pixel, pixel, pixel}), HasSubstr("makes 3 of 1x1"));
  EXPECT_THAT(error(Error::Kind::pipeline, pair, {.item_params = {{}, {{"g", 0}}}}),
              testing::StartsWith("image 1: "));
  EXPECT_THAT(error(Error::Kind::pipeline, pair, {.item_params = {{}, {}, {}}}),
              HasSubstr("a size of 3 for a batch of 2"));
  EXPECT_THAT(batch, PixelsAre(7, 7));
}

TEST(ItemParams, GoOnTopOfParamsInAStridedBatchAndInPlaceAtNoCost) {
  Image batch = image_of({1, 1, Format::grayf32, 3}, {1, 2, 3});
  const Pipeline pipeline = invert(param("top", 1));
  const RunOptions options{.params = {{"top", 10}}, .item_params = {{{"top", 5}}, {}, {{"top", 20}}}};
  EXPECT_THAT(pipeline.explain(batch, batch, options), HasSubstr("1 launch for 3 images"));
  pipeline.run(batch, batch, options);
  EXPECT_THAT(batch, PixelsAre(4, 8, 17));
}

TEST(Temporaries, CanBeReleasedBetweenRuns) {
  const Pipeline twice = pyrdown() | pyrdown();
  EXPECT_THAT(twice(floats({0, 0, 0, 0, 160})), PixelsAre(12.5, 27.5));
  release_temporaries(Device::cpu());
  EXPECT_THAT(twice(floats({0, 0, 0, 0, 160})), PixelsAre(12.5, 27.5));
}

TEST(Params, AListOfTheWrongLengthPointsToItemParams) {
  const RunOptions options{.params = {{"v", {1, 2}}}};
  for (const char* text : {"param v = 1; gamma(v)", "param v = 1; rotate(90 * v)"})
    EXPECT_THAT(refusal(text, rgb({1, 2, 3}), options), HasSubstr("item_params gives each its own"));
  EXPECT_THAT(refusal("gamma([1, 2])", rgb({1, 2, 3})), testing::Not(HasSubstr("item_params")));
}

}  // namespace
}  // namespace pf::test
