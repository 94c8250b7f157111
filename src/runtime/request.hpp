// What a caller brings to a run, checked, planned and put in the order in which plans number it.
#pragma once

#include <span>
#include <vector>

#include "pixfuse/options.hpp"
#include "runtime/operands.hpp"
#include "runtime/plan_cache.hpp"

namespace pf {

class ViewListAccess {
 public:
  static std::span<const ConstView> views(const ViewList& list) { return list.views_; }
};

}  // namespace pf

namespace pf::runtime {

enum class Purpose : std::uint8_t {
  run,
  prepare,  ///< The views need no pixels.
  inspect,  ///< Likewise, and a GPU need not be there.
  compile,  ///< Likewise, for the device that the request has already.
};

/// The main input as the caller gave it: one view, which may be a batch or empty, or a list.
struct MainInput {
  MainInput(const ConstView& view) : views(&view, 1) {}
  MainInput(const ViewList& list) : views(ViewListAccess::views(list)), is_list(true) {}
  MainInput(std::span<const ConstView> views, bool is_list) : views(views), is_list(is_list) {}

  std::span<const ConstView> views;
  bool is_list = false;
  std::span<const std::uint8_t> orientations{};  ///< None, or for each view its Signature::orientation.
  int first_number = 0;                          ///< What messages call the first image.
};

/// The arguments of a run, which it does not own.
struct Call {
  MainInput input;
  const View& output;
  const RunOptions& options;
};

struct Request {
  const device::Device* device = nullptr;
  std::vector<ConstView> views;  ///< Resolved, and numbered as the operands are.
  Operands operands;
  std::vector<BoundPlan> plans;  ///< One for all images or, for a list or under `item_params`, one for each.
  plan::Box region;              ///< What to make of the main output.
};

/// Throws unless the views and the options suit each other and the pipeline. It reuses the memory of
/// `request`.
Request check_request(const PlanCache& plans, const Call& call, Device device, Purpose purpose,
                      Request request = {});

/// Throws unless `item_params` and the further inputs suit so many images.
void check_batch_sizes(const RunOptions& options, int images);

/// What a checked run reads of one image of its main input, as that is stored. It splits no chroma.
plan::Box box_read(const Request& request, int image);

/// The plan of the first image, traced only as far as its results' shapes. A run checks that the others
/// agree.
struct Traced {
  BoundPlan plan;
  int images;
};
Traced trace(const PlanCache& plans, MainInput input, const RunOptions& options, bool wants_steps = false);

/// The options with the size of the list's largest image for `pad_to`. Nothing if they need none.
std::optional<RunOptions> with_largest_size(const PlanCache& plans, MainInput input,
                                            const RunOptions& options);

/// The device that the options name, or else a GPU that holds a view, or else the input's.
Device device_for(const Call& call);

}  // namespace pf::runtime
