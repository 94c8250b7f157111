// Where a pipeline's pixels lie in its input.
#include "api/internal.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

constexpr Shape input{40, 30, Format::rgbf32};

std::optional<Matrix> matrix_of(std::string_view text) {
  return api::source_matrices(Pipeline::parse(text), input, {}).back();
}

TEST(SourceMatrix, TellsWhereAnImageOfCoordinatesIsRead) {
  const Image coordinates = run("generate(40, 30) { return vec3(x, y, 0); }");
  for (const char* text :
       {"", "gaussian(1) | median(3)", "flip | crop(3, 2, 30, 20) | transpose",
        "pad(3, 1) | rotate(90, expand=true)", "rotate(20)", "resize(80, 90, linear) | pyrdown", "pyrup",
        "letterbox(80, 80, linear)", "resize(60, 90, linear, fit=cover)",
        "warp_perspective([1, 0.1, 2, 0, 0.9, 1, 0.001, 0, 1])",
        "param zoom = 2; map(sample(p, (vec2(x, y) - size / 2.0) / zoom + size / 2.0))",
        "param a = 0.3; map(sample(p, mat2(cos(a), sin(a), -sin(a), cos(a)) * vec2(x, y)))",
        "map((at(p, 1, 0) + at(p, 3, 2)) / 2.0)",
        "small = in | pyrdown; generate(9, 9) { return at(small, x, 2); }"}) {
    const Image found = run(text, coordinates);
    const int x = found.width() / 2 + 1;
    const int y = found.height() / 2 - 2;
    const Numbers place = samples_of(found.view().crop(x, y, 1, 1));
    const Matrix m = matrix_of(text).value_or(Matrix{});
    const auto apply = [&](int row) { return m[row][0] * x + m[row][1] * y + m[row][2]; };
    EXPECT_NEAR(apply(0) / apply(2), place[0], 1e-3) << text;
    EXPECT_NEAR(apply(1) / apply(2), place[1], 1e-3) << text;
  }
}

TEST(SourceMatrix, ABlurInALoopMovesNothing) {
  EXPECT_EQ(matrix_of("map { vec3 sum = vec3(0); for (float d = -90.0; d <= 90.0; d += 1.0) sum += at(p, d, "
                      "0.0); return sum; }")
                .value_or(Matrix{})[0][0],
            1);
}

TEST(SourceMatrix, ThereIsNoneWherePixelsMoveInOtherWays) {
  for (const char* text : {"map(sample(p, vec2(x * y, y)))", "map(p + sample(p, vec2(x, y) / 2.0))",
                           "map(sample(p, p.rg * size))", "m = in | swizzle(rg); in | remap(m) | flip"})
    EXPECT_EQ(matrix_of(text), std::nullopt) << text;
}

}  // namespace
}  // namespace pf::test
