// What a cache keeps, and what threads that miss at once do.
#include "base/lru_cache.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

namespace pf::test {
namespace {

class Cache : public testing::Test {
 protected:
  using Made = LruCache<int>::Made;

  /// Whether it had to be made.
  bool misses(std::string_view key, std::size_t bytes = 1) {
    bool is_made = false;
    cache_.get(key, [&] {
      is_made = true;
      return Made{std::make_shared<int>(), bytes};
    });
    return is_made;
  }

  LruCache<int> cache_{3, 100};
};

TEST_F(Cache, DropsWhatWasUsedLongestAgo) {
  for (const char* key : {"a", "b", "c"}) EXPECT_TRUE(misses(key));
  EXPECT_FALSE(misses("a"));
  EXPECT_TRUE(misses("d"));
  for (const char* key : {"a", "c", "d"}) EXPECT_FALSE(misses(key));
  EXPECT_TRUE(misses("b"));
}

TEST_F(Cache, KeepsToItsBytesButAlwaysHoldsTheLatest) {
  misses("a", 60);
  misses("b", 60);
  EXPECT_FALSE(misses("b"));
  EXPECT_TRUE(misses("a", 1000));
  EXPECT_FALSE(misses("a"));
}

TEST_F(Cache, ThreadsThatMissAtOnceMakeOneValue) {
  constexpr int threads = 8;
  std::atomic<int> made = 0;
  std::latch started(threads);
  std::vector<std::shared_ptr<int>> found(threads);
  {
    std::vector<std::jthread> all;
    for (std::shared_ptr<int>& value : found) {
      all.emplace_back([&] {
        started.count_down();
        value = cache_.get("a", [&] {
          started.wait();
          return Made{std::make_shared<int>(++made)};
        });
      });
    }
  }
  EXPECT_EQ(made, 1);
  EXPECT_THAT(found, testing::Each(found.front()));
}

TEST_F(Cache, AFailureIsNotKept) {
  EXPECT_THROW(cache_.get("a", []() -> Made { throw std::runtime_error("no"); }), std::runtime_error);
  EXPECT_TRUE(misses("a"));
}

}  // namespace
}  // namespace pf::test
