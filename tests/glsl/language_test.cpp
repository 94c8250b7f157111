// What pixel code computes. Each case runs with p = 0, 1, 2 and 3, so that nothing folds and pixels part
// ways.
#include <cmath>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

struct Case {
  std::string code;
  Numbers expected;
};

void expect_all(const std::vector<Case>& cases, double tolerance = 0) {
  for (const auto& [code, expected] : cases) {
    SCOPED_TRACE(code);
    const bool is_block = code.find(';') != std::string::npos;
    EXPECT_THAT(run(is_block ? "map {\n" + code + "\n}" : "map(" + code + ")", floats({0, 1, 2, 3})),
                PixelsNear(expected, tolerance));
  }
}

/// A block around `statement` that is too costly to become a select, and changes nothing else.
std::string costly(const std::string& statement) {
  return "{ float unused = sin(p) + cos(p); " + statement + " }";
}

TEST(PixelCode, Operators) {
  expect_all({
      {"1 - p * 2 + 6 / 3", {3, 1, -1, -3}},
      {"p / 4 - -p", {0, 1.25, 2.5, 3.75}},
      {"(x - 2) * 7 / 2", {-7, -3, 0, 3}},
      {"(x + 6) % 4", {2, 3, 0, 1}},
      {"7 / x", {0, 7, 3, 2}},
      {"x << 2 | 1 ^ x & 2", {1, 5, 11, 15}},
      {"-16 >> x", {-16, -8, -4, -2}},
      {"~x + 010 + 0x10", {23, 22, 21, 20}},
      {"(0xFFFFFFFFu - uint(x)) >> 30", {3, 3, 3, 3}},
      {"uint(x - 1) > 2u", {1, 0, 0, 0}},
      {"(4000000000u + uint(x)) % 7u", {3, 4, 5, 6}},
      {"p > 0 && p < 3 ^^ x == 2 || !(x != 0)", {1, 1, 0, 0}},
      {"x < 1 ? 5 : x < 3 ? .5 : 1e1", {5, 0.5, 0.5, 10}},
      {"vec2(p, 1) == vec2(2, 1)", {0, 0, 1, 0}},
      {"int(p - 1.5) + int(bool(p))", {-1, 1, 1, 2}},
      {"int i = x; int j = i++; j += ++i; i--; return i * 10 + j;", {12, 24, 36, 48}},
      {"float a, b; a = b = p, b *= 3.f; return a + b;", {0, 4, 8, 12}},
      {"int n = 0; bool b = x > 1 && ++n > 0 || (n += 10) > 0; return n;", {10, 10, 1, 1}},
  });
}

TEST(PixelCode, AProductThatIsWrittenInASumIsNotRounded) {
  const double lost = std::ldexp(1, -26);  // (1 + 2^-13)^2 = 1 + 2^-12 + 2^-26
  const std::string start = "float a = 1 + min(p, 1) / 8192, c = 1 + min(p, 1) / 4096;";
  expect_all({{start + "return a * a - c;", {0, lost, lost, lost}},
              {start + "c -= a * a; return c;", {0, -lost, -lost, -lost}},
              {start + "float square = a * a; return square - c;", {0, 0, 0, 0}}});
}

TEST(PixelCode, VectorsAndMatrices) {
  expect_all({
      {"vec4 v = vec4(vec2(1, 2), p, 4); v.wx = v.zy; v.g++; return dot(v.stpq, vec4(1000, 100, 10, 1));",
       {2300, 2311, 2322, 2333}},
      {"vec4(5, 6, 7, 8).wzyx[x]", {8, 7, 6, 5}},
      {"vec3 v; v[x] = 1; return dot(v, vec3(1, 2, 4));", {1, 2, 4, 4}},
      {"(mat2(1, 2, 3, 4) * vec2(p, 1)).y", {4, 6, 8, 10}},
      {"(vec2(p, 1) * mat2(1, 2, 3, 4)).y", {4, 7, 10, 13}},
      {"mat2 m = mat2(1, 2, 3, 4); m *= mat2(0, 1, 2, 0); return m[x / 2][x % 2];", {3, 4, 2, 4}},
      {"(mat3x2(1, 2, 3, 4, 5, 6) * vec3(p, 1, 1)).x", {8, 9, 10, 11}},
      {"mat4(mat2(5))[x][x]", {5, 5, 1, 1}},
      {"determinant(mat3(p, 2, 0, 1, 3, 0, 7, 7, 2))", {-4, 2, 8, 14}},
      {"inverse(mat2(1, 2, 3, 4))[x / 2][x % 2]", {-2, 1, 1.5, -0.5}},
      {"transpose(outerProduct(vec2(1, 2), vec3(3, 4, p)))[1].z", {0, 2, 4, 6}},
      {"cross(vec3(1, 2, 3), vec3(4, 5, p)).x", {-15, -13, -11, -9}},
      {"any(lessThan(ivec2(x, 9), ivec2(2))) && !all(not(bvec2(x, 0)))", {0, 1, 0, 0}},
      {"mix(vec2(1, 2), vec2(3, 4), bvec2(x > 1, false)).x", {1, 1, 3, 3}},
  });
}

