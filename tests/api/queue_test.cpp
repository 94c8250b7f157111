// The order, the bound and the errors of a frame queue.
#include "pixfuse/queue.hpp"

#include <atomic>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

/// A frame takes as long as its one pixel says.
const Pipeline counter = Pipeline::parse("map { float n = 0; while (n < p) n += 1; return n; }");

TEST(FrameQueue, CallsBackInOrderWithNoMoreInFlightThanItsDepth) {
  constexpr int frames = 200;
  std::vector<Image> images;
  std::vector<int> order;
  std::atomic<int> completed = 0;
  FrameQueue queue(counter, 3);
  for (int i = 0; i < frames; ++i) {
    Image& image = images.emplace_back(floats({i % 4 == 0 ? 20'000.5 : 0.5}));
    queue.submit(image, image, {}, [&, i](const std::exception_ptr& error) {
      EXPECT_FALSE(error);
      order.push_back(i);
      ++completed;
    });
    EXPECT_LE(i + 1 - completed, 3);
  }
  queue.wait();
  std::vector<int> expected(frames);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
  for (int i = 0; i < frames; ++i) EXPECT_THAT(images[i], PixelsAre(i % 4 == 0 ? 20'001 : 1));
}

TEST(FrameQueue, AnErrorReachesItsOwnFrameAndNoOther) {
  const Image quick = floats({1.5});
  const Image endless = floats({1e30});
  std::vector<Image> outputs{floats({0}), floats({0}), floats({0, 0}), floats({0})};
  FrameQueue queue(counter);
  std::vector<std::future<void>> futures;
  for (int i = 0; i < 4; ++i)
    futures.push_back(queue.submit(i == 1 ? endless : quick, outputs[i], {.max_steps = 100}));
  EXPECT_NO_THROW(futures[0].get());
  EXPECT_THAT(error_of(Error::Kind::run, [&] { futures[1].get(); }), HasSubstr("max_steps"));
  EXPECT_THAT(error_of(Error::Kind::view, [&] { futures[2].get(); }), HasSubstr("the output view is 2x1"));
  EXPECT_NO_THROW(futures[3].get());
  EXPECT_THAT(outputs[3], PixelsAre(2));
}

TEST(FrameQueue, ACallbackMaySubmitButNotWait) {
  Image image = grey({0});
  FrameQueue queue(Pipeline::parse("map(p + 1.0 / 255)"), 1);
  int left = 5;
  FrameQueue::Callback again = [&](const std::exception_ptr&) {
    --left > 0 ? queue.submit(image, image, {}, again) : queue.wait();
  };
  queue.submit(image, image, {}, again);
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { queue.wait(); }), HasSubstr("a callback cannot wait"));
  EXPECT_THAT(image, PixelsAre(5));
  EXPECT_NO_THROW(queue.wait());
}

TEST(FrameQueue, ThreadsMayShareOneAndItsEndWaitsForAll) {
  std::vector<Image> images;
  for (int i = 0; i < 100; ++i) images.push_back(floats({i + 0.5}));
  {
    FrameQueue queue(counter, 2);
    const auto submit_from = [&](int first) {
      for (int i = first; i < 100; i += 2) std::ignore = queue.submit(images[i], images[i]);
    };
    const std::jthread even(submit_from, 0);
    const std::jthread odd(submit_from, 1);
  }
  for (int i = 0; i < 100; ++i) EXPECT_THAT(images[i], PixelsAre(i + 1));
}

TEST(FrameQueue, RefusesNoDepthAndNoCallback) {
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { FrameQueue(counter, 0); }), HasSubstr("at least 1"));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { FrameQueue(counter).submit({}, {}, {}, nullptr); }),
              HasSubstr("empty"));
}

}  // namespace
}  // namespace pf::test
