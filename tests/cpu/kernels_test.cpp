// Hand-made kernels with loads, windows and several ports, against the reference.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <deque>
#include <random>

#include "base/arithmetic.hpp"
#include "cpu/cpu.hpp"
#include "every_target.hpp"
#include "reference/reference.hpp"
#include "support/effort.hpp"

namespace pf::test {
namespace {

using device::Job;
using device::Plane;
using device::Size;
using ir::Id;
using ir::Kind;
using ir::Op;
using Bytes = std::vector<std::byte>;

Id emit(ir::Program& program, Op op, std::vector<Id> operands = {}, std::uint32_t imm = 0,
        Kind kind = Kind::i32) {
  program.code.push_back({op, kind, std::move(operands), imm});
  return count(program.code) - 1;
}

Id number(ir::Program& program, int value) { return emit(program, Op::constant, {}, value); }
Id with(ir::Program& program, Op op, Id a, int b) { return emit(program, op, {a, number(program, b)}); }
Id to_float(ir::Program& program, Id a) { return emit(program, Op::to_float, {a}, 0, Kind::f32); }

/// Owns the planes of jobs. They hold random bytes, start at odd addresses and end with their blocks.
struct Memory {
  Plane plane(const plan::Port& port, Size size, int batch, bool upside_down = false, int padding = 3) {
    const std::ptrdiff_t pitch = std::ptrdiff_t{size.width} * port.pixel_bytes() + padding;
    Bytes& bytes = blocks.emplace_back(1 + pitch * size.height * batch - padding);
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
    return {&bytes[1 + (upside_down ? pitch * (size.height - 1) : 0)], upside_down ? -pitch : pitch,
            pitch * size.height};
  }

  Job job(const plan::Kernel& kernel, Size source, Size target, int batch, int padding = 3) {
    Job job{.source = source, .target = target, .batch = batch, .uniforms = {}};
    for (const plan::Port& port : kernel.inputs)
      job.inputs.push_back(plane(port, source, batch, false, padding));
    for (const plan::Port& port : kernel.outputs)
      job.outputs.push_back(plane(port, target, batch, false, padding));
    return job;
  }

  /// Whether the CPU leaves all blocks as the reference does.
  bool agrees(const plan::Kernel& kernel, const std::vector<Job>& jobs) {
    const std::deque<Bytes> before = blocks;
    reference::backend().load(kernel)->run_list(jobs);
    const std::deque<Bytes> expected = blocks;
    for (int i = 0; i < count(blocks); ++i) std::ranges::copy(before[i], blocks[i].begin());
    const auto executable = cpu::backend().load(kernel);
    jobs.size() == 1 ? executable->run(jobs[0]) : executable->run_list(jobs);
    return blocks == expected && blocks != before;
  }

