// Plans, read as the text that they print.
#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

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
    const std::string buffer = name(plan.buffers[port.buffer]);
    if (std::ranges::count(names, buffer) == 0) names.push_back(buffer);
  }
  return names.empty() ? "nothing" : fmt::format("{}", fmt::join(names, ", "));
}

/// Each kernel's route in brackets, and then its program.
std::string plan_of(std::string_view text, const Format& input, const plan::Options& options = {}) {
  ir::HostProgram host;
  ir::Graph graph(host);
  const ops::Picture result =
      build_outputs(text::parse(text, ""), {}, ops::load(graph, 0, input, 64, 48), false).back().picture;
  ops::store(result, result.format);
  const plan::Plan plan = make_plan(std::move(graph), options);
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
