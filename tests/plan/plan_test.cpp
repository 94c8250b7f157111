// Plans, read as the text that they print.
#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ops/codec.hpp"
#include "reference/reference.hpp"
#include "runtime/plan_cache.hpp"
#include "support/pixels.hpp"
#include "text/build.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* grade =
    "matrix(1.57, 0.09, -0.19, -0.34, 1.58, -1.68, -1.01, -1.78, 2.40) | clamp | gamma(2.2) | gray | pyrdown";

bool never(const plan::Filter& /*filter*/) { return false; }

std::string buffers_of(const plan::Plan& plan, const std::vector<plan::Port>& ports) {
  std::vector<std::string> names;
  for (const plan::Port& port : ports) {
    std::string buffer = name(plan.buffers[port.buffer]);
    if (buffer.starts_with("temporary") && port.sample_bytes < 4)
      buffer += fmt::format(" of {} bits", 8 * port.sample_bytes);
    if (std::ranges::count(names, buffer) == 0) names.push_back(buffer);
  }
  return names.empty() ? "nothing" : fmt::format("{}", fmt::join(names, ", "));
}

plan::Plan plan_for(std::string_view text, const Format& input, const plan::Options& options,
                    int width = 64) {
  ir::HostProgram host;
  ir::Graph graph(host);
  const ops::Picture result =
      build_outputs(text::parse(text, ""), {}, ops::load(graph, 0, input, width, 48), false).back().picture;
  ops::store(result, result.format);
  return make_plan(std::move(graph), options);
}

/// Each kernel's route in brackets, and then its program.
std::string plan_of(std::string_view text, const Format& input, const plan::Options& options = {},
                    int width = 64) {
  const plan::Plan plan = plan_for(text, input, options, width);
  std::string printed;
  for (const plan::Kernel& kernel : plan.kernels) {
    std::vector<plan::Port> read = kernel.inputs;
    std::ranges::copy(kernel.gathered, std::back_inserter(read));
    printed += fmt::format("[{} -> {}]\n{}", buffers_of(plan, read), buffers_of(plan, kernel.outputs),
                           to_text(kernel));
  }
  return printed;
}

int occurrences(std::string_view part, std::string_view text) {
  int found = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

std::string routes(std::string_view plan) {
  std::string all;
  for (auto at = plan.find('['); at != std::string_view::npos; at = plan.find('[', at + 1)) {
    all += plan.substr(at, plan.find(']', at) - at + 1);
  }
  return all;
}

/// The reference's kernels, without its wish to cut them.
class Fusing final : public device::Device {
 public:
  Fusing() : Device(pf::Device::reference()) {}

  [[nodiscard]] bool fuses(const plan::Filter& /*filter*/) const override { return true; }
  [[nodiscard]] std::unique_ptr<device::Executable> load(const plan::Kernel& kernel) const override {
    return reference::backend().load(kernel);
  }
};

/// Runs a pipeline of one filter, between interleaved images, as a single kernel.
Image run_fused(std::string_view text, Image input) {
  static const Fusing fusing;
  Image output(Pipeline::parse(text).output_shape(input.shape()));
  const device::Size size{input.width(), input.height()};
  const runtime::BoundPlan bound =
      runtime::PlanCache(text::parse(text, "")).bind({input.format(), output.format(), &fusing}, size, {});
  EXPECT_EQ(bound.compiled->plan.kernels.size(), 1U);

  const auto plane = [](const View& view) {
    return device::Plane{static_cast<std::byte*>(view.data), view.pitch};
  };
  device::Job job{.inputs = {plane(input)},
                  .outputs = {plane(output)},
                  .source = size,
                  .target = {output.width(), output.height()},
                  .uniforms = {}};
  for (const plan::Uniform& uniform : bound.compiled->plan.kernels[0].uniforms) {
    job.uniforms.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(bound.values[uniform.slot])));
  }
  bound.compiled->executables[0]->run(job);
  return output;
}

TEST(Plan, AConversionBetweenLikeFormatsComputesNothing) {
  for (const char* type : {"u8", "u16", "f16", "bf16", "f32", "i32"}) {
    EXPECT_EQ(plan_of("to(bgr)", Format::parse(type)), "[input -> output]\nyield in2, in1, in0\n") << type;
  }
}

TEST(Plan, AnIdleClampGoes) {
  EXPECT_EQ(plan_of("clamp | to(u8) | clamp", Format::gray8), "[input -> output]\nyield in0\n");
}

