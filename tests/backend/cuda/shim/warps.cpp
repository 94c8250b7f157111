// A lane runs alone until it meets its warp, so a missing __syncwarp shows as a wrong result. Lanes take
// their turns forwards in one warp and backwards in the next, to show it whichever lane was to write.
#include "backend/cuda/shim/warps.hpp"

#include <ucontext.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

Index threadIdx, blockIdx, blockDim;

namespace pf::shim {
namespace {

constexpr int lanes = 32;
constexpr std::size_t stack_bytes = std::size_t{512} << 10U;

struct Lane {
  ucontext_t context{};
  std::vector<char> stack = std::vector<char>(stack_bytes);
  Index index{};
  bool done = false;
  /// A lane can be one meeting ahead of another, so each keeps its last two values.
  std::array<unsigned, 2> offered{};
  unsigned meetings = 0;
};

struct Machine {
  std::array<Lane, lanes> warp;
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
  machine().running->done = true;
}

void start(Lane& lane, unsigned thread_number) {
  lane.index = {thread_number % blockDim.x, thread_number / blockDim.x, 0};
  lane.done = false;
  lane.meetings = 0;
  getcontext(&lane.context);
  lane.context.uc_stack = {.ss_sp = lane.stack.data(), .ss_flags = 0, .ss_size = lane.stack.size()};
  lane.context.uc_link = &machine().scheduler;
  makecontext(&lane.context, lane_main, 0);
}

void run_warp(unsigned first_thread) {
  Machine& m = machine();
  for (int i = 0; i < lanes; ++i) start(m.warp.at(i), first_thread + i);
  m.backwards = !m.backwards;
  for (int done = 0; done < lanes;) {
    for (int turn = 0; turn < lanes; ++turn) {
      m.running = &m.warp.at(m.backwards ? lanes - 1 - turn : turn);
      threadIdx = m.running->index;
      switch_to(m.scheduler, m.running->context);
      done += m.running->done ? 1 : 0;
    }
    if (done % lanes != 0) {
      std::fputs("shim: some lanes left while others wait for the whole warp\n", stderr);
      std::abort();
    }
  }
}

}  // namespace

void run_grid(Index grid, Index block, std::size_t shared_bytes, const std::function<void()>& thread) {
  machine().thread = &thread;
  blockDim = block;
  for (blockIdx.z = 0; blockIdx.z < grid.z; ++blockIdx.z) {
    for (blockIdx.y = 0; blockIdx.y < grid.y; ++blockIdx.y) {
      for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) {
        machine().shared = std::vector<uint4>(shared_bytes / sizeof(uint4), {~0U, 0xDEADBEEF, 0, 0x12345678});
        for (unsigned first = 0; first < block.x * block.y; first += lanes) run_warp(first);
      }
    }
  }
}

}  // namespace pf::shim

unsigned char* shared_memory() { return reinterpret_cast<unsigned char*>(pf::shim::machine().shared.data()); }

unsigned shim_exchange(unsigned value, int lane) {
  auto& machine = pf::shim::machine();
  auto& self = *machine.running;
  const unsigned slot = self.meetings++ % 2;
  self.offered.at(slot) = value;
  pf::shim::switch_to(self.context, machine.scheduler);
  return machine.warp.at(static_cast<unsigned>(lane) % pf::shim::lanes).offered.at(slot);
}
