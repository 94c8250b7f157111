// Pipeline text: what it accepts, and how it points at what it does not.
#include <fmt/format.h>

#include <cmath>
#include <locale>
#include <numbers>

#include "support/pixels.hpp"
#include "text/script.hpp"

namespace pf::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

std::string parse_error(std::string_view text, std::string_view origin = {}) {
  return error_of(Error::Kind::pipeline, [&] { Pipeline::parse(text, origin); });
}

Argument::Value value_of(std::string_view text) { return text::parse_value(text, "").value(); }

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Parser, TakesEverySpellingOfOnePipeline) {
  for (const char* text :
       {"clamp(0.2, 0.6) | gray(bt709)", "in | clamp(.2, 6e-1) | gray('bt709');",
        "CLAMP(Max=0.6, MIN=0.2) | Grey(BT709)", "clamp(0.2, max=[0.6,],)|gray(weights=\"bt709\")|to()",
        "# grade\nclamp(0.2, # low\n\t0.6)\n| gray(bt709) # done",
        "\uFEFFclamp(0.2,\u00A00.6) # x\r\n| gray(bt709)\r\n",
        "# grade\rclamp(0.2, 0.6) # x\r| gray(bt709)\r",
        "\u200Bclamp(0.2,\u202F0.6)\u3000|\u2009gray(bt709)\u200E",
        "TITLE \"Grade | 2\"\r\nclamp(0.2, 0.6) | gray(bt709)",
        "title: grade\n\nclamp(0.2, 0.6) | gray(bt709)",
        "\n# c\nWarm look (No. 2)\n# c\nclamp(0.2, 0.6) | gray(bt709)",
        "title = clamp(0.2, 0.6);\ntitle | gray(bt709)",
        "PARAM low = 1 / 5; IN | clamp(low, 3 * low) | gray(bt709)"}) {
    EXPECT_THAT(run(text, rgb({0, 255, 100})), PixelsAre(127)) << text;  // Of 51, 153 and 100.
  }
}

TEST(Parser, TakesNoMistypedStageForATitle) {
  for (const char* text :
       {"sharpen edges\ngray", "Sharpen 3\ngray", "Gray look\ninvert", "Gaussain blur\n| gray",
        "Parm g = 2;\ngray", "Warm look", "Warm look\nSecond line\ngray"}) {
    EXPECT_THAT(parse_error(text), StartsWith("pipeline:")) << text;
  }
}

TEST(Parser, IgnoresTheLocale) {
  struct Comma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Comma));
  EXPECT_THAT((brightness(0.5) | Pipeline::parse("map(p + 0.25)"))(floats({1})), PixelsAre(0.75));
  std::locale::global(before);
}

TEST(DecimalComma, IsNamedWhereItCausesAnError) {
  for (const char* text :
       {"gamma(g=2,2)", "param g = 2,2; gamma(g)", "rotate(22,5)", "clamp(0,2, 0,8)", "gamma((2,2))",
        "matrix(1,5, 0,1, -0,2,  0, 1, 0,  0, 0, 1,1)", "map(p * 0,5)", "map(pow(p, 2,2))",
        "map { return vec3(0,5, 0,2, 1); }", "map { float a = 0,5; return a; }", "map { return p * 0,5; }"}) {
    EXPECT_THAT(parse_error(text), HasSubstr("decimals take a point, not a comma")) << text;
  }
  EXPECT_THAT(parse_error("resize(640,480, flter=cubic)"), testing::Not(HasSubstr("comma")));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { value_of("2,2"); }), HasSubstr("decimals take a point"));
}

TEST(DecimalComma, IsRefusedWhereBothReadingsMakeSense) {
  for (const char* text :
       {"gaussian(1,5)", "contrast(0,8)", "separable([0,25, 0,5, 0,25])",
        "param mean = [0,485, 0,456, 0,406];", "matrix(0,5, 0, 0,  0, 0,5, 0,  0, 0, 0,5)"}) {
    EXPECT_THAT(parse_error(text), HasSubstr("if these are two numbers, put a space after the comma"))
        << text;
  }
}

TEST(DecimalComma, IsNotSeenInCommasBetweenArguments) {
  for (const char* text :
       {"clamp(0,1)", "resize(64,48)", "center_crop(2,2)", "crop(0,0, 2,2)", "gaussian(1, 5)",
        "gaussian([1,2])", "separable([1,2,1])", "matrix(1,0,0, 0,1,0, 0,0,1)",
        "gamma(2) # not 1,5, 2\n| gray", "map { return vec4(vec2(0,5), 0, 1); }"}) {
    EXPECT_NO_THROW(Pipeline::parse(text)) << text;
  }
}

