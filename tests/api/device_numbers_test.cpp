// Numbers that come from images, views and random draws, and the conditions that they make.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "ir/random.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

/// What the expression comes to for each of so many images.
Numbers draws(std::string_view expression, int images, const RunOptions& options = {.seed = 1}) {
  return samples_of(run(fmt::format("brightness({})", expression),
                        image_of({1, 1, Format::grayf32, images}, Numbers(images, 1)), options));
}

/// Kolmogorov's distance from a distribution, times the root of their number. One time in a thousand it is
/// over 1.95.
double misfit(Numbers all, const std::function<double(double)>& distribution) {
  std::ranges::sort(all);
  const auto size = static_cast<double>(all.size());
  double most = 0;
  for (double below = 0; const double v : all)
    most = std::max(most, std::abs(distribution(v) - (below++ + 0.5) / size));
  return most * std::sqrt(size);
}

double normal_distribution(double v) { return std::erfc(-v / std::sqrt(2)) / 2; }

TEST(PixelAsNumber, StandsWhereverAValueShapesNoWork) {
  EXPECT_THAT(run("m = in | gray | mean; in | contrast(2, pivot=m)", grey({100, 120})), PixelsAre(90, 130));
  EXPECT_THAT(run("m = in | maximum; in | brightness(1 / m)", rgb({10, 20, 40, 50, 20, 10})),
              PixelsAre(51, 255, 255, 255, 255, 64));
  EXPECT_THAT(run("crop(0, 0, 1, 1) | brightness(in)", floats({3})), PixelsAre(9));
  EXPECT_THAT(refusal("contrast(2, pivot=in)", grey({1, 2})), HasSubstr("and in is 2x1"));
  EXPECT_THAT(refusal("m = in | mean; in | gaussian(m)", grey({1})), HasSubstr("so give a radius too"));
  EXPECT_THAT(run("m = in | minimum; in | map(p - m)", floats({3, 5})), PixelsAre(0, 2));
  EXPECT_THAT(refusal("m = in | mean; in | pad(m)", grey({1})), HasSubstr("here sides shapes the work"));
}

TEST(PixelAsNumber, FollowsItsImageThroughAJoin) {
  const Pipeline stretch = Pipeline::parse("m = in | maximum; in | brightness(0.5 / (m + 0))");
  const Pipeline twice = Pipeline::parse((stretch | brightness(8) | stretch).text());
  EXPECT_THAT(twice(floats({1, 4})), PixelsAre(0.125, 0.5));
}

TEST(ParamAsView, GivesWhatItsNumbersWould) {
  const Image source = noise({9, 7, Format::rgbf32, 2});
  const Numbers rows{0.5, 0.25, 1, 0, 1, -2, 1, 0, 3, 0.25, 0.75, 2};
  const Pipeline warp = Pipeline::parse("param m = [1, 0, 0, 0, 1, 0]; warp_affine(m)");
  const Image expected = warp(source, {.item_params = {{{"m", Numbers(rows.begin(), rows.begin() + 6)}},
                                                       {{"m", Numbers(rows.begin() + 6, rows.end())}}}});
  for (const char* format : {"f32 y", "f64 y", "f16 y"})
    EXPECT_EQ(bytes_of(warp(source, {.inputs = {{"m", image_of({6, 1, Format::parse(format), 2}, rows)}}})),
              bytes_of(expected))
        << format;

  const Image boxes = image_of({4, 1, Format::parse("i64 y")}, {2, 1, 5, 6});
  for (const char* filter : {"cubic", "area", "nearest", "linear, antialias=false"}) {
    EXPECT_THAT(
        run(fmt::format("param b = [0, 0, 1, 1]; resize(4, 8, {}, box=b)", filter), source,
            {.inputs = {{"b", boxes}}}),
        PixelsNear(samples_of(run(fmt::format("crop(2, 1, 5, 6) | resize(4, 8, {})", filter), source)),
                   1e-6));
  }
}

TEST(ParamAsView, IsHeldToWhatTheHostWouldAccept) {
  const auto with = [](std::string_view text, const Numbers& numbers) {
    return run(fmt::format("param v = {}; {}", numbers.size() > 1 ? "[1, 0, 0, 0, 1, 0]" : "1", text),
               floats({0.25, 0.5, 1}), {.inputs = {{"v", floats(numbers)}}});
  };
  EXPECT_THAT(with("brightness(v)", {NAN}), PixelsAre(0, 0, 0));
  EXPECT_THAT(with("gamma(v)", {-1}), PixelsAre(0, 0, 1));
  EXPECT_THAT(with("crop(v, 0, 2, 1)", {1e30}), PixelsAre(0.5, 1));
  EXPECT_THAT(with("crop(v, 0, 2, 1)", {-INFINITY}), PixelsAre(0.25, 0.5));
  EXPECT_THAT(with("warp_affine(v)", {0, 0, 0, NAN, 0, 0}), PixelsAre(0.25, 0.5, 1));
}

TEST(ParamAsView, TakesFunctionsAsExactlyAsAFloatShows) {
  const Numbers all{-20, -3, -0.7, 0, 1e-3, 1, 2.5, 40};
  const Image view = image_of({1, 1, Format::parse("f64 y"), 8}, all);
  using Case = std::pair<const char*, double (*)(double)>;
  for (const auto& [text, function] :
       {Case{"exp(v)", std::exp}, Case{"sin(v)", std::sin}, Case{"cos(v)", std::cos},
        Case{"pow(v, 3)", [](double v) { return v * v * v; }},
        Case{"pow(abs(v), 0.1)", [](double v) { return std::pow(std::abs(v), 0.1); }}}) {
    Numbers expected;
    for (const double v : all) expected.push_back(static_cast<float>(function(v)));
    EXPECT_EQ(samples_of(run(fmt::format("param v = 1; brightness({})", text),
                             image_of({1, 1, Format::grayf32, 8}, Numbers(8, 1)), {.inputs = {{"v", view}}})),
              expected)
        << text;
  }
}