TEST(Plan, InvertStaysInIntegers) {
  EXPECT_EQ(plan_of("invert", Format::gray8), "[input -> output]\nv0 = sub(255, in0)\nyield v0\n");
  EXPECT_EQ(plan_of("invert(255)", Format::grayi32), "[input -> output]\nv0 = sub(u0, in0)\nyield v0\n");
}

TEST(Plan, ScalesOffsetsAndMatricesFoldIntoOneSum) {
  EXPECT_EQ(plan_of("normalize(0.5, 0.25) | matrix(1,2,3, 4,5,6, 7,8,9) | invert(2) | gray", Format::bgr24),
            "[input -> output]\n"
            "v0 = to_float(in2)\n"
            "v1 = to_float(in1)\n"
            "v2 = to_float(in0)\n"
            "v3 = fma(v0, u0, u3)\n"
            "v4 = fma(v1, u1, v3)\n"
            "v5 = fma(v2, u2, v4)\n"
            "v6 = float_bits(v5)\n"
            "yield v6\n");
}

TEST(Plan, TwoMatricesCostWhatOneDoes) {
  const std::string one = "matrix(1,2,3, 4,5,6, 7,8,9)";
  EXPECT_EQ(plan_of(one + " | " + one, Format::rgb24), plan_of(one, Format::rgb24));
}

TEST(Plan, NothingFoldsAcrossARounding) {
  EXPECT_EQ(occurrences("quantize", plan_of("gray | to(u8) | invert(0.5)", Format::rgb24)), 2);
}

TEST(Plan, NoValueShapesIt) {
  EXPECT_EQ(plan_of("matrix(1,0,0, 0,1,0, 0,0,1) | gamma(1) | pyrdown([0, 1, 0])", Format::rgb24),
            plan_of("matrix(1,2,3, 4,5,6, 7,8,9) | gamma(2.2) | pyrdown([1, 2, 3])", Format::rgb24));
}

TEST(Plan, CodesAreFilteredUnscaled) {
  EXPECT_EQ(plan_of("pyrdown", Format::gray8),
            "[input -> output]\n"
            "v0 = to_float(in0)\n"
            "yield v0\n"
            "filter y: 5 taps from u0, step 2, reflect101\n"
            "filter x: 5 taps from u5, step 2, reflect101\n"
            "v0 = round_code(in0, 255)\n"
            "yield v0\n");
}

TEST(Plan, GradeIsOneKernelWithNoImageInBetween) {
  const std::string plan = plan_of(grade, Format::rgb24);
  EXPECT_EQ(routes(plan), "[input -> output]");
  EXPECT_EQ(occurrences("filter", plan), 2);
}

TEST(Plan, PowersAreOnlyAsGoodAsAsked) {
  const auto cost = [](const plan::Options& options) {
    return occurrences(" = ", plan_of(grade, Format::rgb24, options));
  };
  EXPECT_LT(cost({.precision = ir::Precision::coarse}), cost({}));
  EXPECT_THAT(plan_of(grade, Format::rgb24), Not(HasSubstr("approx")));
  EXPECT_EQ(occurrences("approx_exp2", plan_of(grade, Format::rgb24, {.hardware_math = true})), 3);
}

TEST(Plan, EachFilterGetsAKernelAndAMapBetweenGoesWithTheFirst) {
  const std::string plan = plan_of("pyrdown | clamp | pyrdown", Format::grayf32);
  EXPECT_EQ(routes(plan), "[input -> temporary 0][temporary 0 -> output]");
  EXPECT_LT(plan.find("saturate"), plan.rfind('['));
}

TEST(Plan, ABackEndThatDoesNotFuseGetsAKernelForEachAxisAndForACostlyMap) {
  EXPECT_EQ(routes(plan_of("pyrdown", Format::gray8, {.fuses = never})),
            "[input -> temporary 0][temporary 0 -> output]");
  EXPECT_EQ(routes(plan_of(grade, Format::rgb24, {.fuses = never})),
            "[input -> temporary 0][temporary 0 -> temporary 1][temporary 1 -> output]");
}

TEST(Plan, AKernelReadsOnlyTheImagesThatItUses) {
  EXPECT_EQ(routes(plan_of("separable([-1, 1]) | separable([-1, 1])", Format::rgbaf32)),
            "[input -> temporary 0][temporary 0, input -> output]");
  EXPECT_EQ(routes(plan_of("pyrdown([-1, 1]) | gray", Format::rgbaf32)), "[input -> output]");
}

