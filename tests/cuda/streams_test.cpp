// Runs join the caller's stream, and can be captured.
#include <array>
#include <cstring>
#include <optional>

#include "cuda/driver/gpu.hpp"
#include "cuda/on_gpu.hpp"

namespace pf::test {
namespace {

using cuda::check;
using cuda::Handle;

class Streams : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    if (IsSkipped() || HasFailure()) return;
    scope_.emplace(cuda::Gpu::get(0));
    check(cuda::driver().stream_create(&stream, cuda::stream_non_blocking), "making a stream");
  }

  void TearDown() override {
    if (stream != nullptr) cuda::driver().stream_destroy(stream);
  }

  /// Captures the work. The graph's only replay comes after `between`.
  void capture_and_replay(const auto& work, const auto& between) {
    Handle graph = nullptr;
    Handle instance = nullptr;
    check(cuda::driver().capture_begin(stream, cuda::capture_global), "starting a capture");
    work();
    check(cuda::driver().capture_end(stream, &graph), "ending a capture");
    check(cuda::driver().graph_instantiate(&instance, graph, 0), "instantiating a graph");
    between();
    check(cuda::driver().graph_launch(instance, stream), "replaying a graph");
    check(cuda::driver().synchronize(stream), "waiting for a graph");
    cuda::driver().graph_instance_destroy(instance);
    cuda::driver().graph_destroy(graph);
  }

  bool same(const Image& on_gpu, const Image& expected) const {
    return std::memcmp(on_gpu.to(Device::cpu(), stream).data(), expected.data(), expected.bytes()) == 0;
  }

  Handle stream = nullptr;

 private:
  std::optional<cuda::Gpu::Scope> scope_;
};

TEST_F(Streams, AGraphKeepsItsNumbersAndTemporariesAfterThePipelineHasGone) {
  const Image card = (testcard(301, 203) | to("u8"))();
  const Image other = invert()(card);
  const std::vector<double> wide(1501, 1.0 / 1501);
  const auto make = [&](int which) {
    const Pipeline curve = gamma(param("g", 2.2));
    return std::array{curve, curve | pyrdown() | pyrdown(), curve | separable(wide)}.at(which);
  };
  for (int which = 0; which < 3; ++which) {
    const Image expected = make(which)(card, {.params = {{"g", 1.5}}});
    Image input = other.to(gpu);
    Image output(expected.shape(), gpu);
    make(which).prepare(input, output);
    capture_and_replay([&] { make(which).run(input, output, {.stream = stream, .params = {{"g", 1.5}}}); },
                       [&] {
                         Pipeline().run(card, input, {.stream = stream});
                         make(which).run(input, output, {.stream = stream, .params = {{"g", 3.0}}});
                       });
    EXPECT_TRUE(same(output, expected)) << which;
  }
}

TEST_F(Streams, AGraphKeepsItsTablesAndItsListAfterThePipelineHasGone) {
  const Image card = (testcard(301, 203) | to("u8"))();
  const Image frame = card.to(gpu);
  const auto boxes_of = [](const Image& image) {
    return std::array{image.view().crop(0, 0, 90, 70), image.view().crop(31, 7, 200, 111)};
  };
  const auto make = [] { return Pipeline::parse("resize(40, 30, like=pillow)"); };
  const Image expected = make()(boxes_of(card));
  Image output(expected.shape(), gpu);
  make().prepare(boxes_of(frame), output);
  capture_and_replay(
      [&] { make().run(boxes_of(frame), output, {.stream = stream}); },
      [&] { Pipeline::parse("resize(41, 29, like=pillow)")(boxes_of(frame), {.stream = stream}); });
  EXPECT_TRUE(same(output, expected));
}

TEST_F(Streams, AFilterInPlaceCanBeCaptured) {
  const Image card = testcard(200, 100)();
  const Pipeline blur = separable({0.25, 0.5, 0.25});
  Image image = card.to(gpu);
  blur.prepare(image, image);
  capture_and_replay([&] { blur.run(image, image, {.stream = stream}); }, [] {});
  EXPECT_TRUE(same(image, blur(card)));
}

TEST_F(Streams, RunsFollowOneAnotherOnTheStreamWithNoWaitBetween) {
  const Pipeline card = testcard(4000, 3000) | to("u8");
  const Pipeline flip = invert();
  Image image(card.output_shape(), gpu);
  card.run({}, image, {.stream = stream});
  for (int i = 0; i < 51; ++i) flip.run(image, image, {.stream = stream});
  EXPECT_TRUE(same(image, (card | flip)()));
}

TEST_F(Streams, AGraphReportsItsOverrunsWhenItIsReplayed) {
  const Pipeline endless = Pipeline::parse("map { float n = 0.0; while (n < 1e30 + p) n += 1.0; return n; }");
  const Image input = (testcard(64, 8) | gray())().to(gpu);
  Image output(input.shape(), gpu);
  const Status status;
  const RunOptions options{.stream = stream, .status = status, .max_steps = 100};
  endless.prepare(input, output, options);
  capture_and_replay([&] { endless.run(input, output, options); }, [&] { EXPECT_NO_THROW(status.check()); });
  check(cuda::driver().synchronize(stream), "waiting for the GPU");
  EXPECT_THROW(status.check(), Error);
}

}  // namespace
}  // namespace pf::test
