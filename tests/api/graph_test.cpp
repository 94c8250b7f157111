// Further inputs and outputs: supplying them, overlapping them, and the tables that plans keep.
#include <cmath>

#include "pixfuse/compose.hpp"
#include "reference/reference.hpp"
#include "runtime/tables.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

TEST(FurtherInput, OneImageServesAWholeBatchOrEachHasItsOwn) {
  const Image batch = image_of({1, 1, Format::gray8, 3}, {10, 20, 30});
  const Image one = grey({100});
  const Image each = image_of(batch.shape(), {30, 20, 10});
  EXPECT_THAT(mix("b")(batch, {.inputs = {{"b", one}}}), PixelsAre(55, 60, 65));
  EXPECT_THAT(mix("b")(batch, {.inputs = {{"b", each}}}), PixelsAre(20, 20, 20));
  EXPECT_THAT(error_of(Error::Kind::view, [&] { mix("b")(one, {.inputs = {{"b", each}}}); }),
              HasSubstr("input 'b' has 3 images for a batch of 1"));
}

TEST(FurtherInput, AMissingOrMisnamedOneIsRefused) {
  const Image pixel = grey({1});
  const char* const text = "input mask; mix(mask)";
  EXPECT_EQ(refusal(text, pixel), "the pipeline needs an image for its input 'mask'");
  EXPECT_EQ(refusal(text, pixel, {.inputs = {{"maks", pixel}}}),
            "the pipeline has no input 'maks'; did you mean 'mask'?");
  EXPECT_EQ(refusal(text, pixel, {.inputs = {{"mask", pixel}, {"mask", pixel}}}),
            "input 'mask' is given twice");
  EXPECT_EQ(error_of(Error::Kind::view,
                     [&] { run(text, pixel, {.inputs = {{"mask", {.width = 1, .height = 1}}}}); }),
            "the view of input 'mask' is wrong: its data is null");
}

TEST(FurtherOutput, TakesItsViewsFormatAndIsComputedOnlyIfAskedFor) {
  const Pipeline pipeline = Pipeline::parse("out small = pyrdown; invert");
  const Image input = grey({0, 160});
  Image main(2, 1, Format::gray8);
  Image small(1, 1, Format::rgb48);
  pipeline.run(input, main, {.outputs = {{"small", small}}});
  EXPECT_THAT(main, PixelsAre(255, 95));
  EXPECT_THAT(small, PixelsAre(80 * 257, 80 * 257, 80 * 257));
  EXPECT_THAT(pipeline.explain(input, main, {.outputs = {{"small", small}}}), HasSubstr("-> small\n"));
  EXPECT_THAT(pipeline.explain(input, main), HasSubstr("1 kernel, 4 bytes moved"));
}

TEST(FurtherOutput, AWrongNameSizeOrPlaceIsRefusedBeforeAnyPixelIsWritten) {
  const Pipeline pipeline = Pipeline::parse("out small = pyrdown; invert");
  Image main = grey({7, 7});
  Image wide(2, 1, Format::gray8);
  const auto error = [&](Error::Kind kind, const char* name, const View& view) {
    return error_of(kind, [&] { pipeline.run(grey({1, 2}), main, {.outputs = {{name, view}}}); });
  };
  EXPECT_THAT(error(Error::Kind::pipeline, "smal", wide), HasSubstr("did you mean 'small'?"));
  EXPECT_THAT(error(Error::Kind::pipeline, "out", wide), HasSubstr("it is the main output"));
  EXPECT_THAT(error(Error::Kind::view, "small", wide),
              HasSubstr("'small' is 2x1 u8 y, but the pipeline makes 1x1"));
  EXPECT_THAT(error(Error::Kind::view, "small", main.view().crop(1, 0, 1, 1)),
              HasSubstr("overlaps the output view"));
  EXPECT_THAT(main, PixelsAre(7, 7));
}

TEST(FurtherOutput, AFineOneIsAccurateBesideACoarseOne) {
  const Image input = noise({500, 1, Format::grayf32});
  Numbers exact = fractions_of(input);
  for (double& v : exact) v = std::pow(v, 1 / 2.2);
  Image coarse(500, 1, Format::gray8);
  Image fine(500, 1, Format::grayf32);
  Pipeline::parse("out fine = gamma(2.2); fine | clamp").run(input, coarse, {.outputs = {{"fine", fine}}});
  EXPECT_TRUE(is_accurate(fine, exact));
  EXPECT_TRUE(is_accurate(coarse, exact));
}

