// Named images in pipeline text: declaring them, printing them and joining pipelines that have them.
#include <fmt/format.h>

#include "pixfuse/compose.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<std::string> output_names(const Pipeline& pipeline) {
  std::vector<std::string> names;
  for (const auto& output : pipeline.output_shapes({8, 8, Format::gray8})) names.push_back(output.name);
  return names;
}

TEST(NamedImage, StartsAChainOrIsAnArgument) {
  EXPECT_THAT(run("a = invert; b = a | invert(10); b | mix(a, 0.25)", floats({3})), PixelsAre(8.5));
  EXPECT_THAT(run("a = IN; invert | mix(In, 1) | mix(other=a)", floats({3})), PixelsAre(3));
}

TEST(NamedImage, TheLastChainIsTheMainOutput) {
  EXPECT_THAT(run("a = invert(5); b = invert(7)", floats({3})), PixelsAre(4));
  EXPECT_THAT(output_names(Pipeline::parse("out a = invert; invert")), ElementsAre("a", "out"));
  EXPECT_THAT(output_names(Pipeline::parse("out a = invert; out b = a;")), ElementsAre("a", "b"));
  EXPECT_THAT(output_names(Pipeline::parse("out a = invert; out b = a; a")), ElementsAre("b", "a"));
}

TEST(NamedImage, ShadowsAnOpOnlyWhereAnImageCouldStand) {
  EXPECT_THAT(run("invert = invert(5); invert", floats({3})), PixelsAre(2));
  EXPECT_THAT(run("invert = invert(5); invert | invert", floats({3})), PixelsAre(-1));
  EXPECT_THAT(run("invert = invert(5); invert(9)", floats({3})), PixelsAre(6));
}

TEST(NamedImage, APipelineTakesAMainInputOnlyIfAChainReadsIt) {
  EXPECT_TRUE(Pipeline::parse("testcard(2, 2) | mix(in)").takes_input());
  const Pipeline other = Pipeline::parse("input a; a | invert");
  EXPECT_FALSE(other.takes_input());
  const Image a = floats({3});
  EXPECT_THAT(other({}, {.inputs = {{"a", a}}}), PixelsAre(-2));
  EXPECT_THAT(refusal("input a; a", a, {.inputs = {{"a", a}}}), HasSubstr("takes no main input"));
}

TEST(NamedImage, EachMistakeIsNamedAtItsPlace) {
  // The caret belongs under what follows the @.
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"input mask; mix(@maks)", "unknown image 'maks'; did you mean 'mask'?"},
      {"over(@wallpaper)", "unknown image 'wallpaper'; declare it first, as in: input wallpaper;"},
      {"soft = invert; @sofft | gray", "unknown image or op 'sofft'; did you mean 'soft'?"},
      {"soft = invert; in | @soft", "'soft' is an image, so it can start a chain"},
      {"a = mix(@a);", "unknown image 'a'"},
      {"input a; @a = invert;", "'a' is declared twice"},
      {"param a = 1; out @a = invert;", "'a' is declared twice"},
      {"input @in;", "'in' is reserved"},
      {"@out = invert;", "'out' is reserved"},
      {"input a @a", "expected ';' after the input's name, not 'a'"},
      {"out a@;", "expected '=' and a chain, not ';'"},
      {"a = @;", "expected an op, not ';'"},
      {"gray; @out a = invert;", "the chain has ended"},
      {"param g = 1; mix(@g)", "other takes an image, not a number"},
      {"param g = @in;", "a param's value is a constant"},
      {"pyramid(@32)", "levels is at most 31"},
  };
  for (auto [text, message] : mistakes) {
    const std::size_t place = text.find('@');
    text.erase(place, 1);
    EXPECT_THAT(error_of(Error::Kind::pipeline, [&source = text] { Pipeline::parse(source); }),
                StartsWith(fmt::format("pipeline:1:{}: {}", place + 1, message)));
  }
}

TEST(JoinGraphs, TheSecondsInIsTheFirstsResultEverywhere) {
  const Pipeline halfway = Pipeline::parse("a = invert(10); a | mix(in, 0.25)");
  EXPECT_THAT((invert(5) | halfway)(floats({3})), PixelsAre(6.5));  // Between 8 and 2.
  EXPECT_THAT((halfway | invert(5))(floats({3})), PixelsAre(-1));
}

TEST(JoinGraphs, LocalNamesNeverCollide) {
  const Pipeline twice = Pipeline::parse("a = invert(10); in | mix(a, 0.25)");  // 2.5 + x / 2
  EXPECT_THAT((twice | twice | twice)(floats({1})), PixelsAre(4.5));
  const Image a = floats({7});
  EXPECT_THAT((twice | mix("a"))(floats({1}), {.inputs = {{"a", a}}}), PixelsAre(5));
  EXPECT_THAT((invert(param("a", 2)) | twice)(floats({1})), PixelsAre(3));
}

TEST(JoinGraphs, InputsOfOneNameBecomeOneButOutputsCannot) {
  EXPECT_THAT((mix("a") | over("b") | mix("a")).input_names(), ElementsAre("a", "b"));
  const Pipeline keeps = Pipeline::parse("out a = invert; in");
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { keeps | keeps; }),
              HasSubstr("both pipelines declare 'a'"));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { keeps | mix("a"); }),
              HasSubstr("both pipelines declare 'a'"));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { invert() | Pipeline::parse("input a; a"); }),
              HasSubstr("never reads `in`"));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { mix("a) | gray #"); }), HasSubstr("cannot name an image"));
}

TEST(JoinGraphs, TextParsesBackToTheSamePipeline) {
  const Image input = noise({9, 7, Format::rgbf32});
  const Pipeline shadowing = Pipeline::parse("invert = gamma(2); wrap = invert | mix(IN, 0.3); wrap");
  for (const Pipeline& pipeline :
       {shadowing, shadowing | Pipeline(shadowing), invert() | shadowing | pyrdown({}, {.border = "wrap"}),
        shadowing | Pipeline::parse("out a = invert; pyrdown(wrap)"), gray() | mix("in") | pyramid(2),
        Pipeline::parse("card = testcard(9, 7); out x = card | mix(in); out y = x | gray;")}) {
    SCOPED_TRACE(pipeline.text());
    const Pipeline again = Pipeline::parse(pipeline.text());
    EXPECT_EQ(again.text(), pipeline.text());
    const auto expected = pipeline.all_outputs(input, {.device = Device::reference()});
    const auto made = again.all_outputs(input, {.device = Device::reference()});
    ASSERT_EQ(made.size(), expected.size());
    for (std::size_t i = 0; i < made.size(); ++i) {
      EXPECT_EQ(made[i].name, expected[i].name);
      EXPECT_EQ(bytes_of(made[i].value), bytes_of(expected[i].value));
    }
  }
}

}  // namespace
}  // namespace pf::test