TEST(Parser, AnEmptyPipelineCopies) {
  for (const char* text : {"", " \n", "# nothing", "in", "in;", "param unused = 1;"}) {
    EXPECT_THAT(run(text, grey({5})), PixelsAre(5)) << text;
  }
}

TEST(Parser, ComputesWithNumbersAndLists) {
  using Value = Argument::Value;
  EXPECT_EQ(value_of("1 + 2 * 3 - 8 / 4 / 2"), Value(6.0));
  EXPECT_EQ(value_of("-(1 - 4) * +2 - -1"), Value(7.0));
  EXPECT_EQ(value_of("[1, [2, 3]] * 2 + [1, 0, 1]"), Value(Numbers{3, 4, 7}));
  EXPECT_EQ(value_of("[1, 3] / sum([1, 3])"), Value(Numbers{0.25, 0.75}));
  EXPECT_EQ(value_of("[floor(-1.5), ceil(1.2), abs(-3), sqrt(9), pow(2, 5), min(1, 2), MAX(1, 2)]"),
            Value(Numbers{-2, 2, 3, 3, 32, 1, 2}));
  EXPECT_EQ(value_of("round([0.5, 1.5, -2.6, inf])"), Value(Numbers{0, 2, -3, INFINITY}));
  EXPECT_EQ(value_of("[pi, cos(pi), sin(0), exp(0)]"), Value(Numbers{std::numbers::pi, -1, 0, 1}));
  EXPECT_EQ(value_of("True"), Value(true));
}

TEST(Parser, PositionsGoOnAfterAWord) {
  EXPECT_THAT(run("separable([0, 0, 1], constant, 0.2)", grey({9})), PixelsAre(51));
  EXPECT_THAT(run("to(rgb, f32, false)", grey({9})), PixelsAre(9, 9, 9));
}

TEST(Parser, AParamMayHaveTheNameOfAnOpAFunctionOrAWord) {
  EXPECT_THAT(run("param gamma = 0.5; gamma(gamma)", floats({3})), PixelsNear({9}, 1e-5));
  EXPECT_THAT(run("param sum = [1, 2]; invert(sum(sum))", floats({1})), PixelsAre(2));
  EXPECT_THAT(run("param wrap = 2; separable(wrap)", floats({1})), PixelsAre(4));
  EXPECT_THAT(run("param g = 1; gamma(g) | swizzle(g)", rgb({1, 2, 3})), PixelsAre(2));
  EXPECT_THAT(run("param y = 1; to(y)", grey({7})), PixelsAre(7));
}

TEST(ParseError, ShowsTheOriginTheLineAndACaret) {
  EXPECT_EQ(parse_error("gray\r\n\t| gama(2.2) # typo\r\n| invert", "look.pf"),
            "look.pf:2:4: unknown op 'gama'; did you mean 'gamma'?\n"
            "   | gama(2.2) # typo\n"
            "     ^");
}

TEST(ParseError, CountsLinesHoweverTheyEnd) {
  EXPECT_EQ(parse_error("gray\r| gray\r\n| gray\n| gray\r?"), "pipeline:5:1: unexpected '?'\n  ?\n  ^");
}

TEST(ParseError, CountsCharactersAndNotBytes) {
  EXPECT_EQ(parse_error("\uFEFFgray\u00A0|\u00A0?"),
            "pipeline:1:8: unexpected '?'\n  gray\u00A0|\u00A0?\n         ^");
}

TEST(ParseError, ShowsOnlyTheNearPartOfALongLine) {
  const std::string error = parse_error(repeated("invert | ", 100) + "?" + repeated(" | invert", 100));
  EXPECT_THAT(error, StartsWith("pipeline:1:901: unexpected '?'\n  ...vert | "));
  EXPECT_THAT(error, EndsWith("...\n" + std::string(75, ' ') + "^"));
}