  std::deque<Bytes> blocks;
  std::minstd_rand random;
};

class Kernels : public OnEveryTarget {};
INSTANTIATE_TEST_SUITE_P(Cpu, Kernels, OnEveryTarget::targets(), OnEveryTarget::name);

TEST_P(Kernels, LoadsReadEveryPixelSizeAtScatteredNeighbouringAndUniformPlaces) {
  for (const int sample_bytes : {1, 2, 4}) {
    for (int samples = 1; samples <= 4; ++samples) {
      plan::Kernel kernel;
      kernel.gathered = {{.samples = 2}, {.sample_bytes = sample_bytes, .samples = samples}};
      ir::Program& p = kernel.head;
      const Id x = emit(p, Op::x);
      const Id y = emit(p, Op::y);
      const Id scattered = with(p, Op::bit_and, with(p, Op::mul, x, 37), 63);
      const Id shifted = with(p, Op::min, with(p, Op::add, x, 1), 63);
      const Id fixed = number(p, 5);
      for (const auto& [column, row] : {std::pair{scattered, shifted},
                                        {shifted, y},
                                        {shifted, fixed},
                                        {fixed, scattered},
                                        {fixed, fixed},
                                        {shifted, y}}) {
        for (int s = samples - 1; s >= 0; --s) {
          const Id sample = emit(p, Op::load, {column, row}, 2 + s);
          p.outputs.push_back(s == 1 ? emit(p, Op::as_int, {to_float(p, sample)}) : sample);
        }
        kernel.outputs.push_back({.samples = samples});
      }
      for (const int width : {1, 7, 16, 67, 530}) {
        Memory memory;
        Job job = memory.job(kernel, {width, 2}, {width, 2}, 2);
        job.gathered = {memory.plane(kernel.gathered[0], {64, 64}, 2),
                        memory.plane(kernel.gathered[1], {64, 64}, 2, width % 2 == 1)};
        ASSERT_TRUE(memory.agrees(kernel, {job})) << width << " wide:\n" << to_text(kernel);
      }
    }
  }
}

TEST_P(Kernels, LoadsReachPastFourGibibytesAndTouchNothingElse) {
  constexpr int rows = 5;
  constexpr std::ptrdiff_t pitch = std::ptrdiff_t{1} << 31;
  constexpr std::size_t reserved = pitch * (rows + 1);
  void* block = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (block == MAP_FAILED) GTEST_SKIP() << "the address space is limited";
  // Each row is two pixels, in the last bytes of the only page around that can be read.
  constexpr int page = 65536;
  const Plane plane{static_cast<std::byte*>(block) + page - 2, pitch};
  for (int y = 0; y < rows; ++y) {
    ASSERT_EQ(mprotect(plane.row(0, y) + 2 - page, page, PROT_READ | PROT_WRITE), 0);
    std::fill_n(plane.row(0, y), 2, static_cast<std::byte>(10 + y));
  }
  plan::Kernel kernel;
  kernel.gathered = kernel.outputs = {{.sample_bytes = 1}};
  ir::Program& p = kernel.head;
  const Id row = with(p, Op::shift_right_by, emit(p, Op::x), 4);
  const auto at = [&](Id column) {
    return emit(p, Op::load, {with(p, Op::min, with(p, Op::max, column, 0), 1), row});
  };
  const Id left = emit(p, Op::y);
  p.outputs = {emit(p, Op::add, {at(left), at(with(p, Op::add, left, 1))})};
  constexpr int width = 16 * rows;
  std::array<std::uint8_t, width> result{};
  cpu::backend().load(kernel)->run({.outputs = {{reinterpret_cast<std::byte*>(result.data())}},
                                    .gathered = {plane},
                                    .source = {width, 1},
                                    .target = {width, 1},
                                    .uniforms = {}});
  munmap(block, reserved);
  for (int x = 0; x < width; ++x) EXPECT_EQ(result[x], 2 * (10 + x / 16)) << x;
}

// No sanitizer sees into compiled routines, but the pages on either side do.
TEST_P(Kernels, RowsThatTouchForbiddenPagesAreReadAndWrittenWhole) {
  constexpr std::ptrdiff_t page = 65536;
  void* block = mmap(nullptr, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::byte* const source = static_cast<std::byte*>(block) + page;
  std::byte* const target = source + 2 * page;
  for (std::byte* start : {source, target}) ASSERT_EQ(mprotect(start, page, PROT_READ | PROT_WRITE), 0);
  std::generate_n(source, page,
                  [random = std::minstd_rand()]() mutable { return static_cast<std::byte>(random()); });

  enum class Way : std::uint8_t { port, mirrored, scattered };
  for (const Way way : {Way::port, Way::mirrored, Way::scattered}) {
    for (int kind = 0; kind < 12; ++kind) {
      const plan::Port port{.sample_bytes = 1 << kind / 4, .samples = 1 + kind % 4};
      plan::Kernel kernel;
      (way == Way::port ? kernel.inputs : kernel.gathered) = kernel.outputs = {port};
      ir::Program& p = kernel.head;
      if (way == Way::port) p.inputs.assign(port.samples, {Kind::i32});
      Id column = emit(p, Op::sub, {emit(p, Op::uniform), emit(p, Op::x)});
      if (way == Way::scattered) column = emit(p, Op::add, {column, emit(p, Op::y)});
      for (int s = 0; s < port.samples; ++s)
        p.outputs.push_back(way == Way::port ? emit(p, Op::input, {}, s)
                                             : emit(p, Op::load, {column, number(p, 0)}, s));
      const auto executable = cpu::backend().load(kernel);

      const std::ptrdiff_t size = port.pixel_bytes();
      for (int width = 1; width <= 70; ++width) {
        for (const std::ptrdiff_t start : {std::ptrdiff_t{0}, page - width * size}) {
          Job job{.outputs = {{target + start}},
                  .source = {width, 1},
                  .target = {width, 1},
                  .uniforms = {width - 1U}};
          (way == Way::port ? job.inputs : job.gathered) = {{source + start}};
          executable->run(job);
          for (int x = 0; x < width; ++x) {
            const int from = way == Way::port ? x : width - 1 - x;
            ASSERT_EQ(std::memcmp(target + start + x * size, source + start + from * size, size), 0)
                << to_text(kernel);
          }
        }
      }
    }
  }
  munmap(block, 5 * page);
}

TEST_P(Kernels, EachImageOfADenseBatchLoadsFromItsOwnPlaneIntoPortsOfDifferentSizes) {
  plan::Kernel kernel;
  kernel.inputs = {{.sample_bytes = 1}};
  kernel.gathered = {{}};
  kernel.outputs = {{.sample_bytes = 1}, {.sample_bytes = 2, .samples = 2}, {}};
  ir::Program& p = kernel.head;
  p.inputs = {{Kind::i32, 8}};
  const Id code = emit(p, Op::input);
  const Id entry = emit(p, Op::load, {code, number(p, 0)});
  const Id real = to_float(p, with(p, Op::bit_and, entry, 511));
  p.outputs = {emit(p, Op::round_code, {real}, 255), emit(p, Op::round_code, {real}, 65535), code, entry};
  Memory memory;
  Job job = memory.job(kernel, {21, 5}, {21, 5}, 3, 0);
  job.gathered = {memory.plane({}, {256, 1}, 3)};
  EXPECT_TRUE(memory.agrees(kernel, {job}));
}

/// Output i has from `reach` - 3 to `reach` taps, which start about `stride` * i - 2. Uniforms hold 16 times
/// the stride, then the stride and the reach. The weights come from a table, and from i.
plan::Window window(int first_uniform, Kind kind, bool normalize) {
  plan::Window window{
      .program = {}, .normalize = normalize, .stride = first_uniform + 1, .reach = first_uniform + 2};
  ir::Program& p = window.program;
  const Id i = emit(p, Op::x);
  const Id position = emit(p, Op::mul, {i, emit(p, Op::uniform, {}, first_uniform)});
  const Id first = with(p, Op::sub, emit(p, Op::shift_right, {position}, 4), 2);
  const Id taps = emit(p, Op::sub, {emit(p, Op::uniform, {}, window.reach), with(p, Op::bit_and, i, 3)});
  const Id entry = emit(p, Op::load, {with(p, Op::bit_and, emit(p, Op::y), 63), number(p, 0)});
  const Id weight = emit(p, Op::sub, {entry, with(p, Op::bit_and, i, 127)});
  p.outputs = {first, with(p, Op::max, taps, 0), kind == Kind::f32 ? to_float(p, weight) : weight};
  return window;
}

/// The head and the tail both load, and both ask where they are.
plan::Kernel windowed(int channels, Kind kind, bool normalize, bool down, bool along) {
  plan::Kernel kernel;
  kernel.inputs = {{.sample_bytes = 1, .samples = channels}};
  kernel.outputs = {{.samples = channels}};
  kernel.gathered = {{.sample_bytes = 2}};
  plan::Filter& filter =
      kernel.filter.emplace(plan::Filter{.channels = channels, .y = {}, .x = {}, .kind = kind});
  if (down) filter.y.window = window(1, kind, normalize);
  if (along) filter.x.window = window(4, kind, normalize);
  const auto noise = [](ir::Program& p) {
    const Id place = emit(p, Op::add, {emit(p, Op::x), with(p, Op::mul, emit(p, Op::y), 5)});
    return emit(p, Op::load, {with(p, Op::bit_and, place, 63), number(p, 0)});
  };
  ir::Program& head = kernel.head;
  ir::Program& tail = kernel.tail;
  head.inputs.assign(channels, {Kind::i32, 8});
  tail.inputs.assign(channels, {kind});
  for (int c = 0; c < channels; ++c) {
    Id in = emit(head, Op::input, {}, c);
    if (c == 0) in = emit(head, Op::sub, {in, noise(head)});
    head.outputs.push_back(kind == Kind::f32 ? to_float(head, in) : in);
    Id out = emit(tail, Op::input, {}, c, kind);
    if (kind == Kind::f32) out = emit(tail, Op::float_bits, {out});
    tail.outputs.push_back(c == 0 ? emit(tail, Op::add, {out, noise(tail)}) : out);
  }
  return kernel;
}

struct Axis {
  int from, to, reach;
};

Job window_job(Memory& memory, const plan::Kernel& kernel, Axis x, Axis y, int batch = 1) {
  Job job = memory.job(kernel, {x.from, y.from}, {x.to, y.to}, batch);
  job.gathered = {{memory.plane(kernel.gathered[0], {64, 1}, 1).data}};
  job.uniforms = {kernel.filter->kind == Kind::f32 ? std::bit_cast<std::uint32_t>(1.0F) : 1};
  for (const auto [from, to, reach] : {y, x}) {
    const std::uint32_t sixteenths = 16 * (from + 3) / to;
    job.uniforms.insert(job.uniforms.end(),
                        {sixteenths, std::bit_cast<std::uint32_t>(static_cast<float>(sixteenths) / 16),
                         static_cast<std::uint32_t>(reach)});
  }
  return job;
}

TEST_P(Kernels, RandomWindowsEqualTheReference) {
  for (unsigned seed = 0; seed < trials(200); ++seed) {
    std::mt19937 random(seed);
    const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
    const int axes = up_to(3);
    const auto axis = [&](bool has_window) {
      const int from = up_to(seed % 4 == 0 ? 4 : 80);
      return Axis{from, has_window ? up_to(70) : from, up_to(seed % 3 == 0 ? 40 : 6) - 1};
    };
    const Kind kind = up_to(3) == 1 ? Kind::i32 : Kind::f32;
    const bool normalize = kind == Kind::f32 && up_to(2) == 1;
    const plan::Kernel kernel = windowed(up_to(4), kind, normalize, axes != 1, axes != 2);
    const Axis x = axis(axes != 2);
    const Axis y = axis(axes != 1);
    Memory memory;
    ASSERT_TRUE(memory.agrees(kernel, {window_job(memory, kernel, x, y, up_to(2))})) << "seed " << seed;
  }
}

TEST(Windows, TakeAnyRatioAndAnyNumberOfTaps) {
  const plan::Kernel kernel = windowed(3, Kind::f32, true, true, true);
  const Axis small{3, 7, 5};
  for (const Axis large : {Axis{20'000, 3, 15'000}, {20'000, 50, 4}, {9000, 3000, 12}, {400, 5000, 4}}) {
    Memory memory;
    EXPECT_TRUE(memory.agrees(kernel, {window_job(memory, kernel, large, small)})) << large.to;
    EXPECT_TRUE(memory.agrees(kernel, {window_job(memory, kernel, small, large)})) << large.to;
  }
  Memory memory;  // The ring cannot hold this many rows of this length.
  EXPECT_TRUE(memory.agrees(kernel, {window_job(memory, kernel, {4200, 1, 4200}, {100, 2, 95})}));
}

TEST(Lists, JobsOfUnequalSizesAreAllDoneOnAnyNumberOfThreads) {
  const plan::Kernel kernel = windowed(1, Kind::f32, false, true, true);
  for (const int threads : {0, 1, 2}) {
    Memory memory;
    std::vector<Job> jobs{window_job(memory, kernel, {700, 500, 6}, {400, 300, 6})};
    for (int side = 1; side < 150; side += 5) {
      jobs.push_back(window_job(memory, kernel, {side, 64, 6}, {150 - side, 64, 6}));
    }
    for (Job& job : jobs) job.threads = threads;
    EXPECT_TRUE(memory.agrees(kernel, jobs)) << threads;
  }
}

}  // namespace
}  // namespace pf::test
