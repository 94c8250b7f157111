// From a script and what a run brings to it, to a plan and its numbers. Plans are kept and reused.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/matrix.hpp"
#include "device/device.hpp"
#include "device/tuned_memo.hpp"
#include "pixfuse/options.hpp"
#include "plan/bounds.hpp"
#include "runtime/tables.hpp"
#include "text/script.hpp"

namespace pf::runtime {

/// What a plan is made for. Sizes and the values of params are not part of it.
struct Signature {
  Format input{};
  std::optional<Format> output{};  ///< Without one, the script is traced only for its results' shapes.
  const device::Device* device = nullptr;  ///< Given with `output`.
  bool hardware_math = false;
  bool flattens = false;
  int max_steps = plan::Options().max_steps;
  std::vector<std::pair<std::string, Format>> further_outputs{};
  int orientation = 1;  ///< Of the main input, as EXIF numbers them. Ops see it upright.

  /// The indices of the params that are given as views, which follow the further inputs.
  std::vector<int> array_params{};

  std::optional<Masks> masks{};
  bool wants_steps = false;  ///< See Result::steps.

  // The cache fills these in.
  std::vector<Format> further_inputs{};
  std::vector<int> list_sizes{};  ///< For each param; -1 if it is no list.

  friend bool operator==(const Signature&, const Signature&) = default;
};

/// An output of the script.
struct Result {
  std::string name;
  Format format;  ///< Unless an output view says otherwise.
  int width_slot = 0, height_slot = 0;
  std::optional<Matrix> to_input{};  ///< For the numbers that the script was traced with.
  bool is_only_moved = false;        ///< See ops::Picture.
  std::optional<ColorSpace> color_space{};
  /// If they are wanted: for each step of its trail, the matrix by rows, the width and the height.
  plan::Prologue steps{};
};

struct CompiledPlan {
  Signature signature;
  ir::HostProgram host;
  std::vector<Result> results;  ///< All of them, with the main one last.
  std::vector<Result> stored;   ///< The plan's outputs: the main one, then the signature's further ones.
  plan::Plan plan;
  std::vector<std::unique_ptr<device::Executable>> executables;  ///< One for each kernel.
  std::vector<std::unique_ptr<device::Executable>> builders;     ///< For each table, or null.
  std::vector<std::string> input_names;  ///< Of the further inputs, and of params that are views.
  std::vector<int> size_slots;           ///< Of all its buffers and kernels.
  std::vector<int> unpadded_slots;       ///< See ir::Graph::unpadded_sizes.
  std::uint64_t serial = 0;              ///< No other plan ever has the same.
  bool may_overrun = false;              ///< Whether a kernel counts its steps.
  bool has_filter = false, has_reduction = false, draws = false;
  mutable std::atomic_flag has_run;
  TableCache tables;
  device::TunedMemo<std::array<int, 3>, int> tuned_slices;

  /// For messages: "input" and "output", unless the pipeline has named them.
  [[nodiscard]] std::string input_name(int index) const {
    return index == 0 ? "input" : input_names[index - 1];
  }
  [[nodiscard]] std::string output_name(int index) const {
    return stored[index].name == text::main_output ? "output" : stored[index].name;
  }
};

/// A plan, with its host program's results for one run.
struct BoundPlan {
  std::shared_ptr<const CompiledPlan> compiled;
  std::vector<double> values;

  [[nodiscard]] device::Size size(int width_slot, int height_slot) const {
    return {static_cast<int>(values[width_slot]), static_cast<int>(values[height_slot])};
  }
};

/// Threads may share one.
class PlanCache {
 public:
  explicit PlanCache(text::Script script = {})
      : script_(std::move(script)), input_names_(text::input_names(script_)) {}

  [[nodiscard]] const text::Script& script() const { return script_; }
  [[nodiscard]] const std::vector<std::string>& input_names() const { return input_names_; }

  /// Traces and plans only if no kept plan serves. Throws if the script does not suit these values.
  /// `own_params` override `params`. Of the further inputs, it reads the sizes and formats.
  BoundPlan bind(Signature signature, device::Size input, const std::vector<NamedArgument>& params,
                 std::span<const NamedArgument> own_params = {},
                 std::span<const ConstView> further_inputs = {}) const;
  /// Likewise in the memory of `bound`, whose own plan it tries first. That has to be of this cache, or null.
  void rebind(BoundPlan& bound, Signature& signature, device::Size input,
              const std::vector<NamedArgument>& params, std::span<const NamedArgument> own_params,
              std::span<const ConstView> further_inputs) const;

 private:
  static constexpr std::size_t max_plans = 256, max_plan_bytes = 16 << 20;

  text::Script script_;
  std::vector<std::string> input_names_;
  mutable LruCache<const CompiledPlan> kept_{max_plans, max_plan_bytes};
};

}  // namespace pf::runtime
