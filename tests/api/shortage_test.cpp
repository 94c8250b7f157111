// Running out of host memory or of threads is an error, after which the library works.
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <new>

#include "support/pixels.hpp"

namespace {

/// Once it is down to 0, every allocation fails. If negative, none does.
std::atomic<long> allocations_left = -1;

}  // namespace

// Sanitizers bring their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  long left = allocations_left;
  while (left > 0 && !allocations_left.compare_exchange_weak(left, left - 1)) continue;
  void* const memory = left != 0 ? std::malloc(std::max<std::size_t>(bytes, 1)) : nullptr;
  return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
constexpr bool counts_allocations = true;
#else
constexpr bool counts_allocations = false;
#endif

namespace pf::test {
namespace {

/// Whether `action` was refused for want of memory. Any other exception goes on.
bool runs_short(const auto& action) try {
  action();
  return false;
} catch (const Error& error) {
  if (error.kind() != Error::Kind::memory) throw;
  return true;
}

/// Lets memory end at one allocation after another, until `action` gets through. Returns the refusals.
int starve(const auto& action) {
  struct Ration {
    explicit Ration(long allocations) { allocations_left = allocations; }
    ~Ration() { allocations_left = -1; }
  };
  int refusals = 0;
  for (long allowed = 0;; allowed += 1 + allowed / 100, ++refusals) {
    if (const Ration ration(allowed); !runs_short(action)) return refusals;
  }
}

class Allocations : public testing::Test {
  void SetUp() override {
    if (!counts_allocations) GTEST_SKIP() << "operator new is not ours to replace";
  }
};

TEST_F(Allocations, AnyMayFailAndTheSamePipelineThenGivesTheRightResult) {
  const Image input = noise({500, 400, Format::rgb24});
  for (const char* text : {"gamma(2.2) | pyrdown | pyrdown", "resize(90, 70, like=pillow) | rotate(10)",
                           "param n = 3; map { vec3 v = p; while (v.r < 0.5) v += 1.0 / n; return v; }"}) {
    const std::vector<std::uint8_t> right = bytes_of(run(text, input));
    Pipeline pipeline;
    Image result;
    EXPECT_GT(starve([&] { pipeline = Pipeline::parse(text) | Pipeline(); }), 10) << text;
    for (int pass = 0; pass < 2; ++pass) {  // The second has its plan, so only the run allocates.
      EXPECT_GT(starve([&] { result = pipeline(input); }), 10) << text;
      EXPECT_EQ(bytes_of(result), right) << text;
    }
  }
}

TEST_F(Allocations, MayFailInEachEntry) {
  const Pipeline pipeline = Pipeline::parse("param g = 2; out half = in | pyrdown; in | gamma(g)");
  Image image = noise({8, 8, Format::gray8});
  const ViewList list(std::vector{image, image});
  const std::vector<std::function<void()>> entries{[&] { Image::copy_of(image); },
                                                   [&] { std::ignore = pipeline.text(); },
                                                   [&] { std::ignore = pipeline.params(); },
                                                   [&] { std::ignore = pipeline.all_outputs(image); },
                                                   [&] { pipeline(list); },
                                                   [&] { pipeline.prepare(image, image); },
                                                   [&] { std::ignore = pipeline.explain(image, image); },
                                                   [] { map([](const Pixel& p) { return p * 2; }); },
                                                   [] { Status(); },
                                                   [&] { FrameQueue(pipeline).submit(image, image).get(); }};
  for (const std::function<void()>& entry : entries) EXPECT_GT(starve(entry), 0) << &entry - entries.data();
}

/// Tests run in a new process, which has started no thread.
class AddressLimit : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("PIXFUSE_SANITIZED") != nullptr) GTEST_SKIP() << "a sanitizer needs all of its addresses";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  /// Beyond what the process has now.
  static void allow(double mebibytes) {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    set(static_cast<rlim_t>(pages * getpagesize() + mebibytes * 0x1p20));
  }

  static void lift() { set(RLIM_INFINITY); }

  static void expect_of_child(const std::function<bool()>& holds) {
    EXPECT_EXIT(std::_Exit(holds() ? 0 : 1), testing::ExitedWithCode(0), "");
  }

 private:
  static void set(rlim_t bytes) {
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = std::min(bytes, limit.rlim_max);
    setrlimit(RLIMIT_AS, &limit);
  }
};

TEST_F(AddressLimit, AResultATemporaryAndATableAreEachRefused) {
  expect_of_child([] {
    const Image dot = grey({55});
    allow(64);
    for (const char* text : {"resize(20000, 20000)", "resize(9000, 9000) | pyrdown | pyrdown | resize(1, 1)",
                             "resize(4000000, 1)"}) {
      if (!runs_short([&] { run(text, dot); })) return false;
    }
    return samples_of(run("resize(2, 1) | invert", dot)) == Numbers{200, 200};
  });
}

TEST_F(AddressLimit, ARunWithoutRoomForThreadsDoesWithoutThem) {
  expect_of_child([] {
    Image image(2048, 2048, Format::gray8);
    const std::span pixels(static_cast<std::uint8_t*>(image.data()), image.bytes());
    const Pipeline negative = invert();
    for (int mebibytes = 2; mebibytes < 600; mebibytes += 1 + mebibytes / 8) {
      std::ranges::fill(pixels, 55);
      allow(mebibytes);
      negative.run(image, image);
      if (std::ranges::count(pixels, 200) != std::ssize(pixels)) return false;
    }
    return true;
  });
}

TEST_F(AddressLimit, AQueueWithoutRoomForAThreadRefusesTheFrameAndTakesItLater) {
  expect_of_child([] {
    Image image = grey({55});
    FrameQueue queue(invert());
    allow(1);
    const bool refused = runs_short([&] { std::ignore = queue.submit(image, image); });
    lift();
    queue.submit(image, image).get();
    return refused && samples_of(image) == Numbers{200};
  });
}

}  // namespace
}  // namespace pf::test