TEST(PixelCode, BuiltInFunctions) {
  const auto of = [](double (*f)(double)) { return Numbers{f(0), f(1), f(2), f(3)}; };
  expect_all({{"length(vec2(p, 4))", of([](double p) { return std::hypot(p, 4); })},
              {"normalize(vec2(p, 4)).x", of([](double p) { return p / std::hypot(p, 4); })},
              {"distance(vec2(p, 1), vec2(1, 3))", of([](double p) { return std::hypot(p - 1, 2); })},
              {"reflect(vec2(1, p), vec2(0, 1)).y", {0, -1, -2, -3}},
              {"refract(vec2(.6, -.8), vec2(0, 1), p).y", {-1, -0.8, 0, 0}},
              {"faceforward(1., p - 2, 1.)", {1, 1, -1, -1}},
              {"atan(p, -1)", of([](double p) { return std::atan2(p, -1); })},
              {"pow(vec2(1, p), .5).y", of([](double p) { return std::sqrt(p); })},
              {"mod(p - 2, 3) + sign(x - 1) + abs(x - 3)", {3, 4, 2, 2}},
              {"clamp(x, 1, 2) / 2 + int(min(uint(x - 1), 1u))", {1, 0, 2, 2}},
              {"float whole; float part = modf(p * -.75, whole); return whole * 10 + part;",
               {0, -.75, -10.5, -20.25}},
              {"intBitsToFloat(floatBitsToInt(p + 1) + (1 << 23))", {2, 4, 6, 8}},
              {"unpackHalf2x16(packHalf2x16(vec2(-1, p))).y", {0, 1, 2, 3}},
              {"float(packUnorm2x16(vec2(-1, p / 2.0)) >> 16)", {0, 32768, 65535, 65535}},
              {"float(packSnorm2x16(vec2(p - 2.0, 0)))", {32769, 32769, 0, 32767}},
              {"unpackUnorm2x16(0xFFFF0000u + uint(x)).y", {1, 1, 1, 1}},
              {"unpackSnorm2x16(x < 2 ? 0x8000u + uint(x) : 0x7FFFu).x", {-1, -1, 1, 1}},
              {"int(isnan(p / p)) + 2 * int(isinf(1 / (p - 1)))", {1, 2, 0, 0}}},
             2e-6);
}

TEST(PixelCode, StructsAndArrays) {
  expect_all({
      {"const float a[] = float[](5, 6, 7); return a[x] + a.length();", {8, 9, 10, 10}},
      {"int[3] a = {5, 6, 7}; return a[x - 2];", {5, 5, 5, 6}},
      {"const bool a[3] = bool[3](true, false, true); return a[x];", {1, 0, 1, 1}},
      {"const int n = 2; vec2 a[n * 2]; a[x].y = 3; a[3 - x].x++; return a[1].x + a[1].y;", {0, 3, 1, 0}},
      {"struct A { int n; float v[2]; }; struct B { A a[2]; bool on; } b;"
       "b.a[x / 2].v[x % 2] = 7; B c = b; c.a[1].n = 1; return c.a[1].v[0] + c.a[1].n + float(b == c);",
       {1, 1, 8, 1}},
      {"struct S { float a; int b; }; S s = x > 1 ? S(p, 2) : S(1, x); return s.a * s.b;", {0, 1, 4, 6}},
  });
}

TEST(PixelCode, Functions) {
  expect_all({
      {"float f(float a) { return 1; } float f(int a) { return 2; } float f(vec2 a) { return 3; }"
       "return f(p) * 100 + f(x) * 10 + f(ivec2(x));",
       {123, 123, 123, 123}},
      {"float g(float); float f(float a) { return g(a) + g(g(a)); } float g(float a) { return a + 1; } "
       "return f(p);",
       {3, 5, 7, 9}},
      {"void f(float a, out float b, inout float c) { b += a; c += a; a = 9; }"
       "vec3 v = vec3(p, 5, 5); f(v.x, v.y, v.z); return v.x + v.y * 10 + v.z * 100;",
       {500, 611, 722, 833}},
      {"int calls; void f(void) { if (x == 0) return; calls++; } f(); if (x > 2) f(); return calls;",
       {0, 1, 1, 2}},
      {"float f(float a) { if (a < 1) return 5; if (a > 2) { a = 0; } else if (a < 2) return 6; return a; }"
       "return f(p);",
       {5, 6, 2, 0}},
      {"vec2 max(vec2 a) { return max(a, a.yx); } return max(vec2(p, 2)).x;", {2, 2, 2, 3}},
      {"float x = 7; { float x = x + p; p = x; } return p + x;", {14, 15, 16, 17}},
  });
}