TEST(Plan, AWideFilterOfBytesRunsInFixedPoint) {
  EXPECT_EQ(plan_of("gaussian(1)", Format::gray8),
            "[input -> output]\n"
            "yield in0\n"
            "filter x: 7 taps from u7, step 1, reflect101\n"
            "round: add u14, shift right by u15, keep 16 bits\n"
            "filter y: 7 taps from u0, step 1, reflect101\n"
            "v0 = to_float(in0)\n"
            "v1 = add(v0, u16)\n"
            "v2 = mul(v1, u17)\n"
            "v3 = round_code(v2, 255)\n"
            "yield v3\n");
}

TEST(Plan, FixedPointIsOnlyForBytesWhoseOutputsHideItsError) {
  for (const char* text :
       {"gaussian(2)", "box(101)", "resize(20, 20)", "gaussian(2) | gray | invert",
        "resize(20, 20, lanczos) | flip", "resize(20, 20) | normalize(0.45, 0.225) | to(f16, planar)",
        "gaussian(2) | to(bf16)"})
    EXPECT_THAT(plan_of(text, Format::rgb24), HasSubstr("keep 16 bits")) << text;
  for (const char* text :
       {"gaussian(2) | to(f32)", "gaussian(2) | to(u16)", "gaussian(2) | gamma(2.2)",
        "gaussian(2) | threshold(0.5)", "gaussian(2) | contrast(100)", "gamma(2.2) | gaussian(2)",
        "to(u16) | gaussian(2) | to(u8)", "gaussian(2, border=constant, fill=0.3)", "box(3)"})
    EXPECT_THAT(plan_of(text, Format::rgb24), Not(HasSubstr("round:"))) << text;
}

TEST(Plan, WhatLiesBetweenTwoFiltersOfBytesIsNarrow) {
  for (const auto& [text, last_step] :
       {std::pair{"gaussian(1.5) | resize(20, 20)", R"(round_code\(v[0-9]+, 65535\))"},
        {"box(3) | to(u8) | separable([1, 2, 1] / 4)", R"(, 255\))"}}) {
    EXPECT_THAT(plan_of(text, Format::gray8),
                testing::ContainsRegex(std::string(last_step) + "\nyield v[0-9]+\n\\[temporary 0"))
        << text;
  }
}

TEST(Plan, ALongWindowKeepsF32UnlessItIsPillows) {
  const auto shrunk = [](std::string_view text, int width) {
    return plan_of(text, Format::rgb24, {}, width);
  };
  EXPECT_THAT(shrunk("resize(10, 48, linear)", 640), HasSubstr("keep 16 bits"));  // 128 taps.
  EXPECT_THAT(shrunk("resize(10, 48, linear)", 650), Not(HasSubstr("round:")));
  EXPECT_THAT(shrunk("resize(10, 48, linear, like=pillow)", 950), HasSubstr("keep a byte"));
  EXPECT_EQ(routes(shrunk("resize(10, 48, linear, like=pillow)", 950)),
            "[input, table 0, table 1 -> output]");
}

TEST(Plan, ACropMovesIntoTheResizeBeforeIt) {
  for (const Format& format : {Format::rgb24, Format::rgbf32})
    EXPECT_EQ(routes(plan_of("resize(40, 30) | center_crop(20) | invert", format)), "[input -> output]");
}

TEST(Plan, ATemporaryOfCodesIsAsNarrowAsThey) {
  const auto between_medians = [](const Format& format) {
    return routes(plan_of("median(5) | median(5)", format));
  };
  EXPECT_EQ(between_medians(Format::rgb24),
            "[input -> temporary 0 of 8 bits][temporary 0 of 8 bits -> output]");
  EXPECT_EQ(between_medians(Format::gray16),
            "[input -> temporary 0 of 16 bits][temporary 0 of 16 bits -> output]");
  EXPECT_EQ(between_medians(Format::grayf32), "[input -> temporary 0][temporary 0 -> output]");
  EXPECT_THAT(plan_of("median(5) | erode(41)", Format::rgb24), Not(HasSubstr("to_float")));
}

TEST(Plan, ATemporaryOfBytesIsInterleavedWhereTheBackEndWantsThat) {
  const auto ports = [](const Format& format, bool interleaves) {
    return plan_for("median(5) | median(5)", format, {.interleaves_bytes = interleaves})
        .kernels[0]
        .outputs.size();
  };
  EXPECT_EQ(ports(Format::rgb24, true), 1);
  EXPECT_EQ(ports(Format::rgb24, false), 3);
  EXPECT_EQ(ports(Format::rgb48, true), 3);
}