TEST(ParseError, NamesEachMistakeAtItsPlace) {
  // The caret belongs under what follows the @.
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"gray |@", "expected an op, but the text ends"},
      {"gray | @| invert", "expected an op, not '|'"},
      {"gray @invert", "expected '|' before the next stage, not 'invert'"},
      {"gray; @param g = 1;", "the chain has ended; params are declared before it"},
      {"gray | @testcard(4, 4)", "testcard makes an image of its own, so it has to come first"},
      {"@gamma", "gamma needs its argument g"},
      {"gamma(2@", "expected ',' or ')', but the text ends"},
      {"gamma((2 @3))", "expected ')', not '3'"},
      {"gamma(2 *@)", "expected a value, not ')'"},
      {"gamma(2,@2)", "too many arguments: gamma takes 1; decimals take a point, not a comma"},
      {"gamma(2, @g=2)", "g is given twice"},
      {"clamp(max=1, @0)", "an argument without a name cannot follow a named one"},
      {"pyrdown(@boarder=wrap)", "pyrdown has no argument 'boarder'; did you mean 'border'?"},
      {"pyrdown(border=@warp)", "unknown border 'warp'; did you mean 'wrap'?"},
      {"gray(@709)", "weights takes bt601, bt709, bt2020 or pillow, not a number"},
      {"gamma(@true)", "g takes a list, not true or false"},
      {"to(u8, scale=@0)", "scale takes true or false, not a number"},
      {"gamma(@[])", "g is an empty list"},
      {"gamma(@1 - 1)", "g must be above 0, not 0"},
      {"gamma(@0 / 0)", "g must be a number, not nan"},
      {"gamma(@1e39)", "g must be finite in f32"},
      {"normalize(0, @[1, 0, 1])", "std must be nonzero, not 0"},
      {"testcard(@1.5, 2)", "w must be a whole number from 1 to 2,146,000,000, not 1.5"},
      {"swizzle(@rgbaa)", "swizzle takes 1 to 4 letters, not 5"},
      {"swizzle(@xyz)", "swizzle takes the letters r, g, b, a, y, 0 and 1"},
      {"to(@planer)", "'planer' is no type, layout or channel order; did you mean 'planar'?"},
      {"@separable(step=2)", "separable needs taps, x or y"},
      {"separable(@1, x=1, y=1)", "x and y leave no axis for taps"},
      {"pyrdown(fill=@0.5)", "fill goes with border=constant"},
      {"param amount = 1; gamma(@amont)", "unknown name 'amont'; did you mean 'amount'?"},
      {"gamma(@strength)", "unknown name 'strength'; give a number, or declare it with param"},
      {"gamma(@sqr(2))", "unknown function 'sqr'; did you mean 'sqrt'?"},
      {"gamma(@pow(2))", "pow takes 2 arguments, not 1"},
      {"gamma([1, 2] @+ [1, 2, 3])", "these lists have 2 and 3 numbers"},
      {"gamma(1 + @'a')", "expected a number or a list, not a word"},
      {"param @= 1;", "expected the param's name, not '='"},
      {"param g@;", "expected '=' and the param's value, not ';'"},
      {"param g = 1 @gray", "expected ';' after the param's value, not 'gray'"},
      {"param @pi = 3;", "'pi' is reserved"},
      {"param g = 1; param @g = 1;", "'g' is declared twice"},
      {"param g = 1; param h = 2 * @g;", "a param's value is a constant, so it cannot follow 'g'"},
      {"param g = @'a';", "a param is a number, a list, true or false"},
      {"testcard(@640x480)", "malformed number"},
      {"gamma(@1e999)", "1e999 is beyond the range of a double"},
      {"gray(@'bt709)", "this string has no closing quote"},
      {"invert(@\u22121)", "\u2212 is a typographic character; type -"},
      {"gray @\x01", "unexpected byte 0x01"},
      {"@\xFF\xFEg", "the text is UTF-16 or binary; save it as UTF-8"},
      {"gray @\xA0| invert", "unexpected byte 0xa0, which is not UTF-8"},
      {"gray | @\u0430bs", "unexpected '\u0430' (U+0430)"},
      {"gamma@\uFF082)", "\uFF08 is a typographic character; type ("},
      {"lut(@\u201Ea.cube\u201C)", "\u201E is a typographic character; type \""},
      {"lut(@\"a.cube\u201D)", "this string has no closing quote; \u201D is a typographic character"},
  };
  for (auto [text, message] : mistakes) {
    SCOPED_TRACE(text);
    const std::size_t place = text.find('@');
    const std::string error = parse_error(text.erase(place, 1));
    EXPECT_THAT(error, StartsWith(fmt::format("pipeline:1:{}: {}", place + 1, message)));
    EXPECT_THAT(error, EndsWith("\n  " + std::string(place, ' ') + "^"));
  }
}

TEST(ParseError, AStageThatDoesNotSuitItsImageIsPointedAtInItsOwnSource) {
  const Pipeline joined = gray() | Pipeline::parse("invert\n| swizzle(a)", "mask.pf");
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { joined(rgba({1, 2, 3, 4})); }),
              StartsWith("mask.pf:2:11: the image has no alpha"));
}