TEST(PixelCode, BranchesAgreeAsSelectsAndAsBlocks) {
  for (const auto& wrap : {+[](const std::string& s) { return "{" + s + "}"; }, costly}) {
    expect_all({
        {"float a = 1, b = 2; if (x < 2)" + wrap("a = b + p;") + "else" + wrap("b = a + p;") +
             "return a * 10 + b;",
         {22, 32, 13, 14}},
        {"if (x == 1)" + wrap("return 9;") + "else if (x > 1)" + wrap("p *= 2; if (x == 3) return -p;") +
             "return p;",
         {0, 9, 4, -6}},
        {"float f(inout float a) { a++; if (a > 2)" + wrap("a *= 2; return 1;") + "a += 10; return 2; }" +
             "float r = f(p); return p * 10 + r;",
         {112, 122, 61, 81}},
        {"int n; switch (x) { case 0: n = 1; default:" + wrap("n += 10;") + "break; case 2: case 7:" +
             wrap("n = 5; if (p > 0) break; n = 6;") + "case 3: n += 100; } return n;",
         {11, 10, 5, 100}},
        {"int n; for (int i = 0; i < 4; i++) { if (i == x)" + wrap("n += 100; continue;") +
             "n += i; } return n;",
         {106, 105, 104, 103}},
        {"int n; for (int i = 0; i < 99; i++) { n++; if (i == x)" + wrap("n *= 2; break;") +
             "n++; } return n;",
         {2, 6, 10, 14}},
    });
  }
}

TEST(PixelCode, Loops) {
  const auto sum = [](const std::string& head) {
    return "float s; for (" + head + ") s += float(i); return s;";
  };
  expect_all({
      {sum("int i = 0; i < x; i++"), {0, 0, 1, 3}},
      {sum("int i = -x; i <= 4; i += 3"), {3, 1, 3, 0}},
      {sum("int i = 5; i > x; i -= 2"), {9, 8, 8, 5}},
      {sum("uint i = 3u; i >= uint(x + 1); --i"), {6, 5, 3, 0}},
      {sum("int i = 0; i < 100; ++i"), {4950, 4950, 4950, 4950}},
      {sum("int i = 0; i < 100 && s < p * 2; ++i"), {0, 3, 6, 6}},
      {sum("int i = 1; i < p * 3; i *= 2"), {0, 3, 7, 15}},
      {sum("float i = 0; i < 1; i += .25"), {1.5, 1.5, 1.5, 1.5}},
      {sum("float i = 50; i >= 0; i--"), {1275, 1275, 1275, 1275}},
      {sum("float i = p; i < 3; i++"), {3, 3, 2, 0}},
      {"int n; for (int i = -2000000000; i < 2000000000; i += 1000000000) n += x; return n;", {0, 4, 8, 12}},
      {"int n = 6, s; for (int i = 0; i < n; i++) { n -= x; s++; } return s;", {6, 3, 2, 2}},
      {"int s; for (int i = 0; i < 6; i++) { i += x; s++; } return s;", {6, 3, 2, 2}},
      {"int i; for (i = 0; i < 3; i++) if (i == x + 1) break; return i;", {1, 2, 3, 3}},
      {"int i; for (i = 0; i < 50; i++) if (i == x * 20) break; return i;", {0, 20, 40, 50}},
      {"int a = 1, b = 2; while (p-- > 0) { int t = a; a = b; b = t; } return a * 10 + b;", {12, 21, 12, 21}},
      {"int n; do { n++; if (n == 1) continue; n += 10; } while (n < x); return n;", {1, 1, 12, 12}},
      {"for (int i = 0;; i++) for (int j = 0; j <= i; j++) if (i * j > x) return i * 10 + j;",
       {11, 21, 22, 22}},
      {"int n; for (int i = 0; i < x + 1; i++) switch (i) { case 1: continue; case 2: n += 10; break; "
       "default: n++; }"
       "return n;",
       {1, 1, 11, 12}},
      {"float a[40]; for (int i = 0; i < 40; i++) a[i] = i * p; return a[39 - x];", {0, 38, 74, 108}},
  });
}

TEST(PixelCode, Preprocessor) {
  expect_all({
      {"#define SQUARE(a) ((a) * \\\n (a))\n#define F SQUARE\nreturn F(F(p) + 1);", {1, 4, 25, 100}},
      {"#define p (p + 1)\n#define PAIR(a, b) a ## b\nreturn PAIR(ve, c2)(p, 0).x;", {1, 2, 3, 4}},
      {"#define N 2\n#if N > 2 || !defined(N)\n don't\n#elif N == 2 && MISSING == 0\n#ifndef N\nreturn "
       "0;\n#else\n"
       "return p;\n#endif\n#else\nreturn 9;\n#endif",
       {0, 1, 2, 3}},
      {"#version 300 es\n#define A 1\n#undef A\n#ifdef A\n#error\n#endif\nprecision highp float; // }\n"
       "/* } */ const lowp float A = 2; return A;",
       {2, 2, 2, 2}},
      {"#define HERE __LINE__\r\n/* \n */ int a = HERE;\n#line 40\n\n#if __LINE__ == 41\nreturn 100 * a + "
       "__LINE__ + __FILE__;\n#endif",
       {442, 442, 442, 442}},
  });
}

}  // namespace
}  // namespace pf::test
