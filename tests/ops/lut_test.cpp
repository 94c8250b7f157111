// Colour lookup tables, and the reading of .cube files.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "ops/cube.hpp"
#include "support/pixels.hpp"
#include "support/scratch_file.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using Color = std::array<double, 3>;

Color entry_of(const ops::CubeTable& table, std::array<int, 3> at) {
  const auto [r, g, b] = table.entries.at(at[0] + table.size * (at[1] + table.size * at[2]));
  return {r, g, b};
}

struct Position {
  std::array<int, 3> cell;
  Color fraction;
};

Position position_in(const ops::CubeTable& table, const Color& color) {
  Position at{};
  for (int c = 0; c < 3; ++c) {
    const double t =
        std::clamp((color[c] - table.low[c]) / (table.high[c] - table.low[c]), 0.0, 1.0) * (table.size - 1);
    at.cell[c] = std::min(static_cast<int>(t), table.size - 2);
    at.fraction[c] = t - at.cell[c];
  }
  return at;
}

Color through_curves(const ops::CubeTable& table, Color color) {
  const auto [cell, fraction] = position_in(table, color);
  for (int c = 0; c < 3; ++c)
    color[c] = std::lerp(table.entries[cell[c]][c], table.entries[cell[c] + 1][c], fraction[c]);
  return color;
}

Color tetrahedral(const ops::CubeTable& table, const Color& color) {
  Position at = position_in(table, color);
  std::array axes{0, 1, 2};
  std::ranges::sort(axes, std::greater(), [&](int axis) { return at.fraction[axis]; });
  Color result = entry_of(table, at.cell);
  for (const int axis : axes) {
    const Color before = entry_of(table, at.cell);
    ++at.cell[axis];
    for (int c = 0; c < 3; ++c) result[c] += at.fraction[axis] * (entry_of(table, at.cell)[c] - before[c]);
  }
  return result;
}

Color trilinear(const ops::CubeTable& table, const Color& color) {
  Color result{};
  for (int corner = 0; corner < 8; ++corner) {
    auto [cell, fraction] = position_in(table, color);
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const int far = corner >> axis & 1;
      cell[axis] += far;
      weight *= far != 0 ? fraction[axis] : 1 - fraction[axis];
    }
    for (int c = 0; c < 3; ++c) result[c] += weight * entry_of(table, cell)[c];
  }
  return result;
}

/// On inputs from 0 to 1 in codes, and from -1 to 4 in floats. Alpha has to stay.
void expect_looks_up(const std::string& path, const ops::Cube& cube, double extra = 0) {
  const Shape floats{40, 25, {.type = SampleType::f32, .order = "rgba"}};
  Numbers wide = fractions_of(noise(floats));
  for (double& v : wide) v = 5 * v - 1;
  for (const auto& [name, interpolate] :
       {std::pair{"tetrahedral", &tetrahedral}, {"trilinear", &trilinear}}) {
    for (const Image& input : {noise({40, 25, Format::bgra}), image_of(floats, wide)}) {
      Numbers exact = fractions_of(input);
      for (auto pixel = exact.begin(); pixel != exact.end(); pixel += 4) {
        Color color{pixel[0], pixel[1], pixel[2]};
        if (cube.curves.size != 0) color = through_curves(cube.curves, color);
        if (cube.lattice.size != 0) color = interpolate(cube.lattice, color);
        std::ranges::copy(color, pixel);
      }
      EXPECT_TRUE(is_accurate(lut(path, name)(input), exact, extra)) << path << ' ' << name;
    }
  }
}

/// Fills a table with entries that follow no pattern, and returns their lines.
std::string fill(ops::CubeTable& table, int entries) {
  std::string lines;
  const Numbers numbers = fractions_of(noise({entries, 1, Format::rgbf32}));
  for (auto v = numbers.begin(); v != numbers.end(); v += 3) {
    table.entries.push_back({static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])});
    lines += fmt::format("{} {} {}\n", v[0], v[1], v[2]);
  }
  return lines;
}

constexpr std::string_view negative = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n";
constexpr std::string_view swap_red_and_blue =
    "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";

TEST(Lut, InterpolatesALattice) {
  ops::Cube cube{{}, {.size = 5}};
  const ScratchFile file("Lattice.cube", "LUT_3D_SIZE 5\n" + fill(cube.lattice, 125));
  expect_looks_up(file.path(), cube);
}

TEST(Lut, InterpolatesCurvesOverADomainForEachColour) {
  ops::Cube cube{{6, {-1, 0, 0.25}, {3, 1, 0.75}}, {}};
  const ScratchFile file("curves.cube",
                         "DOMAIN_MIN -1 0 .25\nDOMAIN_MAX 3 1 .75\nLUT_1D_SIZE 6\n" + fill(cube.curves, 6));
  expect_looks_up(file.path(), cube);
}

