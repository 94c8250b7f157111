// In place of x86/, for a processor that pixfuse has no compiler for. Every step is then interpreted.
#include "cpu/routine.hpp"

namespace pf::cpu {

bool has_compiler() { return false; }

bool can_compile(const Step& /*step*/) { return false; }

std::shared_ptr<const Routine> compile(std::span<const Step> /*steps*/, std::span<const ir::Id> /*results*/) {
  return nullptr;
}

std::shared_ptr<const Routine> compile_ranks(std::span<const RankStep> /*steps*/) { return nullptr; }

bool can_compile_scattered(const plan::Kernel& /*kernel*/) { return false; }

std::shared_ptr<const Routine> compile_scattered(const plan::Kernel& /*kernel*/,
                                                 const Speculation& /*speculation*/) {
  return nullptr;
}

}  // namespace pf::cpu
