// A lane runs alone until it meets its warp, and a warp until it meets its block, so a missing barrier
// shows as a wrong result. Turns go forwards in one block and backwards in the next, whoever was to write.
#include "cuda/shim/warps.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <vector>

Index threadIdx, blockIdx, blockDim, gridDim;

namespace pf::shim {
namespace {

constexpr int lanes = 32;
constexpr std::size_t stack_bytes = std::size_t{256} << 10U;

struct Lane {
  ucontext_t context{};
  std::vector<char> stack{};
  Index index{};
  enum class State : std::uint8_t { running, at_barrier, done } state = State::running;
  /// A lane can be one meeting ahead of another, so each keeps its last two values.
  std::array<std::array<unsigned, 6>, 2> offered{};
  unsigned meetings = 0;
};

struct Machine {
  std::vector<Lane> threads = std::vector<Lane>(1024);
  std::span<Lane> warp;
  Lane* running = nullptr;
  ucontext_t scheduler{};
  const std::function<void()>* thread = nullptr;
  std::vector<uint4> shared;
  bool backwards = false;
};

Machine& machine() {
  static Machine instance;
  return instance;
}

/// AddressSanitizer's swapcontext would clear the whole stack's shadow at each switch.
void switch_to(ucontext_t& from, const ucontext_t& to) {
  volatile bool resumed = false;
  getcontext(&from);
  if (resumed) return;
  resumed = true;
  setcontext(&to);
}

void lane_main() {
  (*machine().thread)();
  machine().running->state = Lane::State::done;
}

void start(Lane& lane, unsigned thread_number) {
  lane.index = {thread_number % blockDim.x, thread_number / blockDim.x, 0};
  lane.state = Lane::State::running;
  lane.meetings = 0;
  lane.stack.resize(stack_bytes);
  getcontext(&lane.context);
  lane.context.uc_stack = {.ss_sp = lane.stack.data(), .ss_flags = 0, .ss_size = lane.stack.size()};
  lane.context.uc_link = &machine().scheduler;
  makecontext(&lane.context, lane_main, 0);
}

/// The state that all these threads are in. They must agree, or some would wait for ever.
Lane::State common_state(std::span<const Lane> threads) {
  if (std::ranges::count(threads, threads[0].state, &Lane::state) != std::ssize(threads)) {
    std::fputs("shim: threads that have to meet went different ways\n", stderr);
    std::abort();
  }
  return threads[0].state;
}

std::size_t in_turn(std::size_t turn, std::size_t size) {
  return machine().backwards ? size - 1 - turn : turn;
}

/// Until it ends, or waits for its block.
void run_warp(std::span<Lane> warp) {
  Machine& m = machine();
  m.warp = warp;
  for (Lane& lane : warp) lane.state = Lane::State::running;
  while (common_state(warp) == Lane::State::running) {
    for (std::size_t turn = 0; turn < warp.size(); ++turn) {
      m.running = &warp[in_turn(turn, warp.size())];
      threadIdx = m.running->index;
      switch_to(m.scheduler, m.running->context);
    }
  }
}

/// Waits for the rest of the warp, and returns a function that gives what a lane has offered.
auto meet(const std::array<unsigned, 6>& words) {
  Lane& self = *machine().running;
  const unsigned slot = self.meetings++ % 2;
  self.offered.at(slot) = words;
  switch_to(self.context, machine().scheduler);
  return [warp = machine().warp, slot](unsigned lane) -> const auto& { return warp[lane].offered.at(slot); };
}

void run_block(std::span<Lane> threads) {
  for (unsigned i = 0; i < threads.size(); ++i) start(threads[i], i);
  machine().backwards = !machine().backwards;
  const std::size_t warps = (threads.size() + lanes - 1) / lanes;
  while (common_state(threads) != Lane::State::done) {
    for (std::size_t turn = 0; turn < warps; ++turn) {
      const std::span<Lane> rest = threads.subspan(in_turn(turn, warps) * lanes);
      run_warp(rest.first(std::min<std::size_t>(rest.size(), lanes)));
    }
  }
}

}  // namespace

void run_grid(Index grid, Index block, std::size_t shared_bytes, const std::function<void()>& thread) {
  machine().thread = &thread;
  blockDim = block;
  gridDim = grid;
  for (blockIdx.z = 0; blockIdx.z < grid.z; ++blockIdx.z) {
    for (blockIdx.y = 0; blockIdx.y < grid.y; ++blockIdx.y) {
      for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) {
        machine().shared = std::vector<uint4>(shared_bytes / sizeof(uint4), {~0U, 0xDEADBEEF, 0, 0x12345678});
        run_block(std::span(machine().threads).first(std::size_t{block.x} * block.y));
      }
    }
  }
}

}  // namespace pf::shim

unsigned char* shared_memory() { return reinterpret_cast<unsigned char*>(pf::shim::machine().shared.data()); }

void shim_block_barrier() {
  auto& machine = pf::shim::machine();
  machine.running->state = pf::shim::Lane::State::at_barrier;
  pf::shim::switch_to(machine.running->context, machine.scheduler);
}

unsigned shim_exchange(unsigned value, int lane) {
  return pf::shim::meet({value})(static_cast<unsigned>(lane) % pf::shim::lanes)[0];
}

void shim_multiply_add(const unsigned* left, unsigned right0, unsigned right1, bool is_signed,
                       unsigned* sums) {
  const auto words_of = pf::shim::meet({left[0], left[1], left[2], left[3], right0, right1});
  const unsigned own = threadIdx.x % pf::shim::lanes;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned column = own % 4 * 2 + i % 2;
    for (unsigned k = 0; k < 32; ++k) {
      const unsigned a = words_of(own / 4 * 4 + k % 16 / 4).at(k / 16 * 2 + i / 2) >> (k % 4 * 8);
      const unsigned b = words_of(column * 4 + k % 16 / 4).at(4 + k / 16) >> (k % 4 * 8);
      sums[i] += static_cast<std::int8_t>(a) *
                 (is_signed ? static_cast<std::int8_t>(b) : static_cast<std::uint8_t>(b));
    }
  }
}