TEST(ParseError, EveryCutOfAPipelineParsesOrIsRefused) {
  const std::string text =
      "param t = [1, 2.5e0] / 3; # c\nin | separable(x=-t * sum(t), border='wrap') | to(f16);";
  int refused = 0;
  for (std::size_t length = 0; length <= text.size(); ++length) {
    try {
      Pipeline::parse(text.substr(0, length));
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), EndsWith("^"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 60);
}

TEST(Limits, NestingIsBoundedInEveryShape) {
  std::string ladder = "1";  // Short runs of operators, each low in the next.
  for (int i = 0; i < 60; ++i) ladder = fmt::format("1 + ({}){}", ladder, repeated(" + 1", 100));
  for (const std::string& deep : {repeated("(", 100'000), repeated("[", 100'000), repeated("-", 100'000),
                                  repeated("abs(", 100'000), repeated("1 + ", 100'000), ladder}) {
    EXPECT_THAT(parse_error("gamma(" + deep + ")"), HasSubstr("nests at most 256"));
  }
  EXPECT_EQ(value_of(repeated("(", 200) + "1" + repeated(" + 1)", 200)), Argument::Value(201.0));
}

TEST(Limits, TextAndListsAreBounded) {
  EXPECT_THAT(parse_error(std::string((4 << 20) + 1, ' ')), HasSubstr("limited to 4,194,304 bytes"));
  EXPECT_THAT(
      parse_error(fmt::format("param a = [{}]; gamma([{}])", repeated("1,", 1024), repeated("a,", 1025))),
      HasSubstr("at most 262,144 numbers"));
  EXPECT_THAT(refusal("param t = 1; separable(t)", grey({1}), {.params = {{"t", Numbers(262'145)}}}),
              HasSubstr("at most 262,144 numbers"));
}

TEST(Limits, HoldForPipelinesThatAreJoined) {
  const auto doubled = [](Pipeline pipeline, int times) {
    while (times-- > 0) pipeline = Pipeline(pipeline) | pipeline;
    return pipeline;
  };
  const Pipeline named = Pipeline::parse("a = in | invert; a");
  EXPECT_THAT((doubled(named, 12))(grey({5})), PixelsAre(5));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { doubled(invert(), 60); }),
              HasSubstr("at most 4,096 stages"));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { doubled(named, 60); }),
              HasSubstr("at most 4,096 params and named images"));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { doubled(box(65'535), 10)(grey({5})); }),
              HasSubstr("at most 2,500,000 numbers"));
}

TEST(Param, IsSetForOneRunAtATime) {
  const Pipeline pipeline = Pipeline::parse("param top = 1; invert(2 * top)");
  EXPECT_THAT(pipeline(floats({1}), {.params = {{"top", 5}}}), PixelsAre(9));
  EXPECT_THAT(pipeline(floats({1})), PixelsAre(1));
  EXPECT_THAT(pipeline(floats({1}), {.params = {{"top", 5}, {"top", 7}}}), PixelsAre(13));
}

TEST(Param, AListMayChangeItsLength) {
  const Pipeline box = Pipeline::parse("param t = [1, 1, 1]; separable(x=t / sum(t))");
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(box(grey({0, 100})), PixelsAre(67, 33));
    EXPECT_THAT(box(grey({0, 100}), {.params = {{"t", {1, 1, 1, 1, 1}}}}), PixelsAre(40, 60));
    EXPECT_THAT(box(grey({0, 100}), {.params = {{"t", 4}}}), PixelsAre(0, 100));
  }
}

TEST(Param, MaySetAFlagASizeOrAStep) {
  const Pipeline widen = Pipeline::parse("param scaled = true; to(u16, scale=scaled)");
  EXPECT_THAT(widen(grey({1})), PixelsAre(257));
  EXPECT_THAT(widen(grey({1}), {.params = {{"scaled", false}}}), PixelsAre(1));
  const Pipeline card =
      Pipeline::parse("param w = 8; param s = 1; testcard(w, w / 2) | separable(1, step=s)");
  EXPECT_EQ(card().shape(), (Shape{8, 4, Format::rgbf32}));
  EXPECT_EQ(card({}, {.params = {{"w", 20}, {"s", 3}}}).shape(), (Shape{7, 4, Format::rgbf32}));
}

TEST(Param, ABadValueOnALaterRunGivesTheErrorOfAFirstRun) {
  const char* const text =
      "param g = 2; param low = 0; param s = 1; gamma(g) | clamp(low) | separable(1, step=s)";
  const Pipeline warm = Pipeline::parse(text);
  const Image input = grey({255});
  warm(input);
  for (const NamedArgument& bad : std::vector<NamedArgument>{{"g", 0},
                                                             {"g", NAN},
                                                             {"g", INFINITY},
                                                             {"g", Numbers{}},
                                                             {"g", {1, 2}},
                                                             {"low", 1.5},
                                                             {"low", -16},
                                                             {"s", 0},
                                                             {"s", 1.5}}) {
    const RunOptions options{.params = {bad}};
    EXPECT_EQ(error_of(Error::Kind::pipeline, [&] { warm(input, options); }), refusal(text, input, options));
  }
  EXPECT_THAT(warm(input), PixelsAre(255));
}

TEST(Param, AWrongNameOrKindIsRefused) {
  const auto error = [](const NamedArgument& given) {
    return refusal("param gain = 1; param on = true;", grey({1}), {.params = {given}});
  };
  EXPECT_EQ(error({"Gain", 2}), "the pipeline has no param 'Gain'; did you mean 'gain'?");
  EXPECT_EQ(error({"gain", "high"}), "param 'gain' takes a number or a list");
  EXPECT_EQ(error({"on", 1}), "param 'on' takes true or false");
}

TEST(Join, ParamsOfOneNameBecomeOne) {
  const Pipeline flip = invert(param("top", 1));
  EXPECT_THAT((flip | flip | flip)(floats({1}), {.params = {{"top", 5}}}), PixelsAre(4));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { flip | invert(param("top", 2)); }),
              HasSubstr("both pipelines declare 'top', with different values"));
}

TEST(Join, AGeneratorComesFirst) {
  EXPECT_FALSE((Pipeline() | testcard(2, 2) | gray()).takes_input());
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { gray() | testcard(2, 2); }),
              HasSubstr("has to come first"));
}

