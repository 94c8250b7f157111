// What pixel code refuses, in which words, and where the caret stands.
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

std::string parse_error(const std::string& text) {
  return error_of(Error::Kind::pipeline, [&] { static_cast<void>(Pipeline::parse(text)); });
}

std::string times(int n, const std::string& text) {
  std::string all;
  while (n-- > 0) all += text;
  return all;
}

TEST(PixelCodeErrors, AreFoundByTheParserWithTheirPlace) {
  // A $ marks the caret.
  const std::vector<std::pair<std::string, std::string>> cases{
      {"map(p + 114$/255)", "114/255 divides integers, which gives 0; write 114.0/255"},
      {"map($texture(iChannel0, size))", "texture is not supported"},
      {"map($dFdx(p))", "dFdx is not supported"},
      {"map(1 $\u2212 p)", "\u2212 is a typographic character; type -"},
      {"map { return p * $0,5; }", "decimals take a point, not a comma; write 0.5"},
      {"map { $discard; }", "discard is not supported"},
      {"map { $double d = 1; return p; }", "there is no f64"},
      {"map { $uniform float u; return p; }", "values come from outside as params"},
      {"map { float a[2]$[2]; return p; }", "arrays of arrays are not supported"},
      {"map { float f(float a) { return $f(a); } return p; }", "recursion is not supported"},
      {"map { void g(); void f() { g(); } void g() { $f(); } return p; }", "recursion is not supported"},
      {"map { void g(); $g(); return p; }", "g is declared, but never defined"},
      {"map { void f() {} void $f() {} return p; }", "f() is defined twice"},
      {"map { float $f() {} return p; }", "f never returns its value"},
      {"map { void unused() { int i = $1.5; } return p; }", "expected int, not float; int(...) converts it"},
      {"map { if (false) { vec2 v; v.$z = 1; } return p; }", "vec2 has no .z"},
      {"map { void f(vec2 a) {} $f(1); return p; }", "f takes (vec2), not (int)"},
      {"map { void f(out float a) {} f($1.); return p; }", "only a variable can be assigned to"},
      {"map { const float k = 1; $k = 2; return p; }", "'k' is read-only"},
      {"map { vec2 v; v.xx $= v; return p; }", "repeats a component"},
      {"map { float a[2]; return a[$2]; }", "float[2] has no element 2"},
      {"map { float a[$x]; return p; }", "length must be a constant integer"},
      {"map { struct S { float radius; } s; return s.$radios; }", "did you mean 'radius'?"},
      {"map { float a; int $a; return p; }", "'a' is declared twice"},
      {"map { if ($x) return p; return p; }", "expected bool, not int"},
      {"map { $break; }", "break belongs inside a loop or a switch"},
      {"map { switch (x) { case 1: case $1: break; } return p; }", "this case comes twice"},
      {"map { $if (x > 1) return p; }", "must end by returning the pixel"},
      {"map { $p }", "must end by returning the pixel"},
      {"map { if (x > 1) return 0; return $vec2(1); }", "returns vec2, but an earlier return gives float"},
      {"map { return p $}", "expected ';', but the code ends"},
      {"map { return p; $# a comment }", "in pixel code, // starts a comment"},
      {"map ${ return p;", "this '{' has no '}'"},
      {"map { $/* return p; }", "no closing */"},
      {"map {#$include <a> }", "#include is not supported"},
      {"map($mat2(1))", "a pixel is a float or a vector, not mat2"},
      {"map(vec2(1) $+ vec3(1))", "+ does not take vec2 and vec3"},
      {"map(p $% 2)", "mod(a, b) is for floats"},
      {"map($vec3(1, 2))", "vec3 takes 3 numbers, but gets 2"},
      {"map($lerp(p, p, 1))", "did you mean 'mix'?"},
      {"map($dot(p))", "dot does not take (vec"},
      {"map { auto $q; return p; }", "auto takes its type from a value"},
      {"map($vec(vec3(1), 2, 3))", "vec does not take (vec3, int, int)"},
      {"map(($float) x)", "write float(value)"},
      {"map($1.2.3)", "malformed number"},
      {"map($4294967296)", "does not fit in 32 bits"},
      {"map($at(1))", "at takes an offset"},
      {"map(p$; 1)", "statements go in braces"},
      {"map(p.rgb + p.a + $sine(1))", "unknown function 'sine'"},
      {"param amount = 1; map(p * $amuont)", "did you mean 'amount'?"},
      {"map(p, fill=$1)", "fill goes with border=constant"},
      {"map(a) with(a=$b)", "unknown param or image 'b'"},
      {"generate(1, 1) { return $p; }", "generate has no input"},
      {"gamma(2) ${ return p; }", "gamma takes no pixel code"},
  };
  for (auto [text, words] : cases) {
    const std::size_t caret = text.find('$');
    text.erase(caret, 1);
    const std::string message = parse_error(text);
    EXPECT_THAT(message, HasSubstr(words)) << text;
    EXPECT_THAT(message, HasSubstr("pipeline:1:" + std::to_string(caret + 1) + ": ")) << text;
  }
}

