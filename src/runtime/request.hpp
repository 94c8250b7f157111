// What a caller brings to a run, checked and put in the order in which plans number it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/arithmetic.hpp"
#include "pixfuse/pipeline.hpp"
#include "runtime/plan_cache.hpp"

namespace pf {

class ViewListAccess {
 public:
  static std::span<const ConstView> views(const ViewList& list) { return list.views_; }
};

}  // namespace pf

namespace pf::api {

enum class Purpose : std::uint8_t {
  run,
  prepare,  ///< No pixel is copied, and memory that would be allocated is null.
  inspect,  ///< Likewise, and a GPU need not be there.
};

/// The main input as the caller gave it: one view, which may be a batch or empty, or a list.
struct MainInput {
  MainInput(const ConstView& view) : views(&view, 1) {}
  MainInput(const ViewList& list) : views(ViewListAccess::views(list)), is_list(true) {}

  std::span<const ConstView> views;
  bool is_list = false;
};

/// Resolved views. A run has one part, which is the whole batch, or else a part for each image.
struct Inputs {
  std::vector<ConstView> main;     ///< One for all parts, or one for each. Empty if the script has no `in`.
  std::vector<ConstView> further;  ///< In the order of their declarations.
  int batch = 1;
  bool image_by_image = false;

  [[nodiscard]] int parts() const { return image_by_image ? batch : 1; }
  /// The view that holds the plan's input number `index` for that part.
  [[nodiscard]] const ConstView& view(int index, int part) const {
    return index > 0 ? further[index - 1] : main[main.size() > 1 ? part : 0];
  }

  /// All the views are numbered too: the main ones, and then the further ones.
  [[nodiscard]] int size() const { return count(main) + count(further); }
  ConstView& operator[](int number) {
    return number < count(main) ? main[number] : further[number - count(main)];
  }
  const ConstView& operator[](int number) const {
    return number < count(main) ? main[number] : further[number - count(main)];
  }
  [[nodiscard]] int plan_index(int number) const {
    return number < count(main) ? 0 : number - count(main) + 1;
  }
};

/// A run that has been checked and planned.
struct Run {
  Inputs inputs;
  std::vector<View> outputs;      ///< The main one first.
  std::vector<BoundPlan> bounds;  ///< One for each part.

  /// The parts that read the input with that number.
  [[nodiscard]] std::span<const BoundPlan> readers_of(int number) const {
    const bool is_own = inputs.main.size() > 1 && number < count(inputs.main);
    return is_own ? std::span(bounds).subspan(number, 1) : bounds;
  }
};

Inputs check_inputs(const text::Script& script, MainInput input, const RunOptions& options, Purpose purpose);

/// The main output, then those of `options`.
std::vector<View> check_outputs(const View& output, const RunOptions& options, Purpose purpose);

/// `signature` says all but the formats of the inputs.
BoundPlan bind_part(const PlanCache& compiler, Signature signature, const Inputs& inputs, int part,
                    const RunOptions& options);

/// Throws unless the outputs have the sizes that this part's plan makes.
void check_sizes(const BoundPlan& bound, const Inputs& inputs, int part, std::span<const View> outputs);

/// The device that `options` asks for, or else a GPU that holds a view, or else the input's.
Device device_for(MainInput input, const ConstView& output, const RunOptions& options);

}  // namespace pf::api