TEST(Lut, AppliesTheShaperFirst) {
  ops::Cube cube{{4, {-0.5, -0.5, -0.5}, {2, 2, 2}}, {3, {0.1, 0.1, 0.1}, {1.1, 1.1, 1.1}}};
  const std::string header =
      "LUT_3D_SIZE 3\nLUT_3D_INPUT_RANGE 0.1 1.1\nLUT_1D_SIZE 4\nLUT_1D_INPUT_RANGE -0.5 2\n";
  const ScratchFile file("shaper.cube", header + fill(cube.curves, 4) + fill(cube.lattice, 27));
  expect_looks_up(file.path(), cube);
}

TEST(Lut, RedVariesFastestAndWildInputsStayInside) {
  const ScratchFile file("swap.cube", swap_red_and_blue);
  for (const char* interpolation : {"tetrahedral", "trilinear"}) {
    const Pipeline swap = lut(file.path(), interpolation);
    EXPECT_THAT(swap(rgb({10, 20, 30, 255, 255, 255, 9, 9, 200})),
                PixelsAre(30, 20, 10, 255, 255, 255, 200, 9, 9));
    EXPECT_THAT(swap(row_of(Format::rgbf32, {NAN, 0.5, INFINITY, -INFINITY, 1e30, NAN})),
                PixelsAre(1, 0.5, 0, 0, 1, 0));
  }
}

TEST(Lut, MakesColourOfGrey) {
  const ScratchFile file("tint.cube", "LUT_1D_SIZE 2\n0 0 0\n1 0.5 0\n");
  EXPECT_THAT(lut(file.path())(row_of({.order = "ya"}, {100, 7})), PixelsAre(100, 50, 0, 7));
}

TEST(Lut, APipelineKeepsTheFileItWasMadeWith) {
  const ScratchFile file("changing.cube", negative);
  const Pipeline before = lut(file.path());
  file.write(swap_red_and_blue);
  const Pipeline after = lut(file.path());
  file.write("");
  EXPECT_THAT(before(rgb({10, 20, 30})), PixelsAre(245, 235, 225));
  EXPECT_THAT(after(rgb({10, 20, 30})), PixelsAre(30, 20, 10));
  EXPECT_THAT((before | after)(rgba({10, 20, 30, 40})), PixelsAre(225, 235, 245, 40));
}

TEST(Lut, TextAndFilesMakeThePipelineAgain) {
  const auto with = [](std::string_view table) {
    return Pipeline::parse("lut(look)", "", {{"look", table}});
  };
  const Pipeline joined = with(negative) | with(swap_red_and_blue) | with(negative) | with(negative);
  EXPECT_EQ(joined.text(), "lut(look) | lut(\"look (2)\") | lut(look) | lut(look)");
  ASSERT_EQ(joined.files().size(), 2);
  EXPECT_EQ(joined.files()[1].value, swap_red_and_blue);
  EXPECT_THAT(Pipeline::parse(joined.text(), "", joined.files())(rgb({10, 20, 30})),
              PixelsAre(225, 235, 245));
}

TEST(Cube, IsReadHoweverItWasSaved) {
  for (const char* text :
       {"\uFEFFLUT_1D_SIZE 2\r\n1 1 1\r\n0 0 0\r\n", "LUT_1D_SIZE 2\r1 1 1\r0 0 0",
        "\n# caf\xE9\ntitle \"No. #1, 0,5\"\n\n lut_1d_size\t2 # two\n\n1.0\t+1  1e0 \n#\n0. -0 .0\n\n",
        "Kodak 2383, warm\nLUT_1D_SIZE 2\n1 1 1\n0 0 0\n",
        "2024 look\nLUT_1D_SIZE\u00A02\n1\u202F1 1\u200B\n0 0 0\n",
        "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 1\nDOMAIN_MAX 1 1 1\n1 1 1\n0 0 1e-60\n"}) {
    const ScratchFile file("saved.cube", text);
    EXPECT_THAT(lut(file.path())(rgb({10, 20, 30})), PixelsAre(245, 235, 225)) << text;
  }
}