TEST(PixelCodeText, IsReadHoweverItsLinesEnd) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (const char* line :
         {"map {", "#define TWICE \\", "2 *", "// c", "p = TWICE\u200B\u2009p; // c", "return p; }"})
      text += line + end;
    EXPECT_THAT(run(text, floats({3})), PixelsAre(6)) << text;
  }
}

TEST(PixelCodeErrors, ShowTheLine) {
  EXPECT_EQ(parse_error("map {\n  float a = 1\n  return a;\n}"),
            "pipeline:2:14: expected ';'\n    float a = 1\n               ^");
}

TEST(PixelCodeErrors, ThatDependOnTheImageWaitForIt) {
  EXPECT_THAT(refusal("map(p.a)", rgb({1, 2, 3})), HasSubstr("1:7: vec3 has no .a"));
  EXPECT_THAT(refusal("half = pyrdown; in | map(p - half)", grey({1, 2, 3, 4})),
              HasSubstr("the image is 4x1, but half is 2x1; resize it, or read it with at or sample"));
}

TEST(PixelCodeErrors, BoundWhatTheTextCanAskFor) {
  std::string macros = "#define A0 p+\n";
  std::string calls = "float f0(float a) { return a + 1; }";
  std::string chain = calls;
  for (int i = 1; i <= 500; ++i) {
    const std::string next = std::to_string(i);
    const std::string last = std::to_string(i - 1);
    macros.append("#define A").append(next).append(times(2, " A" + last)).append("\n");
    calls.append("float f")
        .append(next)
        .append("(float a) { return a")
        .append(times(2, "+f" + last + "(a)"))
        .append("; }");
    chain.append("float f").append(next).append("(float a) { return f").append(last).append("(a); }");
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {"return " + times(9999, "(") + "p" + times(9999, ")") + ";", "nests at most 256 deep"},
      {"return " + times(9999, "p+") + "p;", "nests at most 256 deep"},
      {"return " + times(9999, "-") + "p;", "nests at most 256 deep"},
      {times(9999, "{") + times(9999, "}"), "nests at most 256 deep"},
      {times(9999, "if (true) ") + ";", "nests at most 256 deep"},
      {"#if " + times(9999, "(") + "\n", "nests at most 256 deep"},
      {"#define F(a) a\n" + times(300, "F(") + times(300, ")"), "nests at most 256 deep"},
      {macros + "return A500 p;", "macros make this code too long"},
      {calls.substr(0, calls.find("float f41(")) + "return f40(p.x);", "this code is too large"},
      {chain + "return f500(p.x);", "with its calls inlined, pixel code nests at most"},
      {"mat4 a[2000000000]; return p;", "an array holds at most 16,384 numbers"},
  };
  for (const auto& [code, words] : cases) EXPECT_THAT(parse_error("map {\n" + code + "}"), HasSubstr(words));
}

}  // namespace
}  // namespace pf::test
