// Pixel code among params, images and other ops, and the shape of what it traces to.
#include "support/pixels.hpp"
#include "support/scratch_file.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string plan_of(std::string_view text, const RunOptions& options = {}) {
  const Pipeline pipeline = Pipeline::parse(text);
  const Image input = floats(Numbers(8));
  Image output(pipeline.output_shape(input.shape()));
  return pipeline.explain(input, output, options);
}

TEST(Map, TheReturnedTypeSetsTheChannels) {
  EXPECT_THAT(run("map(1 - p)", rgba({0, 55, 255, 5})), PixelsAre(255, 200, 0, 250));
  EXPECT_THAT(run("MAP(p.g)", rgb({1, 2, 3})), PixelsAre(2));
  EXPECT_THAT(run("map(vec4(p.bgr, 1)) # opaque", rgb({1, 2, 3})), PixelsAre(3, 2, 1, 255));
  EXPECT_THAT(run("map(p.r)", row_of(Format::bgr24, {1, 2, 3})), PixelsAre(1));
}

TEST(Generate, KnowsItsPositionAndSize) {
  const Image image = run("generate(2, 2) { return vec2(x / size.x, y); }");
  EXPECT_EQ(image.shape().format.type, SampleType::f32);
  EXPECT_THAT(image, PixelsAre(0, 0, 0.5, 0, 0, 1, 0.5, 1));
}

TEST(Map, ReadsParams) {
  const std::string text =
      "param n = 2; param on = true; param tint = [1, 2, 3]; param list = [1, 2, 4, 8, 16];"
      "map { float first(float a[3]) { return a[0]; } float s = on ? p : first(tint);"
      "      for (int i = 0; i < min(int(n), list.length()); i++) s += list[i]; return s * tint; }";
  EXPECT_THAT(run(text, floats({7})), PixelsAre(10, 20, 30));
  EXPECT_THAT(run(text, floats({7}), {.params = {{"n", 9}, {"on", false}}}), PixelsAre(32, 64, 96));
  EXPECT_THAT(run(text, floats({7}), {.params = {{"list", {5, 6}}}}), PixelsAre(18, 36, 54));
  EXPECT_THAT(run("param size = 3; map(p * size)", floats({2})), PixelsAre(6));
}

TEST(Map, ANewValueOfAParamIsTheSameKernel) {
  const Pipeline pipeline = Pipeline::parse(
      "param n = 2; param on = true; map { for (int i = 0; i < int(n); i++) if (on) p *= n; return p; }");
  const Image input = floats({1});
  Image output(input.shape());
  EXPECT_EQ(pipeline.cuda_source(input, output),
            pipeline.cuda_source(input, output, {.params = {{"n", 5}, {"on", false}}}));
}

TEST(Map, AtAndSampleFollowTheBorder) {
  const std::vector<std::pair<std::string, Numbers>> cases{
      {"map(at(-2, 0))", {4, 2, 1}},
      {"map(at(ivec2(1, 5)), wrap)", {2, 4, 1}},
      {"map(replicate) { return at(x * 1000000 - 1, 0); }", {1, 4, 4}},
      {"map(border=constant, fill=9) { return at(p, 0.6, 0); }", {2, 4, 9}},
      {"map(sample(vec2(x + .5, y)))", {1.5, 3, 2}},
      {"map(sample(x + .5, -.25), border=replicate)", {1.5, 3, 4}},
      {"map(sample(vec2(0) / 0) + sample(1e38, -1 / 0.))", {0, 0, 0}},
      {"map(at(0. / 0, 2147483647), border=constant)", {0, 0, 0}},
      {"one = crop(1, 0, 1, 1); in | map(at(one, 0, 0) + size(one).x + sample(one, x, 0))", {5, 3, 3}},
      {"invert | map(p + in + at(in, 1, 0))", {3, 5, 3}},
      {"generate(3, 1) { return sample(in, 2 - x, 0); }", {4, 2, 1}},
  };
  for (const auto& [text, expected] : cases)
    EXPECT_THAT(run(text, floats({1, 2, 4})), PixelsNear(expected, 0)) << text;
}