TEST(Cube, AFaultIsNamedWithItsFileAndLine) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", ":1: a .cube file needs LUT_3D_SIZE or LUT_1D_SIZE"},
           {"LUT_1D_SIZE 2\r\n\r\n0,5 0 0\r\n", ":3: '0,5' has a comma; decimals take a point"},
           {"LUT_1D_SIZE 2\n\u22120.5 0 0\n", ":2: \u2212 is a typographic character; type -"},
           {"TITLE a\n; remark\n" + std::string(negative), ":2: ';' is not a number"},
           {"LUT_1D_SIZE 2\n+-1 0 0\n", ":2: '+-1' is not a number"},
           {"DOMIAN_MAX 2 2 2\n" + std::string(negative), ":1: unknown keyword 'DOMIAN_MAX'"},
           {std::string(5'000'000, '\n'), ":4194304: 4,194,304 bytes in a row hold no entry"},
           {"LUT_1D_SIZE 2\n0 0\n", ":2: an entry takes 3 numbers, not 2"},
           {"LUT_1D_SIZE 2\n0 0 0x\n", ":2: '0x' is not a number"},
           {"LUT_1D_SIZE 2\nnan 0 0\n", ":2: 'nan' is not a finite number"},
           {"LUT_1D_SIZE 2\n0 1e39 0\n", ":2: '1e39' is not a finite number"},
           {"LUT_3D_SIZE 256\n0 0 0\n", ":2: the file ends after 1 of the 16,777,216 entries"},
           {"LUT_3D_SIZE 4000000000\n", ":1: LUT_3D_SIZE must be a whole number from 2 to 256"},
           {"LUT_1D_SIZE 1\n0 0 0\n", ":1: LUT_1D_SIZE must be a whole number from 2 to 65,536"},
           {"LUT_1D_SIZE 2\nLUT_1D_SIZE 3\n", ":2: LUT_1D_SIZE is given twice"},
           {"LUT_3D_SIZ 2\n", ":1: unknown keyword 'LUT_3D_SIZ'; did you mean 'LUT_3D_SIZE'?"},
           {std::string(negative) + "0 0 0\n", ":4: there are more entries than the 2"},
           {std::string(negative) + "DOMAIN_MAX 2 2 2\n", ":4: 'DOMAIN_MAX' stands among the entries"},
           {"DOMAIN_MIN 0 1 0\n" + std::string(negative), ":3: the domain above runs from 1 to 1"},
           {"DOMAIN_MAX 2 2 2\nLUT_1D_INPUT_RANGE 0 1\n" + std::string(negative),
            ":4: DOMAIN_MAX and LUT_1D_INPUT_RANGE"},
           {std::string("\xFF\xFEL\0U\0", 6), ":1: this is binary or UTF-16"},
           {std::string(100'000, '1'), ":1: the line is too long"}}) {
    const ScratchFile file("bad.cube", text);
    EXPECT_THAT(error_of(Error::Kind::file, [&] { lut(file.path()); }), HasSubstr(file.path() + message));
  }
}

TEST(Cube, IsParsedFromMemory) {
  const ops::CubeTable curves = ops::parse_cube("LUT_1D_SIZE 2\nDOMAIN_MAX 2 3 4\n1 .5 0\n0 0 -2", "").curves;
  EXPECT_EQ(curves.high, (Color{2, 3, 4}));
  EXPECT_EQ(curves.entries, (std::vector<std::array<float, 3>>{{1, 0.5, 0}, {0, 0, -2}}));
  EXPECT_THAT(error_of(Error::Kind::file, [] { ops::parse_cube("\n1", "text"); }), HasSubstr("text:2: "));
}

TEST(Cube, VideoRangeHasBlackAt64AndWhiteAt940) {
  const Image input = row_of(Format::rgbf32, {0, 0.5, 1});
  const auto through = [&](const std::string& keywords) {
    const ScratchFile file("video.cube", "LUT_1D_SIZE 2\n" + keywords + "\n0 0 0\n1 1 1");
    return lut(file.path())(input);
  };
  EXPECT_THAT(through("LUT_IN_VIDEO_RANGE"), PixelsNear({64.0 / 1023, 502.0 / 1023, 940.0 / 1023}, 1e-6));
  EXPECT_THAT(through("LUT_OUT_VIDEO_RANGE"), PixelsNear({-64.0 / 876, 447.5 / 876, 959.0 / 876}, 1e-6));
  EXPECT_THAT(through("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE"), PixelsNear({0, 0.5, 1}, 1e-6));
}

TEST(Cube, AMissingFileOrAFolderIsAFileError) {
  EXPECT_THAT(error_of(Error::Kind::file, [] { lut("No such.cube"); }),
              HasSubstr("No such.cube: cannot read the LUT: No such"));
  EXPECT_THAT(error_of(Error::Kind::file, [] { lut("."); }), HasSubstr("directory"));
}

TEST(Cube, FilesFromOtherProgramsAreApplied) {
  const std::filesystem::path folder = "../shared/images/cube";
  if (!exists(folder)) GTEST_SKIP() << folder << " is missing";
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    ops::TextFile text(file.path(), "the LUT");
    const ops::Cube cube = ops::read_cube(text);
    // Full scale is the largest entry, which is far above 1 in a table that decodes a logarithm.
    float largest = 1;
    for (const auto& entry : cube.curves.entries) largest = std::max(largest, std::ranges::max(entry));
    expect_looks_up(file.path(), cube, 4e-6 * largest);
  }
}

}  // namespace
}  // namespace pf::test
