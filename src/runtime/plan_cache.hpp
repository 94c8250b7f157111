// From a script and what a run brings to it, to a plan and its numbers. Plans are kept and reused.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/matrix.hpp"
#include "cuda/launch/tuning.hpp"
#include "device/device.hpp"
#include "pixfuse/pipeline.hpp"
#include "plan/bounds.hpp"
#include "runtime/tables.hpp"
#include "text/script.hpp"

namespace pf::api {

/// What a plan is made for. Sizes and the values of params are not part of it.
struct Signature {
  Format input{};
  std::optional<Format> output{};  ///< Without one, the script is traced only for its results' shapes.
  const device::Backend* backend = nullptr;  ///< Given with `output`.
  bool hardware_math = false;
  bool flattens = false;
  int max_steps = plan::Options().max_steps;
  std::vector<std::pair<std::string, Format>> further_outputs{};

  // The compiler fills these in.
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
};

struct CompiledPlan {
  Signature signature;
  ir::HostProgram host;
  std::vector<Result> results;  ///< All of them, with the main one last.
  std::vector<Result> stored;   ///< The plan's outputs: the main one, then the signature's further ones.
  plan::Plan plan;
  std::vector<std::unique_ptr<device::Executable>> executables;  ///< One for each kernel.
  bool may_overrun = false;                                      ///< Whether a kernel counts its steps.
  mutable TableMemo tables;
  mutable TableMemo host_tables;  ///< Those that bounds inference has had to read.
  cuda::TunedMemo<std::array<int, 3>, int> tuned_slices;
};

/// A plan, with its host program's results for one run.
struct BoundPlan {
  std::shared_ptr<const CompiledPlan> compiled;
  std::vector<double> values;
  plan::Footprint footprint{};  ///< Empty unless the run has a region.

  [[nodiscard]] device::Size size(int width_slot, int height_slot) const {
    return {static_cast<int>(values[width_slot]), static_cast<int>(values[height_slot])};
  }
};

/// Threads may share one.
class PlanCache {
 public:
  explicit PlanCache(text::Script script = {}) : script_(std::move(script)) {}

  [[nodiscard]] const text::Script& script() const { return script_; }

  /// Traces and plans only if no kept plan serves. Throws if the script does not suit these values.
  /// `own_params` override `params`. Of the further inputs, it reads the sizes and formats.
  BoundPlan bind(Signature signature, device::Size input, const std::vector<NamedArgument>& params,
                 std::span<const NamedArgument> own_params = {},
                 std::span<const ConstView> further_inputs = {}) const;

 private:
  text::Script script_;
  mutable std::shared_mutex mutex_;
  mutable std::vector<std::shared_ptr<const CompiledPlan>> kept_;  // Oldest first.
};

}  // namespace pf::api
