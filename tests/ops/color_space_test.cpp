// Colour spaces, tone mapping and dithering, against the standards' formulas in double.
#include <cmath>
#include <numeric>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using Rgb = std::array<double, 3>;

double pq_of(double nits) {
  const double y = std::pow(nits / 10'000, 0.1593017578125);
  return std::pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

double nits_of(double signal) {
  const double e = std::pow(signal, 1 / 78.84375);
  return 10'000 * std::pow(std::max(e - 0.8359375, 0.0) / (18.8515625 - 18.6875 * e), 1 / 0.1593017578125);
}

/// With the matrix of ITU-R BT.2407.
Rgb in_bt709(const Rgb& c) {
  return {1.660491 * c[0] - 0.587641 * c[1] - 0.072850 * c[2],
          -0.124550 * c[0] + 1.132900 * c[1] - 0.008349 * c[2],
          -0.018151 * c[0] - 0.100579 * c[1] + 1.118730 * c[2]};
}

double srgb_of(double v) { return v <= 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4) - 0.055; }

Numbers each_color(const Image& image, const std::function<Rgb(const Rgb&)>& formula) {
  Numbers all = fractions_of(image);
  for (auto at = all.begin(); at != all.end(); at += 3) std::ranges::copy(formula({at[0], at[1], at[2]}), at);
  return all;
}

TEST(Colorspace, TakesDisplayP3ToSrgb) {
  EXPECT_THAT(colorspace("p3", "srgb")(rgba({200, 80, 60, 9, 255, 255, 255, 255, 0, 255, 0, 0})),
              PixelsAre(216, 69, 50, 9, 255, 255, 255, 255, 0, 255, 0, 0));
  EXPECT_THAT(run("colorspace(p3, p3)", rgb({1, 2, 3})), PixelsAre(1, 2, 3));
  EXPECT_THAT(run("colorspace([1, 8], bt709)", floats({0.01, 0.18})), PixelsNear({0.045, 0.40885}, 1e-5));
}

TEST(Colorspace, HdrHasWhiteAt203Nits) {
  EXPECT_THAT(run("colorspace(srgb, pq)", floats({1, 0})), PixelsNear({pq_of(203), 0}, 1e-5));
  EXPECT_THAT(run("colorspace(srgb, hlg)", floats({1, 0})), PixelsNear({0.75, 0}, 2e-4));
  EXPECT_THAT(run("colorspace(hlg, pq)", floats({1})), PixelsNear({pq_of(1000)}, 1e-5));
}

TEST(Colorspace, FollowsBt2100) {
  const Image input = noise({64, 32, Format::rgbf32});
  const Numbers from_hlg = each_color(input, [](Rgb c) {
    for (double& v : c)
      v = v <= 0.5 ? v * v / 3 : (std::exp((v - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    const double gain = 1000 * std::pow(0.2627 * c[0] + 0.678 * c[1] + 0.0593 * c[2], 0.2);
    return Rgb{pq_of(gain * c[0]), pq_of(gain * c[1]), pq_of(gain * c[2])};
  });
  EXPECT_THAT(run("colorspace(hlg, pq)", input), PixelsNear(from_hlg, 3e-4));
  EXPECT_THAT(run("colorspace(hlg, linear) | colorspace(linear, hlg)", input),
              PixelsNear(fractions_of(input), 1e-3));
  const Numbers light = each_color(input, [](const Rgb& c) {
    return in_bt709({nits_of(c[0]) / 203, nits_of(c[1]) / 203, nits_of(c[2]) / 203});
  });
  EXPECT_THAT(run("colorspace(pq, linear)", input), PixelsNear(light, 2e-4));
}

TEST(Tonemap, FollowsBt2390) {
  const Image input = noise({64, 32, Format::rgb48});
  for (const double peak : {600.0, 1000.0, 4000.0}) {
    const Numbers exact = each_color(input, [&](Rgb c) {
      c = in_bt709({nits_of(c[0]), nits_of(c[1]), nits_of(c[2])});
      const double brightest = std::max(std::ranges::max(c), 1e-9), most = pq_of(203) / pq_of(peak),
                   ks = 1.5 * most - 0.5;
      double e = std::min(pq_of(brightest) / pq_of(peak), 1.0);
      if (const double t = (e - ks) / (1 - ks); e > ks)
        e = (2 * t * t * t - 3 * t * t + 1) * ks + (t * t * t - 2 * t * t + t) * (1 - ks) +
            (3 * t * t - 2 * t * t * t) * most;
      for (double& v : c) v = 65'535 * srgb_of(std::max(v, 0.0) * nits_of(e * pq_of(peak)) / brightest / 203);
      return c;
    });
    EXPECT_THAT(tonemap({}, {}, peak)(input), PixelsNear(exact, 4)) << peak;
  }
}

TEST(Tonemap, GivesVideoTheMatrixOfItsNewColours) {
  EXPECT_EQ(tonemap().output_shape({8, 8, Format::parse("p010 bt2020")}).format.matrix, YuvMatrix::bt709);
}

TEST(Colorspace, RefusesWhatItCannotMean) {
  const auto error = [](const char* text) {
    return error_of(Error::Kind::pipeline, [&] { run(text, rgb({1, 2, 3})); });
  };
  EXPECT_THAT(error("colorspace([3, 1], srgb)"), HasSubstr("no primaries with the code 3"));
  EXPECT_THAT(error("colorspace(srgb, [1, 9])"), HasSubstr("no transfer function with the code 9"));
  EXPECT_THAT(error("colorspace(srgb, p3, when=true)"), HasSubstr("takes no when"));
  EXPECT_THAT(error("tonemap(to=[9, 16])"), HasSubstr("tonemap makes SDR"));
}

TEST(Dither, KeepsTheMeanOfAnAreaAndEveryWholeCode) {
  for (const double code : {100.0, 100.1, 100.5, 100.8}) {
    const Image out = dither()(image_of({32, 32, Format::grayf32}, Numbers(1024, code / 255)));
    const Numbers codes = samples_of(out);
    EXPECT_EQ(out.format(), Format::gray8);
    EXPECT_NEAR(std::reduce(codes.begin(), codes.end()) / 1024, code, 0.02);
    EXPECT_THAT(codes, testing::Each(testing::AnyOf(std::floor(code), std::ceil(code))));
  }
  EXPECT_EQ(dither().output_shape({8, 8, Format::p010}).format.name(), "nv12 bt601 limited left");
}

}  // namespace
}  // namespace pf::test
