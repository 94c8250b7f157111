// The back end's entry points, and its words for `explain`.
#include "backend/cpu/cpu.hpp"

#include <fmt/core.h>

#include "backend/cpu/executables.hpp"
#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

std::string counted(int n, std::string_view noun) {
  return fmt::format("{} {}{}", n, noun, n == 1 ? "" : "s");
}

class Backend final : public backend::Backend {
 public:
  /// Neighbouring tiles repeat the work under their overlap, which wide taps would make most of it.
  [[nodiscard]] bool fuses(const plan::Filter& filter) const override {
    return filter.y.count <= max_ring_rows && filter.x.count <= max_ring_rows;
  }

  [[nodiscard]] std::unique_ptr<backend::Executable> load(const plan::Kernel& kernel) const override {
    return kernel.filter ? load_filtered(kernel) : load_pointwise(kernel);
  }
};

}  // namespace

std::string describe(const Code& code) {
  return fmt::format("{} over strips of {} pixels, in {}", counted(count(code.steps), "step"), code.strip(),
                     counted(code.registers, "register"));
}

std::string describe(const Tiling& tiling) {
  return fmt::format("{} vectors, {}, tiles of {}x{} pixels", target_name(),
                     counted(tiling.threads, "thread"), tiling.tile.width, tiling.tile.height);
}

const backend::Backend& backend() {
  static const Backend instance;
  return instance;
}

std::string description() {
  return fmt::format("{} vectors, {}", target_name(), counted(available_threads(), "thread"));
}

}  // namespace pf::cpu
