// Video that is only moved or resampled keeps the codes that RGB has no room for.
#include <random>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

constexpr int width = 12, height = 8;

Image any_codes(const Format& format) {
  Image image(width, height, format);
  std::generate_n(static_cast<std::uint8_t*>(image.data()), image.bytes(), std::mt19937(3));
  return image;
}

/// Where pixel (x, y) of the result lies in a source of w by h.
using Finder = std::pair<int, int> (*)(int x, int y, int w, int h);

/// Appends the samples that a plane of the result should have.
void pick(const std::uint8_t* plane, int step, const Shape& result, Finder find,
          std::vector<std::uint8_t>& samples) {
  for (int y = 0; y < result.height / step; ++y) {
    for (int x = 0; x < result.width / step; ++x) {
      const auto [column, row] = find(x, y, width / step, height / step);
      samples.push_back(plane[row * width / step + column]);
    }
  }
}

TEST(YuvMoves, FlipsAndQuarterTurnsCopyEveryPlane) {
  const std::vector<std::pair<const char*, Finder>> moves{
      {"flip", [](int x, int y, int w, int) { return std::pair(w - 1 - x, y); }},
      {"flip(vertical)", [](int x, int y, int, int h) { return std::pair(x, h - 1 - y); }},
      {"rotate(180)", [](int x, int y, int w, int h) { return std::pair(w - 1 - x, h - 1 - y); }},
      {"transpose", [](int x, int y, int, int) { return std::pair(y, x); }},
      {"rotate(90, expand=true)", [](int x, int y, int w, int) { return std::pair(w - 1 - y, x); }},
      {"transpose | flip | crop(0, 6, 8, 6) | flip(vertical)",
       [](int x, int y, int w, int h) { return std::pair(w - 1 - y, h - 1 - x); }}};
  const Image input = any_codes(Format::yuv420p);
  const std::vector<std::uint8_t> planes = bytes_of(input);
  for (const auto& [text, find] : moves) {
    const Image result = run(text, input);
    std::vector<std::uint8_t> expected;
    pick(planes.data(), 1, result.shape(), find, expected);
    pick(&planes[width * height], 2, result.shape(), find, expected);
    pick(&planes[width * height * 5 / 4], 2, result.shape(), find, expected);
    EXPECT_EQ(bytes_of(result), expected) << text;
  }
}

TEST(YuvMoves, LumaIsExactWhereChromaHasToBeResampled) {
  const Image input = any_codes(Format::yuv422p);
  const std::vector<std::pair<const char*, Finder>> moves{
      {"transpose", [](int x, int y, int, int) { return std::pair(y, x); }},
      {"crop(1, 1, 9, 5)", [](int x, int y, int, int) { return std::pair(x + 1, y + 1); }},
      {"pad(right=2, border=wrap)", [](int x, int y, int w, int) { return std::pair(x % w, y); }},
      {"resize(24, 16, nearest) | to(nv12)", [](int x, int y, int, int) { return std::pair(x / 2, y / 2); }}};
  for (const auto& [text, find] : moves) {
    const Image result = run(text, input);
    std::vector<std::uint8_t> expected;
    pick(bytes_of(input).data(), 1, result.shape(), find, expected);
    std::vector<std::uint8_t> luma = bytes_of(result);
    luma.resize(expected.size());
    EXPECT_EQ(luma, expected) << text;
  }
}

TEST(YuvMoves, OnlyAnOpOnColoursClampsWhatIsAboveWhite) {
  Image input(2, 2, Format::yuv444p);
  std::fill_n(std::fill_n(static_cast<std::uint8_t*>(input.data()), 4, 250), 8, 128);
  EXPECT_THAT(bytes_of(run("resize(1, 1)", input)), testing::ElementsAre(250, 128, 128));
  EXPECT_THAT(bytes_of(run("resize(1, 1) | gamma(1)", input)), testing::ElementsAre(235, 128, 128));
}

}  // namespace
}  // namespace pf::test