TEST(Text, ParsesBackToTheSamePipeline) {
  const Image input = noise({9, 7, Format::rgbf32});
  for (const Pipeline& pipeline :
       {Pipeline(), Pipeline::parse("param g = 2; # c\n in | gamma(g # c\n) | Gray; # c"),
        gamma(param("g", 1 / 3.0)) | clamp(-INFINITY, 0.1F) |
            separable({}, {.y = {1e-300, 1}, .border = "wrap"}),
        gamma(param("wrap", 2)) | Pipeline::parse("pyrdown(wrap)")}) {
    const Pipeline again = Pipeline::parse(pipeline.text());
    EXPECT_EQ(again.text(), pipeline.text());
    EXPECT_EQ(bytes_of(again(input)), bytes_of(pipeline(input))) << pipeline.text();
  }
}

TEST(Text, ANameFromCodeIsNeverReadAsText) {
  const auto error = [](std::string_view op, const std::vector<NamedArgument>& arguments) {
    return error_of(Error::Kind::pipeline, [&] { Pipeline::op(op, arguments); });
  };
  for (const char* op : {"", "in", "gray | invert"}) EXPECT_THAT(error(op, {}), StartsWith("unknown op"));
  EXPECT_THAT(error("clamp", {{"0, max", 1}}), HasSubstr("cannot name an argument"));
  EXPECT_THAT(error("gamma", {{"g", param("my gamma", 1)}}), HasSubstr("cannot name a param"));
  EXPECT_THAT(error("gray", {{"", "bt709\") | invert #"}}), HasSubstr("cannot hold a double quote"));
}

TEST(Parser, AnUnknownOpIsSoughtAmongSynonymsBeforeSpellings) {
  const auto error = [](const char* text) {
    return error_of(Error::Kind::pipeline, [&] { Pipeline::parse(text); });
  };
  EXPECT_THAT(error("blur(2)"), HasSubstr("did you mean 'gaussian' or 'box'?"));
  EXPECT_THAT(error("Gaussian_Blur(2)"), HasSubstr("did you mean 'gaussian'"));
  EXPECT_THAT(error("denoise"), HasSubstr("did you mean 'median'"));
  EXPECT_THAT(error("sharpn"), HasSubstr("did you mean 'sharpen'?"));
  EXPECT_THAT(error("kaleidoscope"), HasSubstr("; use "));
}

TEST(Parser, BilinearAndBicubicAreLinearAndCubic) {
  const Image input = noise({20, 10, Format::rgb24});
  for (const auto& [other, usual] : {std::pair{"resize(7, 9, bilinear)", "resize(7, 9, linear)"},
                                     {"rotate(9, filter=BICUBIC)", "rotate(9, filter=cubic)"}})
    EXPECT_EQ(bytes_of(Pipeline::parse(other)(input)), bytes_of(Pipeline::parse(usual)(input))) << other;
}

}  // namespace
}  // namespace pf::test
