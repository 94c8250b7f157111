// YUV in and out, against the formulas of BT.601, BT.709 and BT.2020 in double.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <ranges>
#include <tuple>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

/// A format as ffmpeg documents it.
struct Packing {
  std::string_view name;
  int step_x, step_y, bits;
  std::string_view planes;  ///< The samples of each.
  int shift = 0;

  friend void PrintTo(const Packing& packing, std::ostream* out) { *out << packing.name; }
};

constexpr auto packings = std::to_array<Packing>({
    {"nv12", 2, 2, 8, "y uv"},
    {"nv21", 2, 2, 8, "y vu"},
    {"p010", 2, 2, 10, "y uv", 6},
    {"yuv420p", 2, 2, 8, "y u v"},
    {"yuv422p", 2, 1, 8, "y u v"},
    {"yuv444p", 1, 1, 8, "y u v"},
    {"yuv420p10", 2, 2, 10, "y u v"},
    {"yuv422p10", 2, 1, 10, "y u v"},
    {"yuv444p10", 1, 1, 10, "y u v"},
    {"yuyv422", 2, 1, 8, "yuyv"},
    {"uyvy422", 2, 1, 8, "uyvy"},
});

const Packing& packing(std::string_view name) { return *std::ranges::find(packings, name, &Packing::name); }

struct Grid {
  Grid(int width, int height)
      : width(width), height(height), cells(static_cast<std::size_t>(width) * height) {}

  /// Beyond an edge, the edge.
  double& at(int x, int y) {
    return cells[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }

  int width, height;
  Numbers cells;
};

/// The codes of one image.
struct Frame {
  Frame(const Packing& packing, int width, int height)
      : y(width, height),
        u((width + packing.step_x - 1) / packing.step_x, (height + packing.step_y - 1) / packing.step_y),
        v(u) {}

  /// In the order of dense memory.
  Numbers in_memory(const Packing& packing) {
    Numbers codes;
    const auto append = [&](std::string_view letters) {
      const Grid& shape = letters == "y" ? y : u;
      for (int i = 0; i < shape.width * shape.height; ++i) {
        const int column = i % shape.width;
        int luma_column = letters == "y" ? column : 2 * column;
        for (const char letter : letters) {
          codes.push_back(letter == 'y' ? y.at(luma_column++, i / shape.width)
                                        : (letter == 'u' ? u : v).cells[i]);
        }
      }
    };
    for (const auto letters : std::views::split(packing.planes, ' '))
      append({letters.begin(), letters.end()});
    return codes;
  }

