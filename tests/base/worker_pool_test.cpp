// The pool of threads, on a machine that is taken to have eight cores.
#include "base/worker_pool.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <memory>
#include <stdexcept>
#include <vector>

namespace pf::test {
namespace {

class Pool : public testing::Test {
 protected:
  void SetUp() override { cores_ = pretend_cores(8); }
  void TearDown() override { pretend_cores(cores_); }

 private:
  int cores_ = 0;
};

TEST_F(Pool, CallsEachIndexOnceHoweverLoopsNest) {
  std::vector<int> calls(40 * 50);
  for (int round = 0; round < 20; ++round)
    for_each_index(40, 8, [&](int y) { for_each_index(50, 3, [&](int x) { ++calls[y * 50 + x]; }); });
  EXPECT_THAT(calls, testing::Each(20));
}

TEST_F(Pool, RunsAsManyThreadsAtOnceAsItIsAskedFor) {
  std::latch all(5);
  std::atomic<int> calls = 0;
  run_threads(5, [&] {
    ++calls;
    all.arrive_and_wait();
  });
  EXPECT_EQ(calls, 5);
}

TEST_F(Pool, AnErrorOnAnyThreadReachesTheCaller) {
  for (int failing = 0; failing < 64; ++failing) {
    const auto task = [&](int i) {
      if (i == failing) throw std::runtime_error("no");
    };
    EXPECT_THROW(for_each_index(64, 8, task), std::runtime_error);
  }
}

TEST_F(Pool, TasksThatBlockAllStartAndLeaveLoopsTheirThreads) {
  constexpr int tasks = 20;
  const auto all = std::make_shared<std::latch>(tasks + 4);
  for (int i = 0; i < tasks; ++i) start_task([all] { all->arrive_and_wait(); });
  run_threads(4, [&] { all->arrive_and_wait(); });
  EXPECT_TRUE(all->try_wait());
}

}  // namespace
}  // namespace pf::test