TEST(Map, SampleWeighsColourByAlpha) {
  EXPECT_THAT(run("map(sample(.5, 0))", rgba({200, 0, 0, 254, 0, 200, 0, 0})),
              PixelsAre(200, 0, 0, 127, 200, 0, 0, 127));
}

TEST(Map, JoinedPipelinesKeepTheirImagesApart) {
  const Pipeline each =
      Pipeline::parse("param k = 2; a = map(p * k); in | map { return a + in.r; // 3 in\n}");
  const Pipeline joined =
      Pipeline::parse("x = map(p + 1); x") | each | each | Pipeline::op("map", {{"", "p + x"}});
  EXPECT_THAT(joined(floats({1, 2})), PixelsAre(18, 28));
  EXPECT_THAT(run(joined.text(), floats({1, 2})), PixelsAre(18, 28));
  EXPECT_EQ(Pipeline::parse(joined.text()).text(), joined.text());
  EXPECT_THAT(error_of(Error::Kind::pipeline,
                       [] { Pipeline::parse("param x = 1; gamma(x)") | Pipeline::parse("map(x)"); }),
              HasSubstr("this code uses the built-in 'x'"));
}

TEST(Map, SmallBranchesAndLoopsLeaveNoControlFlow) {
  for (const char* text : {"map { if (p > 1) p = 2; else p *= p; return p > 0 && p < 1 ? p : 0; }",
                           "map { float f(float a) { if (a < 0) return 0; return a * a; } return f(p); }",
                           "map { float s; for (int j = -2; j <= 2; j++) for (int i = -2; i <= 2; i++) s += "
                           "at(i, j); return s; }",
                           "map { const bool slow = false; if (slow) while (p > 0) p--; return p; }"}) {
    EXPECT_THAT(plan_of(text), Not(testing::ContainsRegex("branch|loop\\(|variable"))) << text;
  }
}

TEST(Map, ACountedLoopKeepsOnlyWhatItChanges) {
  const std::string plan =
      plan_of("map { vec3 v = vec3(p); for (int i = 0; i < 99; i++) v.y = v.y * v.x + i; return v; }");
  EXPECT_THAT(plan, HasSubstr("loop(99)"));
  EXPECT_EQ(plan.find("variable("), plan.rfind("variable("));
}

TEST(Shader, RunsWithYUpwardAndTheParamsOfTime) {
  const ScratchFile file(
      "shader.glsl",
      "void mainImage(out vec4 c, in vec2 at) {\n"
      "  c = vec4(at / iResolution.xy, iTime + float(iFrame * 10) + iMouse.w + float(1/2), 0);\n}\n");
  const std::string text = "shader(\"" + file.path() + "\", 1, 2)";
  EXPECT_THAT(run(text), PixelsAre(0.5, 0.75, 0, 0.5, 0.25, 0));
  const RunOptions options{.params = {{"time", 2}, {"frame", 3}, {"mouse", {0, 0, 0, 100}}}};
  EXPECT_THAT(run(Pipeline::parse(text).text(), {}, options), PixelsAre(0.5, 0.75, 132, 0.5, 0.25, 132));
  EXPECT_THAT(run("param time = 5;" + text), PixelsAre(0.5, 0.75, 5, 0.5, 0.25, 5));

  file.write("void mainImage(out vec4 c, vec2 at) {\n  c = texelFetch(iChannel0, at, 0);\n}");
  EXPECT_THAT(refusal(text, {}), HasSubstr("shader.glsl:2:7: texelFetch is not supported"));
  file.write("void main() {}");
  EXPECT_THAT(refusal(text, {}), HasSubstr("a shader needs void mainImage"));
  EXPECT_THAT(error_of(Error::Kind::file, [] { run("shader(\"absent.glsl\", 1, 1)"); }),
              HasSubstr("absent.glsl: cannot read the shader"));
}

}  // namespace
}  // namespace pf::test
