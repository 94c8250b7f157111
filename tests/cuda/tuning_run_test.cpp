// No setting of any knob changes a bit, and what is saved is what later runs use.
#include <array>
#include <set>

#include "api/internal.hpp"
#include "cuda/launch/knobs.hpp"
#include "cuda/on_gpu.hpp"
#include "measure/profile.hpp"
#include "measure/scheduled_run.hpp"
#include "runtime/devices.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Tuning = OnGpu;

using Choose = std::function<std::vector<cuda::Tuning>(const cuda::Executable&, cuda::Executable::Jobs)>;

/// Runs the case's one kernel with each of the tunings, and returns how many there were.
int expect_same_bits(const Case& run, const Choose& choose) {
  const auto on = [](const Canvas& canvas, Device device) {
    return Image::copy_of({canvas.bytes.data(), count(canvas.bytes), 1, {}, Format::gray8}, device);
  };
  const Pipeline pipeline = Pipeline::parse(run.text);
  Image input = on(run.input, gpu);
  Image expected = on(run.output, Device::cpu());
  pipeline.run(placed(run.input, input.data(), gpu), placed(run.output, expected.data(), {}),
               {.device = Device::reference()});

  std::vector<cuda::Tuning> tunings;
  for (int i = 0; i == 0 || i < count(tunings); ++i) {
    Image output = on(run.output, gpu);
    const auto launch_tuned = [&](const measure::ScheduledLaunch& launch) {
      const auto& kernel = dynamic_cast<const cuda::Executable&>(launch.executable());
      if (i == 0) tunings = choose(kernel, launch.jobs);
      kernel.run_as(&tunings.at(i), launch.jobs);
    };
    const ConstView source = placed(run.input, input.data(), gpu);
    const std::unique_ptr<device::Queue> queue = runtime::open_device(gpu).queue(nullptr, 0);
    measure::ScheduledRun(api::runner_of(pipeline), {source, placed(run.output, output.data(), gpu), {}}, gpu,
                          *queue)
        .for_each_launch(launch_tuned);
    EXPECT_TRUE(bytes_of(output.to(Device::cpu())) == bytes_of(expected))
        << run.text << ", tuning " << testing::PrintToString(to_numbers(tunings[i]));
  }
  return count(tunings);
}

void save_for_each_kernel(const cuda::Tuning& tuning, std::string_view text, const ConstView& input,
                          const View& output) {
  measure::ScheduledRun(api::runner_of(Pipeline::parse(text)), {input, output, {}}, gpu)
      .for_each_launch([&](const measure::ScheduledLaunch& launch) {
        dynamic_cast<const cuda::Executable&>(launch.executable()).save(tuning, launch.jobs);
      });
}

std::vector<Case> one_for_each_loop() {
  return {make_case("invert", {208, 9, Format::rgb24}, Format::rgb24, 16),
          make_case("gray", {333, 9, Format::rgba, 2}, Format::gray8, 1),
          make_case("pyrdown", {700, 21, Format::gray8}, Format::grayf32, 2),
          make_case("resize(101, 7)", {600, 20, Format::gray8}, Format::grayf32, 16),
          make_case("map { float v = p; while (v < 3) v += 0.7; return v; }", {37, 11, Format::gray8},
                    Format::grayf32)};
}

TEST_F(Tuning, NoSettingChangesABit) {
  const std::vector<Case> cases = one_for_each_loop();
  on_all_cores(count(cases), [&](int i) {
    const int tried =
        expect_same_bits(cases[i], [](const cuda::Executable& kernel, cuda::Executable::Jobs jobs) {
          // Each setting from the rules' choice and, on a real GPU, from each other data path too.
          std::vector<cuda::Tuning> all;
          for (const cuda::Setting& path : settings_of(cuda::Knob::path, kernel, jobs, {})) {
            all.push_back(path.tuning);
            if (is_shim() && !path.is_base) continue;
            for (const cuda::Knob knob : cuda::all_knobs) {
              for (const cuda::Setting& setting : settings_of(knob, kernel, jobs, path.tuning)) {
                if (!setting.is_base) all.push_back(setting.tuning);
              }
            }
          }
          return all;
        });
    EXPECT_GE(tried, 10) << cases[i].text;
  });
}

TEST_F(Tuning, NorDoesABlockOfAnyShape) {
  const std::vector<Case> cases = one_for_each_loop();
  on_all_cores(count(cases), [&](int i) {
    const int tried =
        expect_same_bits(cases[i], [](const cuda::Executable& kernel, cuda::Executable::Jobs jobs) {
          std::vector<cuda::Tuning> all;
          for (const cuda::Block block : {cuda::Block{1, 1}, {7, 3}, {16, 16}, {33, 2}, {96, 1}, {64, 3}}) {
            if (const auto tuning = with_block(block, kernel, jobs, {})) all.push_back(*tuning);
          }
          return all;
        });
    EXPECT_EQ(tried, cases[i].text.starts_with("resize") ? 1 : 6) << cases[i].text;
  });
}

