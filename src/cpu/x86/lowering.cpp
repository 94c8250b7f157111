// Follows a run of steps, and records it on a tape.
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fork_guard.hpp"
#include "cpu/x86/ports.hpp"

namespace pf::cpu {
namespace x86 {
namespace {

class Lowering {
 public:
  std::shared_ptr<const Routine> run(std::span<const Step> steps, std::span<const ir::Id> results) && {
    for (const Step& step : steps) {
      if (step.meaning.kind == Meaning::Kind::load) load(step);
      if (step.meaning.kind == Meaning::Kind::store) store(step);
      if (step.meaning.kind == Meaning::Kind::instruction) compute(step);
    }
    for (const ir::Id place : results) value_in(place);
    for (const auto& [place, pixel_bytes, words] : stores_) ports_.store(place, pixel_bytes, words);
    for (const ir::Id place : results) ports_.store(place, sizeof(float), {&held_.at(place), 1});
    tape_.assemble(routine_);
    return std::make_shared<Routine>(std::move(routine_));
  }

 private:
  struct Store {
    ir::Id place;
    int pixel_bytes;
    std::vector<Vector> words{};
  };

  Vector operand(const Step& step, int index) {
    const ir::Id place = step.operands[index];
    if ((step.scalars >> index & 1U) != 0) return tape_.scalar(place);
    return value_in(place);
  }

  /// Samples are loaded when they are first needed, so that they take up no register before.
  Vector value_in(ir::Id place) {
    if (!held_.contains(place))
      held_[place] = samples_.contains(place) ? samples_[place]() : ports_.load(place, {})(0);
    return held_[place];
  }

  void compute(const Step& step) {
    std::array<Vector, 3> in{};
    for (int i = 0; i < count(step.operands); ++i) in.at(i) = operand(step, i);
    held_[step.results[0]] = math_.instruction(step.meaning, in[0], in[1], in[2]);
  }

  void open_port(const Step& step) {
    const int size = step.meaning.port.pixel_bytes();
    routine_.ports.push_back({step.operands[0], size, step.meaning.kind == Meaning::Kind::store});
    if (step.meaning.prefetches) ports_.prefetch(step.operands[0], size);
  }

  void load(const Step& step) {
    open_port(step);
    const auto pixels = std::make_shared<std::function<Vector(int)>>();
    for (int s = 0; s < count(step.results); ++s) {
      held_.erase(step.results[s]);
      samples_[step.results[s]] = [this, &step, pixels, s] {
        if (!*pixels) *pixels = ports_.load(step.operands[0], step.meaning.port);
        return (step.converted >> s & 1U) != 0 ? math_.to_float((*pixels)(s)) : (*pixels)(s);
      };
    }
  }

  void store(const Step& step) {
    open_port(step);
    const plan::Port& port = step.meaning.port;
    std::vector<Ports::Sample> samples;
    for (int s = 0; s < port.samples; ++s) {
      const Vector sample = operand(step, first_stored_sample + s);
      if ((step.converted >> s & 1U) == 0) {
        samples.push_back({sample});
      } else if (port.sample_bytes == 4) {
        samples.push_back({math_.float_bits(sample)});
      } else {
        samples.push_back({math_.nearest_code(sample, operand(step, 1), operand(step, 2)), true});
      }
    }
    stores_.push_back({step.operands[0], port.pixel_bytes(), ports_.words_of(port, samples)});
  }

  Tape tape_{vector_lanes()};
  Arithmetic math_{tape_};
  Ports ports_{tape_};
  std::map<ir::Id, Vector> held_;                      // By place.
  std::map<ir::Id, std::function<Vector()>> samples_;  // Likewise: what loads each.
  std::vector<Store> stores_;
  Routine routine_;
};

/// SELinux, or systemd's MemoryDenyWriteExecute, may say no.
bool may_make_code() {
  void* const page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  const bool may = mprotect(page, 1, PROT_READ | PROT_EXEC) == 0;
  munmap(page, 1);
  return may;
}

}  // namespace
}  // namespace x86

bool has_compiler() {
  const ForkGuard fork_guard;
  static const bool is_allowed = x86::may_make_code();
  return is_allowed && vector_lanes() >= 8 && std::getenv("PIXFUSE_CPU_INTERPRET") == nullptr;
}

bool can_compile(const Step& step) {
  const Meaning& meaning = step.meaning;
  if (meaning.kind == Meaning::Kind::other) return false;
  return meaning.kind == Meaning::Kind::instruction ? x86::Arithmetic::has(meaning.op)
                                                    : x86::Ports::has(meaning.port);
}

std::shared_ptr<const Routine> compile(std::span<const Step> steps, std::span<const ir::Id> results) {
  return x86::Lowering().run(steps, results);
}

}  // namespace pf::cpu