TEST(GraphOverlap, AnyInputMayLieUnderAnyOutput) {
  for (const char* text :
       {"input b; out x = b | invert; mix(b, 0.25)",
        "input b; out x = b | separable([1, 2, 1] / 4); mix(b, 0.25)",
        "input b; out x = mix(b) | separable([1, 1] / 2); b | separable([1, 0, 0]) | mix(in)"}) {
    const Pipeline pipeline = Pipeline::parse(text);
    for (const int shift : {0, 1}) {
      for (const bool crossed : {false, true}) {
        Image a = noise({41, 9, Format::rgb24});
        Image b = run("invert | swizzle(gbr)", a);
        const auto box = [](Image& image, int x) { return image.view().crop(x, 0, 40, 9); };
        RunOptions options{.inputs = {{"b", box(b, 0)}}};
        const auto apart = pipeline.all_outputs(box(a, 0), options);
        const View main = box(crossed ? b : a, shift);
        options.outputs = {{"x", box(crossed ? a : b, shift)}};
        pipeline.run(box(a, 0), main, options);
        EXPECT_EQ(samples_of(options.outputs[0].value), samples_of(apart[0].value)) << text;
        EXPECT_EQ(samples_of(main), samples_of(apart[1].value)) << text;
      }
    }
  }
}

TEST(GraphOverlap, AnImageThatServesTheBatchMayBeOneOfItsOutputs) {
  Image batch = image_of({1, 1, Format::gray8, 3}, {10, 20, 30});
  const RunOptions options{.inputs = {{"b", batch.view().item(0)}}};
  const Pipeline pipeline = invert() | mix("b", 0.2);
  EXPECT_THAT(pipeline.explain(batch, batch, options), HasSubstr("first, a copy of b,"));
  EXPECT_THAT(pipeline.explain(batch, batch, options), HasSubstr("kernel 1: input, b -> output"));
  pipeline.run(batch, batch, options);
  EXPECT_THAT(batch, PixelsAre(198, 190, 182));
}

TEST(GraphOverlap, GatheredAndYuvInputsMayBeOverwritten) {
  for (const Format& format : {Format::rgb24, Format::nv12, Format::yuv420p10, Format::yuyv422}) {
    for (const char* text : {"", "invert", "median(3)"}) {
      Image image = run_into(format, "", noise({33, 17, Format::rgb24}));
      const Image apart = run_into(format, text, image);
      Pipeline::parse(text).run(image, image);
      EXPECT_EQ(bytes_of(image), bytes_of(apart)) << text << " on " << format.name();
    }
  }
}

class TableCache : public testing::Test {
 protected:
  /// A table of `words` words that all hold `value`.
  std::shared_ptr<void> get(double value, double words = 1) {
    return tables_.on(reference::backend(), plan_, 0, Numbers{words, 0, value});
  }

  int builds_ = 0;

 private:
  plan::Plan plan_{{{{2, 0},
                     [this](std::span<const double> arguments) {
                       ++builds_;
                       return std::vector(static_cast<std::size_t>(arguments[1]),
                                          static_cast<std::uint32_t>(arguments[0]));
                     },
                     nullptr}},
                   {},
                   {}};
  runtime::TableCache tables_;
};

TEST_F(TableCache, BuildsATableOnceForEachSetOfArguments) {
  for (const int value : {5, 6, 5, 6}) EXPECT_EQ(*static_cast<int*>(get(value).get()), value);
  EXPECT_EQ(builds_, 2);
}

TEST_F(TableCache, DropsWhatWasUsedLongestAgo) {
  const std::weak_ptr<void> idle = get(0);
  const std::weak_ptr<void> busy = get(1);
  for (std::size_t value = 2; value < 2 * runtime::TableCache::max_tables; ++value) {
    get(static_cast<double>(value));
    get(1);
  }
  EXPECT_TRUE(idle.expired());
  EXPECT_FALSE(busy.expired());
  get(0, static_cast<double>(runtime::TableCache::max_bytes) / 4);
  EXPECT_TRUE(busy.expired());
}

}  // namespace
}  // namespace pf::test