TEST_F(Tuning, WhatIsSavedServesLaterPipelinesOfThatSizeClassAlone) {
  const char* const text = "swizzle(\"ggrb\") | invert";
  const auto described = [&](int width) {
    const View view{nullptr, width, 8, 4096, Format::rgba, gpu};
    return Pipeline::parse(text).explain(view, view);
  };
  const auto save = [&](const cuda::Tuning& tuning) {
    const View view{nullptr, 100, 8, 4096, Format::rgba, gpu};
    save_for_each_kernel(tuning, text, view, view);
  };
  save({.block = {96, 2}});
  EXPECT_THAT(described(110), testing::ContainsRegex("block 96x2.*tuned"));
  EXPECT_THAT(described(1000), Not(HasSubstr("tuned")));
  save({});
  EXPECT_THAT(described(110), Not(HasSubstr("tuned")));
}

TEST_F(Tuning, ASavedOneThatIsNonsenseChangesNoBit) {
  using cuda::ConfigOverride;
  using cuda::Skeleton;
  const std::vector<cuda::Tuning> nonsense{
      {ConfigOverride{.skeleton = Skeleton::march, .pixels = -4}, {-1, 1 << 30}, -8},
      {ConfigOverride{.skeleton = Skeleton::march, .pixels = 6, .depth = 1 << 20}},
      {ConfigOverride{.skeleton = Skeleton::tile, .pixels = 3}},
      {ConfigOverride{.skeleton = Skeleton::tile, .threads = 33}},
      {ConfigOverride{.skeleton = Skeleton::tile, .pixels = 8, .threads = 1024}},
      {ConfigOverride{.skeleton = Skeleton::dense, .whole_warps = false}},
      {ConfigOverride{.skeleton = Skeleton::gather, .threads = 1}},
      {.block = {1024, 1024}}};
  std::vector<Case> cases = one_for_each_loop();
  cases.push_back(make_case("testcard(70, 1)", {}, Format::rgb24, 16));
  on_all_cores(count(cases), [&](int i) {
    const Case& run = cases[i];
    const auto save = [&](const cuda::Tuning& tuning) {
      Image input(count(run.input.bytes) + 1, 1, Format::gray8, gpu);
      Image output(count(run.output.bytes), 1, Format::gray8, gpu);
      save_for_each_kernel(tuning, run.text, placed(run.input, input.data(), gpu),
                           placed(run.output, output.data(), gpu));
    };
    for (const cuda::Tuning& tuning : nonsense) {
      save(tuning);
      EXPECT_TRUE(equals_reference(run, gpu)) << testing::PrintToString(to_numbers(tuning));
    }
    save({});
  });
}

TEST_F(Tuning, TouchesNoImageOfTheCallersAndChangesNoResult) {
  const Pipeline pipeline = Pipeline::parse("swizzle(\"bbgr\") | gamma(1.5)");
  Image input = noise(is_shim() ? Shape{64, 8, Format::rgba} : Shape{1000, 700, Format::rgba});
  const Image expected = pipeline(input, {.device = Device::reference()});
  const Image original = Image::copy_of(input);
  const auto [untuned, tuned] = pipeline.tune(input, input, {.device = gpu});
  EXPECT_GT(tuned, 0);
  EXPECT_LE(tuned, untuned);
  EXPECT_EQ(bytes_of(input), bytes_of(original));
  EXPECT_EQ(bytes_of(pipeline(input, {.device = gpu})), bytes_of(expected));
  EXPECT_EQ(bytes_of(pipeline(input.to(gpu)).to(Device::cpu())), bytes_of(expected));
  EXPECT_THAT(error_of(Error::Kind::device, [&] { pipeline.tune(input, input); }),
              HasSubstr("only a GPU is tuned"));
}

TEST_F(Tuning, AProfileHasEachKernelEachMemoryAndEachKnob) {
  const ConstView input{nullptr, 208, 16, {}, Format::rgb24};
  const View output{nullptr, 208, 16, {}, Format::rgb24};
  const measure::Profile profile =
      measure::profile(api::runner_of(invert()), {input, output, {.device = gpu}}, {.sweep = true});
  ASSERT_EQ(profile.kernels.size(), 1);
  EXPECT_EQ(profile.kernels[0].bytes, 2 * 208 * 16 * 3);
  std::vector<std::string_view> knobs;
  for (const measure::Sweep& sweep : profile.kernels[0].sweeps) {
    knobs.push_back(sweep.knob);
    EXPECT_EQ(std::ranges::count_if(sweep.points, &measure::Sweep::Point::is_used), 1) << sweep.knob;
  }
  EXPECT_THAT(knobs, testing::ElementsAre("data path", "pixels a vector", "vectors a thread",
                                          "grid-stride loop", "block"));
  ASSERT_EQ(profile.runs.size(), 3);
  for (const measure::Timing& run : profile.runs) EXPECT_EQ(run.sweeps.at(0).points.size(), 8) << run.subject;
}

}  // namespace
}  // namespace pf::test