TEST(Random, IsThreefry) {
  // The known answers of the Random123 library.
  using Words = std::array<std::uint32_t, 2>;
  EXPECT_EQ(ir::threefry(Words{}, Words{}), (Words{0x6B200159, 0x99BA4EFE}));
  EXPECT_EQ(ir::threefry(Words{0x13198A2E, 0x03707344}, Words{0x243F6A88, 0x85A308D3}),
            (Words{0xC4923A9C, 0x483DF7A0}));
}

TEST(Random, HasItsDistributions) {
  EXPECT_LT(misfit(draws("random(2, 6)", 3000), [](double v) { return (v - 2) / 4; }), 1.95);
  EXPECT_LT(misfit(draws("(random_normal(5, 3) - 5) / 3", 3000), normal_distribution), 1.95);
  EXPECT_LT(misfit(draws("(random_normal(0, 1) - random_normal(0, 1)) / sqrt(2)", 1000), normal_distribution),
            1.95);
  const Numbers whole = draws("random_int(-1, 2)", 3000);
  for (const double v : {-1, 0, 1}) EXPECT_NEAR(std::ranges::count(whole, v), 1000, 90);
  EXPECT_EQ(std::set(whole.begin(), whole.end()).size(), 3);
}

TEST(Random, FollowsTheSeedAndTheIndex) {
  const Numbers all = draws("random(0, 1)", 5);
  EXPECT_EQ(draws("random(0, 1)", 2, {.seed = 1, .first_index = 3}), Numbers(all.begin() + 3, all.end()));
  EXPECT_NE(draws("random(0, 1)", 5, {.seed = 2}), all);
  EXPECT_NE(draws("random(0, 1)", 5, {}), draws("random(0, 1)", 5, {}));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { Pipeline::parse("param a = random(0, 1); gamma(a)"); }),
              HasSubstr("cannot be random"));
}

TEST(Noise, IsNewForEachPixelImageChannelAndRound) {
  const Image source = noise({20, 10, Format::of_channels(5, SampleType::f32), 3});
  const auto noise_of = [&](const char* code) { return samples_of(run(code, source, {.seed = 1})); };
  const Numbers uniform = noise_of("map(0 * p + random())");
  EXPECT_LT(misfit(uniform, std::identity()), 1.95);
  EXPECT_GT(std::set(uniform.begin(), uniform.end()).size(), 2990);
  EXPECT_LT(misfit(noise_of("map { float sum = 0; for (int i = 0; i < 25 + int(0 * p); i++) sum += "
                            "random_normal(); return sum / 5; }"),
                   normal_distribution),
            1.95);
}

TEST(When, ChoosesForEachImage) {
  const Image source = noise({12, 9, Format::rgba, 2});
  const Image conditions = image_of({1, 1, Format::parse("bool y"), 2}, {0, 1});
  for (const char* text : {"flip", "gamma(2)", "gaussian(2)", "median(3)", "rotate(20)", "equalize",
                           "map(1 - p)", "map { return p * p; }"}) {
    const Pipeline op = Pipeline::parse(text);
    Numbers expected = samples_of(ConstView(source).item(0));
    std::ranges::copy(samples_of(op(ConstView(source).item(1))), std::back_inserter(expected));
    const Pipeline chosen = op.when(param("on", true));
    EXPECT_THAT(chosen(source, {.inputs = {{"on", conditions}}}), PixelsNear(expected, 0)) << text;
    EXPECT_THAT(chosen(source, {.item_params = {{{"on", false}}, {{"on", true}}}}), PixelsNear(expected, 0))
        << text;
  }
  EXPECT_THAT(run("gray(when=2 > 1)", rgba({255, 0, 0, 9})), PixelsAre(76, 76, 76, 9));
  EXPECT_THAT(run("flip(when=false)", grey({1, 2})), PixelsAre(1, 2));
}

TEST(When, SparesTheImagesThatItLeavesOut) {
  const View view{.width = 64, .height = 64, .format = Format::gray8, .batch = 8};
  const std::string plan =
      gaussian(3).when(expression("random(0, 1) < odds", {param("odds", 0.5)})).explain(view, view);
  EXPECT_THAT(plan, HasSubstr("2 kernels"));
  EXPECT_THAT(plan, testing::ContainsRegex("only for images whose u[0-9]+ is not 0[^k]*filter x"));
  // An endless loop would use up its steps.
  EXPECT_THAT(
      run("map(when=random(0, 1) < 0) { while (p >= 0.0) p += 1.0; return p; }", grey({7}), {.max_steps = 9}),
      PixelsAre(7));
}

TEST(When, IsRefusedWhereTheResultsWouldNotMatch) {
  EXPECT_THAT(refusal("transpose(when=true)", grey({1, 2})), HasSubstr("here transpose does not"));
  EXPECT_THAT(refusal("to(i32, when=true)", grey({1})), HasSubstr("makes i32 y of u8 y"));
  EXPECT_THAT(refusal("resize(1, 1, when=true)", grey({1})), HasSubstr("resize has no argument 'when'"));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { gamma(expression("1) | flip(")); }),
              HasSubstr("expected the end"));
}

}  // namespace
}  // namespace pf::test