  Grid y, u, v;
};

Frame random_frame(const Packing& packing, int width, int height) {
  std::mt19937 random(width * 31 + height);
  Frame frame(packing, width, height);
  for (Grid* grid : {&frame.y, &frame.u, &frame.v}) {
    for (double& code : grid->cells) code = static_cast<double>(random() % (1U << packing.bits));
  }
  return frame;
}

Image image_from(const Numbers& codes, int width, int height, const Packing& packing,
                 std::string_view tags = "") {
  Image image(width, height, Format::parse(fmt::format("{} {}", packing.name, tags)));
  const std::size_t bytes = packing.bits > 8 ? 2 : 1;
  EXPECT_EQ(image.bytes(), codes.size() * bytes);
  for (std::size_t i = 0; i < image.bytes() / bytes; ++i) {
    const int sample = static_cast<int>(codes.at(i)) << packing.shift;
    std::memcpy(static_cast<std::byte*>(image.data()) + i * bytes, &sample, bytes);
  }
  return image;
}

Image image_from(Frame frame, const Packing& packing, std::string_view tags = "") {
  return image_from(frame.in_memory(packing), frame.y.width, frame.y.height, packing, tags);
}

Numbers codes_of(const Image& image, const Packing& packing) {
  const std::vector<std::uint8_t> bytes = bytes_of(image);
  if (packing.bits == 8) return {bytes.begin(), bytes.end()};
  Numbers codes;
  for (std::size_t i = 0; i < bytes.size(); i += 2)
    codes.push_back(std::ldexp(bytes[i] + 256 * bytes[i + 1], -packing.shift));
  return codes;
}

struct Tags {
  std::string words;
  double kr, kb;
  bool full;
  double site_x, site_y;  ///< From the first of two pixels to their chroma sample.
};

std::vector<Tags> every_tagging() {
  std::vector<Tags> all;
  for (const auto& [matrix, kr, kb] :
       {std::tuple{"bt601", 0.299, 0.114}, {"bt709", 0.2126, 0.0722}, {"bt2020", 0.2627, 0.0593}}) {
    for (const auto& [siting, x, y] :
         {std::tuple{"left", 0.0, 0.5}, {"center", 0.5, 0.5}, {"topleft", 0.0, 0.0}}) {
      for (const bool full : {false, true}) {
        all.push_back(
            {fmt::format("{} {} {}", matrix, full ? "full" : "limited", siting), kr, kb, full, x, y});
      }
    }
  }
  return all;
}

double luma_code(double y, int bits, bool full) {
  return full ? y * (std::exp2(bits) - 1) : (219 * y + 16) * std::exp2(bits - 8);
}

double chroma_code(double c, int bits, bool full) {
  return full ? c * (std::exp2(bits) - 1) + std::exp2(bits - 1) : (224 * c + 128) * std::exp2(bits - 8);
}

double interpolate(Grid& grid, double x, double y) {
  const int left = static_cast<int>(std::floor(x));
  const int top = static_cast<int>(std::floor(y));
  const auto row = [&](int at) { return std::lerp(grid.at(left, at), grid.at(left + 1, at), x - left); };
  return std::lerp(row(top), row(top + 1), y - top);
}

Numbers decoded(Frame frame, const Packing& packing, const Tags& tags, bool nearest, bool clamps = true) {
  const auto invert = [&](auto coder, double code) {
    const double zero = coder(0, packing.bits, tags.full);
    return (code - zero) / (coder(1, packing.bits, tags.full) - zero);
  };
  const auto place = [&](int pixel, int step, double site) {
    return nearest || step == 1 ? std::floor(1.0 * pixel / step) : (pixel - site) / step;
  };
  Numbers rgb;
  for (int y = 0; y < frame.y.height; ++y) {
    for (int x = 0; x < frame.y.width; ++x) {
      const auto chroma = [&](Grid& grid) {
        return invert(chroma_code, interpolate(grid, place(x, packing.step_x, tags.site_x),
                                               place(y, packing.step_y, tags.site_y)));
      };
      const double luma = invert(luma_code, frame.y.at(x, y));
      const double r = luma + 2 * (1 - tags.kr) * chroma(frame.v);
      const double b = luma + 2 * (1 - tags.kb) * chroma(frame.u);
      const double g = (luma - tags.kr * r - tags.kb * b) / (1 - tags.kr - tags.kb);
      for (const double color : {r, g, b}) rgb.push_back(clamps ? std::clamp(color, 0.0, 1.0) : color);
    }
  }
  return rgb;
}

/// Unrounded. A chroma sample is the mean over the area of its block, centred on its site.
Frame encoded(const Image& image, const Packing& packing, const Tags& tags) {
  const Numbers rgb = fractions_of(image);
  Frame full(Packing{"", 1, 1, 8, ""}, image.width(), image.height());
  for (std::size_t i = 0; i < full.y.cells.size(); ++i) {
    const double luma =
        tags.kr * rgb[3 * i] + (1 - tags.kr - tags.kb) * rgb[3 * i + 1] + tags.kb * rgb[3 * i + 2];
    full.y.cells[i] = luma_code(luma, packing.bits, tags.full);
    full.u.cells[i] = chroma_code((rgb[3 * i + 2] - luma) / (2 * (1 - tags.kb)), packing.bits, tags.full);
    full.v.cells[i] = chroma_code((rgb[3 * i] - luma) / (2 * (1 - tags.kr)), packing.bits, tags.full);
  }
  const auto share = [](int offset, int step, double site) {
    if (step == 1) return offset == 0 ? 1.0 : 0.0;
    return std::max(std::min(offset + 0.5, site + 1) - std::max(offset - 0.5, site - 1), 0.0) / 2;
  };
  const auto subsample = [&](Grid& from, Grid& to) {
    for (int i = 0; i < to.width * to.height; ++i) {
      for (const int dy : {-1, 0, 1}) {
        for (const int dx : {-1, 0, 1}) {
          to.cells[i] += share(dx, packing.step_x, tags.site_x) * share(dy, packing.step_y, tags.site_y) *
                         from.at(i % to.width * packing.step_x + dx, i / to.width * packing.step_y + dy);
        }
      }
      to.cells[i] = std::clamp(to.cells[i], 0.0, std::exp2(packing.bits) - 1);
    }
  };
  Frame frame(packing, image.width(), image.height());
  frame.y = full.y;
  subsample(full.u, frame.u);
  subsample(full.v, frame.v);
  return frame;
}

constexpr auto sizes = std::to_array<std::pair<int, int>>({{1, 1}, {2, 2}, {7, 5}, {6, 3}, {3, 4}, {18, 6}});

class EveryYuv : public testing::TestWithParam<Packing> {};

INSTANTIATE_TEST_SUITE_P(Formats, EveryYuv, testing::ValuesIn(packings), testing::PrintToStringParamName());

TEST_P(EveryYuv, LoadsByTheStandardsFormulas) {
  const Pipeline to_floats = Pipeline::parse("to(f32)");
  for (const Tags& tags : every_tagging()) {
    for (const auto& [width, height] : sizes) {
      const Frame frame = random_frame(GetParam(), width, height);
      for (const bool nearest : {false, true}) {
        const Image image = image_from(frame, GetParam(), tags.words + (nearest ? " nearest" : ""));
        ASSERT_TRUE(is_accurate(to_floats(image), decoded(frame, GetParam(), tags, nearest)))
            << image.format().name();
      }
    }
  }
}

TEST_P(EveryYuv, StoresByTheStandardsFormulas) {
  const Pipeline converts;
  for (const Tags& tags : every_tagging()) {
    for (const auto& [width, height] : sizes) {
      const Image rgb = noise({width, height, Format::rgbf32});
      Image image(width, height, Format::parse(fmt::format("{} {}", GetParam().name, tags.words)));
      converts.run(rgb, image);
      ASSERT_THAT(codes_of(image, GetParam()),
                  Pointwise(DoubleNear(0.501), encoded(rgb, GetParam(), tags).in_memory(GetParam())))
          << testing::PrintToString(image.shape());
    }
  }
}

TEST_P(EveryYuv, LikeFormatsGetTheVerySamples) {
  const Packing& from = GetParam();
  for (const Packing& to : packings) {
    if (to.step_x != from.step_x || to.step_y != from.step_y || to.bits != from.bits) continue;
    for (const auto& [width, height] : sizes) {
      Frame frame = random_frame(from, width, height);
      const Image image = image_from(frame, from, "bt2020 full");
      EXPECT_EQ(codes_of(run_into(Format::parse(to.name), "", image), to), frame.in_memory(to)) << to.name;
      EXPECT_EQ(codes_of(run(fmt::format("to({})", to.name), image), to), frame.in_memory(to)) << to.name;
    }
  }
}

TEST_P(EveryYuv, EvenCropsGetTheVerySamples) {
  const Packing& format = GetParam();
  Frame frame = random_frame(format, 12, 9);
  Frame box(format, 5, 3);
  const auto copy = [](Grid& from, Grid& to, int x, int y) {
    for (int i = 0; i < to.width * to.height; ++i) to.cells[i] = from.at(x + i % to.width, y + i / to.width);
  };
  copy(frame.y, box.y, 4, 2);
  copy(frame.u, box.u, 4 / format.step_x, 2 / format.step_y);
  copy(frame.v, box.v, 4 / format.step_x, 2 / format.step_y);
  const Image image = image_from(frame, format);
  EXPECT_EQ(codes_of(run("crop(4, 2, 5, 3)", image), format), box.in_memory(format));
  EXPECT_EQ(codes_of(run("crop(1, 1, 10, 8) | crop(3, 1, 5, 3)", image), format), box.in_memory(format));
  EXPECT_EQ(codes_of(run("", image.view().crop(4, 2, 5, 3)), format), box.in_memory(format));
}

TEST_P(EveryYuv, AChainIsALoadThenItsOpsThenAStore) {
  for (const auto& [width, height] : sizes) {
    const Tags tags = every_tagging().front();
    const Frame frame = random_frame(GetParam(), width, height);
    Numbers rgb = decoded(frame, GetParam(), tags, false);
    for (double& color : rgb) color = 1 - color;
    const Numbers expected =
        encoded(image_of({width, height, Format::rgbf32}, rgb), GetParam(), tags).in_memory(GetParam());
    Image image = image_from(frame, GetParam());
    EXPECT_THAT(codes_of(run("invert", image), GetParam()), Pointwise(DoubleNear(0.501), expected));
    Pipeline::parse("invert").run(image, image);
    EXPECT_THAT(codes_of(image, GetParam()), Pointwise(DoubleNear(0.501), expected)) << "in place";
  }
}

Image yuv444(const Numbers& codes, std::string_view tags) {
  return image_from(codes, static_cast<int>(codes.size()) / 3, 1, packing("yuv444p"), tags);
}

TEST(Yuv, TheMatrixDecidesTheColour) {
  EXPECT_THAT(run("to(rgb)", yuv444({128, 128, 178}, "bt601")), PixelsAre(210, 90, 130));
  EXPECT_THAT(run("to(rgb)", yuv444({128, 128, 178}, "bt709")), PixelsAre(220, 104, 130));
}

TEST(Yuv, TheRangeDecidesBlackAndWhite) {
  const Numbers greys{16, 235, 128, 128, 128, 128};
  EXPECT_THAT(run("to(rgb)", yuv444(greys, "limited")), PixelsAre(0, 0, 0, 255, 255, 255));
  EXPECT_THAT(run("to(rgb)", yuv444(greys, "full")), PixelsAre(16, 16, 16, 235, 235, 235));
}

TEST(Yuv, BlackIsExactlyZeroSoThatNoGammaLiftsIt) {
  EXPECT_THAT(run("to(f32)", yuv444({16, 128, 128}, "bt709")), PixelsAre(0, 0, 0));
}

TEST(Yuv, TheSitingDecidesWhereAColourEdgeFalls) {
  const auto u_row = [](std::string_view tags) {
    const Image image = image_from({110, 110, 110, 110, 100, 200, 128, 128}, 4, 1, packing("yuv422p"),
                                   fmt::format("full {}", tags));
    const Numbers codes = codes_of(run("to(yuv444p)", image), packing("yuv444p"));
    return Numbers(codes.begin() + 4, codes.begin() + 8);
  };
  EXPECT_THAT(u_row("left"), ElementsAre(100, 150, 200, 200));
  EXPECT_THAT(u_row("center"), ElementsAre(100, 125, 175, 200));
  EXPECT_THAT(u_row("nearest"), ElementsAre(100, 100, 200, 200));
}

TEST(Yuv, OnePipelineGivesEachUntaggedSizeItsOwnMatrix) {
  const Pipeline to_rgb = Pipeline::parse("to(rgb)");
  for (const auto& [width, height, red] :
       {std::tuple{1279, 1, 210}, {1280, 1, 220}, {1, 576, 210}, {1, 577, 220}}) {
    Frame frame(packing("nv12"), width, height);
    for (Grid* grid : {&frame.y, &frame.u, &frame.v})
      std::ranges::fill(grid->cells, grid == &frame.v ? 178 : 128);
    EXPECT_EQ(samples_of(to_rgb(image_from(frame, packing("nv12")))).front(), red) << width << "x" << height;
  }
}

TEST(Yuv, TheResultKeepsTheFormatAndItsTagsUntilAnOpSaysOtherwise) {
  const auto format_after = [](std::string_view text) {
    return Pipeline::parse(text).output_shape({1280, 720, Format::p010}).format;
  };
  EXPECT_EQ(format_after("invert | pyrdown"), Format::parse("p010 bt709 limited left"));
  EXPECT_EQ(format_after("pyrdown | to(nv21, full)"), Format::parse("nv21 bt709 full left"));
  EXPECT_EQ(format_after("to(bt2020, topleft)"), Format::parse("p010 bt2020 limited topleft"));
  EXPECT_EQ(format_after("gray"), Format::gray16);
  EXPECT_EQ(format_after("swizzle(rgb1)"), Format::rgba64);
  EXPECT_EQ(format_after("normalize(0.5, 0.5)"), Format::rgbf32);
  EXPECT_EQ(format_after("to(u8)"), Format::rgb24);
  EXPECT_EQ(format_after("to(planar)"), Format::parse("u16 rgb planar"));
}

TEST(Yuv, AnUntaggedOutputInheritsTheTags) {
  const Image image = yuv444({128, 128, 178}, "bt709");
  EXPECT_THAT(bytes_of(run_into(Format::yuv444p, "to(f32)", image)), ElementsAre(128, 128, 178));
  // (219.8, 103.8, 130.4) in BT.601.
  EXPECT_THAT(bytes_of(run("to(bt601)", image)), ElementsAre(138, 122, 177));
  EXPECT_THAT(bytes_of(run_into(Format::parse("yuv444p bt601"), "", image)), ElementsAre(138, 122, 177));
}

TEST(Yuv, TheTagsOfToComeBeforeTheInputs) {
  const Image image = yuv444({128, 128, 178}, "bt709");
  EXPECT_THAT(bytes_of(run_into(Format::yuv444p, "to(bt601)", image)), ElementsAre(138, 122, 177));
  EXPECT_EQ(run("to(f32) | to(nv12, full)", image).format(), Format::parse("nv12 bt709 full left"));
}

TEST(Yuv, AnOddCropGoesThroughRgbUnclamped) {
  const Frame frame = random_frame(packing("nv12"), 8, 6);
  const Image image = image_from(frame, packing("nv12"));
  const Image rgb = image_of({8, 6, Format::rgbf32},
                             decoded(frame, packing("nv12"), every_tagging().front(), false, false));
  const Frame expected = encoded(run("crop(1, 2, 4, 4)", rgb), packing("nv12"), every_tagging().front());
  EXPECT_THAT(codes_of(run("crop(1, 2, 4, 4)", image), packing("nv12")),
              Pointwise(DoubleNear(0.501), Frame(expected).in_memory(packing("nv12"))));
}

TEST(Yuv, AlphaIsDroppedGreySpreadsAndColoursClampFirst) {
  EXPECT_THAT(bytes_of(run_into(Format::yuv444p, "", rgba({255, 0, 0, 7}))), ElementsAre(81, 90, 240));
  EXPECT_THAT(bytes_of(run_into(Format::yuv444p, "", grey({255}))), ElementsAre(235, 128, 128));
  EXPECT_THAT(bytes_of(run_into(Format::yuv444p, "", row_of(Format::rgbf32, {9, -1, NAN}))),
              ElementsAre(81, 90, 240));
  EXPECT_THAT(bytes_of(run_into(Format::yuv444p, "", row_of(Format::grayi32, {255}))),
              ElementsAre(235, 128, 128));
}

TEST(Yuv, TheLowBitsOfP010AreIgnored) {
  const std::array<std::uint16_t, 3> samples{(64 << 6) + 63, (512 << 6) + 63, (512 << 6) + 1};
  EXPECT_THAT(run("to(f32)", {.data = samples.data(), .width = 1, .height = 1, .format = Format::p010}),
              PixelsAre(0, 0, 0));
}

TEST(Yuv, PlanesMayLieAnywhereAndTheirPaddingIsLeftAlone) {
  std::array<std::uint8_t, 6> y{1, 1, 1, 1, 1, 1};
  std::array<std::uint8_t, 2> u{2, 2};
  std::array<std::uint8_t, 2> v{3, 3};
  const View view{.data = y.data(),
                  .width = 2,
                  .height = 2,
                  .pitch = 3,
                  .format = Format::yuv420p,
                  .plane1 = {&u[1]},
                  .plane2 = {v.data()}};
  Pipeline().run(image_of({2, 2, Format::rgb24}, {255, 0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0}), view);
  EXPECT_THAT(y, ElementsAre(81, 81, 1, 81, 81, 1));
  EXPECT_THAT(u, ElementsAre(2, 90));
  EXPECT_THAT(v, ElementsAre(240, 3));
  EXPECT_THAT(bytes_of(run("to(nv21)", view)), ElementsAre(81, 81, 81, 81, 240, 90));
}

TEST(Yuv, APointwiseChainBetweenEvenFramesIsOneKernel) {
  for (const char* name : {"nv12", "nv12 topleft", "p010", "yuv420p", "yuv422p", "yuv444p", "yuyv422"}) {
    const View frame{.width = 3840, .height = 2160, .format = Format::parse(name)};
    const std::string text = Pipeline::parse("invert | gamma(2.2)").explain(frame, frame);
    EXPECT_THAT(text, AllOf(HasSubstr("kernel 1"), Not(HasSubstr("kernel 2")))) << name;
  }
}

TEST(Yuv, ThePixelsOfABlockShareTheirChroma) {
  const View frame{.width = 64, .height = 48, .format = Format::parse("nv12 center nearest")};
  const std::string text = Pipeline::parse("invert").explain(frame, frame);
  EXPECT_EQ(std::ranges::distance(std::views::split(text, std::string_view("load("))) - 1, 4) << text;
  // The block's chroma lies at its own position, so both samples are plain inputs.
  EXPECT_EQ(std::ranges::distance(std::views::split(text, std::string_view("to_float(in"))) - 1, 2) << text;
}

TEST(Yuv, ToRefusesWhatDoesNotGoTogether) {
  EXPECT_THAT(refusal("to(nv12, f32)", rgb({1, 2, 3})), HasSubstr("give it alone"));
  EXPECT_THAT(refusal("to(bt709)", rgb({1, 2, 3})), HasSubstr("to(nv12, bt709)"));
  EXPECT_THAT(refusal("to(yuv420)", rgb({1, 2, 3})), HasSubstr("did you mean 'yuv420p'"));
}

}  // namespace
}  // namespace pf::test
