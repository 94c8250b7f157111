// Scheduling: from a run's plans and operands to the copies and launches that carry it out.
//
// A direct run is one tile. A region is a smaller tile. Bands are tiles whose temporaries fit a core's cache.
// Host views on a GPU are tiles with copies.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "runtime/box_buffer.hpp"
#include "runtime/plan_cache.hpp"

namespace pf::runtime {

/// Between an operand and a buffer in its place.
struct Copy {
  int operand;
  Extent extent;
  Operand from, to;
};

/// One kernel, over the images of a tile that share its plan.
struct Launch {
  struct Part {
    int plan;  ///< Its index among the run's.
    device::Size source, target;
    std::optional<plan::Box> region;  ///< Unless it makes all of its target.
    int first_image = 0;
    int layer = 0;
  };

  int kernel = 0;
  int images = 1;  ///< Of each part. For each layer, there is one part for all, or one for each.
  std::vector<Part> parts{};
  std::vector<Place> places{};  ///< For each part: its inputs, its outputs, what it gathers and its sources.
  std::vector<int> offsets{};   ///< See device::PrologueInput.
};

using Step = std::variant<Copy, Launch>;

/// Steps that run in order, and make a box of the main output and the like share of each other one.
struct Tile {
  Extent extent;
  std::vector<Step> steps{};
  std::size_t workspace_bytes = 0;
  std::size_t temporary_bytes = 0;  ///< All that its kernels write to temporaries.

  /// For each of its plans, unless it simply makes and reads everything.
  std::vector<plan::Footprint> footprints{};
  /// What it reads of each input, by that one's number, if the footprints tell.
  std::vector<std::pair<int, plan::Box>> reads{};

  /// Null if there is none.
  [[nodiscard]] const plan::Footprint* footprint_of(int plan) const {
    if (footprints.empty()) return nullptr;
    return &footprints[footprints.size() > 1 ? plan - extent.first_image : 0];
  }
};

/// Tiles that may run in any order.
struct Phase {
  std::vector<Tile> tiles;
  int lanes = 0;  ///< The queues that run side by side. With none, the tiles go on the caller's.

  /// That of the largest tile, which each lane has.
  [[nodiscard]] std::size_t workspace_bytes() const;
};

/// Each phase is complete before the next starts. The last makes the outputs.
struct Schedule {
  std::vector<Phase> phases;
  /// Of the inputs that are set aside for the whole run, on the device and on the host.
  std::size_t run_bytes = 0, host_bytes = 0;

  /// The most that it takes on the device at once.
  [[nodiscard]] std::size_t device_bytes() const;
};

struct Policy {
  Device device{};
  int threads = 1;  ///< Of the host.
  int slices = 1;   ///< For host views on a GPU.
  bool insists_on_slices = false;
  std::size_t max_device_bytes = SIZE_MAX;  ///< For those slices.
  /// Whether to work out what a region reads of its inputs even if no step depends on that.
  bool bounds_inputs = false;
  /// Whether each launch has to be able to run again by itself: in one tile, with temporaries that share
  /// nothing.
  bool is_repeatable = false;
};

/// It looks at no address and calls no driver. There is a plan for all images, or one for each. `region` is
/// the box of the main output to make. Throws if that cannot be done in place, or in the memory that the
/// policy allows.
Schedule schedule(std::span<const BoundPlan> plans, Operands operands, const plan::Box& region,
                  const Policy& policy);

/// A line for each phase, tile and step.
std::string to_text(const Schedule& schedule, std::span<const BoundPlan> plans, const Operands& operands);

/// "input", "output", or the name that the pipeline gives it.
std::string name_of(int operand, const Operands& operands, const CompiledPlan& plan);

}  // namespace pf::runtime