TEST(Plan, AStencilReadsNeighboursWhereTheBackEndWantsThat) {
  const plan::Options always{.fuses = [](const plan::Filter&) { return true; }};
  EXPECT_EQ(plan_of("erode([2, 1], wrap)", Format::gray8, always),
            "[input -> output]\n"
            "stencil: 2x1 pixels, wrap\n"
            "v0 = neighbor(-1, 0, 0)\n"
            "v1 = neighbor(0, 0, 0)\n"
            "v2 = min(v0, v1)\n"
            "yield v2\n");
  for (const char* text : {"erode(33)", "erode(48)", "dilate([3, 101])", "dilate([101, 3])", "erode(255)"}) {
    for (const Format& format : {Format::gray8, Format::rgb24})
      EXPECT_THAT(plan_of(text, format, always), Not(HasSubstr("load"))) << text;
  }
}

TEST(Plan, LargeBoxesAndErosionsCostTheLogarithmOfTheirSize) {
  const auto sums = [](int size) {
    const std::string plan = plan_of(fmt::format("box([{}, 1])", size), Format::grayf32, {}, 20'000);
    EXPECT_THAT(plan, HasSubstr("filter x: 8 taps")) << size;
    return occurrences("in", plan.substr(plan.find("filter x"))) + occurrences("load", plan);
  };
  for (const int size : {101, 1001, 4095, 65'535}) EXPECT_LT(sums(size), 10 * std::log2(size)) << size;
  for (const int size : {33, 101, 255}) {
    // The border takes one minimum for each load.
    const std::string plan = plan_of(fmt::format("erode([{}, 1], replicate)", size), Format::gray8);
    EXPECT_LT(occurrences("min(", plan) - occurrences("load(", plan), 4 * std::log2(size)) << size;
  }
}

TEST(Plan, ACutChangesNoBit) {
  for (const char* text :
       {grade, "pyrdown", "invert | separable([0.1, 0.6, 0.3], constant, 0.3) | gamma(2)"}) {
    for (const Format& format : {Format::bgr24, Format::rgba64, Format::rgbf32}) {
      const Image input = noise({31, 18, format});
      EXPECT_EQ(bytes_of(run_fused(text, input)), bytes_of(run(text, input, {.device = Device::reference()})))
          << text << " on " << format.name();
    }
  }
}

TEST(Plan, ServesNewSizesAndValuesButNotNewFormatsOrTapCounts) {
  const runtime::PlanCache compiler(
      text::parse("param g = 2; param t = [1, 2, 1]; gamma(g) | pyrdown(t)", ""));
  const auto plan = [&](const Format& format, device::Size size, const std::vector<NamedArgument>& params) {
    return compiler.bind({format, format, &reference::backend()}, size, params).compiled;
  };
  const auto first = plan(Format::rgb24, {64, 48}, {});
  EXPECT_EQ(plan(Format::rgb24, {1, 1}, {}), first);
  EXPECT_EQ(plan(Format::rgb24, {1921, 1081}, {{"g", 0.4}, {"t", {0, -1, 5}}}), first);
  EXPECT_NE(plan(Format::bgr24, {64, 48}, {}), first);
  EXPECT_NE(plan(Format::rgb24, {64, 48}, {{"t", {1, 1}}}), first);
  EXPECT_EQ(plan(Format::rgb24, {64, 48}, {}), first);
}

TEST(Plan, OldPlansMakeRoomForNewOnes) {
  const runtime::PlanCache compiler(text::parse("param t = 1; separable(t)", ""));
  const auto plan = [&](int taps) {
    return compiler
        .bind({Format::gray8, Format::gray8, &reference::backend()}, {8, 8}, {{"t", Numbers(taps, 1)}})
        .compiled;
  };
  const std::weak_ptr oldest = plan(1);
  EXPECT_FALSE(oldest.expired());
  for (int taps = 2; taps <= 300; ++taps) plan(taps);
  EXPECT_TRUE(oldest.expired());
}

TEST(Plan, TwoThousandStagesRun) {
  const auto chain = [](std::string_view pair) {
    return fmt::format("{}", fmt::join(std::vector(1000, pair), " | "));
  };
  const std::string rotation = "matrix(0,1,0, 0,0,1, 1,0,0)";  // 1,000 turns are one.
  EXPECT_THAT(run(chain(rotation + " | invert(1)"), rgb({10, 20, 30})), PixelsAre(20, 30, 10));
  EXPECT_THAT(run(chain("gamma(2) | gamma(0.5)"), row_of(Format::gray16, {0, 65535})), PixelsAre(0, 65535));
  EXPECT_THAT(run(chain("pyrdown | invert"), rgba({10, 20, 30, 255})), PixelsAre(10, 20, 30, 255));
  EXPECT_THAT(run(chain("separable(x=-1) | clamp(-1)"), rgba({10, 20, 30, 40})), PixelsAre(10, 20, 30, 40));
}

}  // namespace
}  // namespace pf::test
