// What a run is given besides its pipeline and its views.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <vector>

#include "pixfuse/argument.hpp"
#include "pixfuse/view.hpp"

namespace pf {

/// Single images that may differ in size and format, such as boxes of a frame. It is made from any
/// range of views or Images, and like a view it owns no pixels.
class ViewList {
 public:
  template <std::ranges::common_range List>
    requires std::convertible_to<std::ranges::range_reference_t<const List>, ConstView>
  ViewList(const List& list) : views_(std::ranges::begin(list), std::ranges::end(list)) {}

 private:
  friend class ViewListAccess;

  std::vector<ConstView> views_;
};

/// A rectangle of pixels, by its top-left one.
struct Box {
  int x = 0, y = 0, width = 0, height = 0;
};

/// Where asynchronous runs report the errors that `run` returns too early to throw. Copies are one
/// status. Runs and threads may share it, and it may be destroyed while they are under way.
class Status {
 public:
  Status();

  /// Throws if a run has failed since the last check. Wait for the run's stream first.
  void check() const;

 private:
  friend class StatusAccess;
  struct State;

  std::shared_ptr<State> state_;
};

/// Says that a run's input is the masks of images, and not the images.
struct Masks {
  Format of_images{};
  int fill = 0;  ///< The label of pixels that show nothing of the image.

  friend bool operator==(const Masks&, const Masks&) = default;
};

struct RunOptions {
  /// Where to run. By default, on the GPU that holds a view, or else on the CPU. A view that lives
  /// elsewhere is copied across, and the run then returns only when it is complete. See Device::automatic.
  std::optional<Device> device{};
  /// The cudaStream_t or CUstream that a GPU run joins.
  void* stream = nullptr;
  /// The most CPU threads to use. 0 is all.
  int threads = 0;
  /// Lets a GPU use its hardware approximations, whose bits differ from the CPU's.
  bool fast = false;
  /// Values for the pipeline's params. One that is left out keeps its declared value.
  std::vector<NamedArgument> params{};
  /// Nothing, or for each image of a batch or list the values that it takes on top of `params`.
  std::vector<std::vector<NamedArgument>> item_params{};
  /// A view for each `input NAME;`: one image for the whole batch, or one for each of its images. Under a
  /// param's name, a view is one row of that param's numbers, which are read where and when the run happens.
  std::vector<Named<ConstView>> inputs{};
  /// Views for further outputs. One that is left out is not computed.
  std::vector<Named<View>> outputs{};
  /// The part of each output image to make, if not all. Views, positions and borders stay those of the
  /// whole image, so the box gets the bits that a whole run would give it.
  std::optional<Box> region{};
  /// Learns whether an asynchronous run has used up `max_steps`. Without one, the next run or wait on that
  /// GPU throws. A run that waits throws by itself.
  std::optional<Status> status{};
  /// The rounds that one pixel may take, through all the loops of one piece of pixel code.
  int max_steps = 1 << 22;
  /// Host views go through a GPU in this many slices, side by side. 0 lets pixfuse choose.
  int slices = 0;
  /// The most GPU memory for those slices, which are cut finer to fit. 0 is what is free.
  std::size_t max_gpu_bytes = 0;
  /// A run on the CPU calls it on the caller's thread about every 50 ms, and throws if it returns true.
  std::function<bool()> interrupt{};
  /// Whether whatever drops alpha, an op or an output's format, first lays the picture over white.
  bool flatten = false;
  /// With an image's index, this decides its random numbers. Without one, each run and each replay draws
  /// anew.
  std::optional<std::uint64_t> seed{};
  /// The index of the first image, for a run on a part of a batch.
  std::uint64_t first_index = 0;
  /// Takes the input through the geometry alone, as labels. With the images' `seed`, it gets their draws.
  std::optional<Masks> masks{};
};

/// Whether pipeline text may hold `cuda_function`, whose code can read and write any memory of the GPU's
/// context.
enum class NativeCode : std::uint8_t { refused, allowed };

/// The runs for which `Pipeline::compile` makes kernels.
struct CompileOptions {
  std::vector<Format> formats{};         ///< Of the input.
  std::vector<Format> output_formats{};  ///< By default, the pipeline's own.
  std::vector<int> architectures{};      ///< 90 for sm_90.
  /// Widths and heights that get the very kernels that NVRTC would make for them, as 1080p and 4K do.
  std::vector<std::array<int, 2>> sizes{};
  bool lists = false;  ///< Whether for lists of images too, and for `item_params`.
  /// For its params, the shapes of its further inputs, `fast` and `max_steps`. An input that is left out is
  /// like the main one.
  RunOptions run{};
};

/// The microseconds of a run, by the rules and as tuned.
struct TuneResult {
  double untuned = 0, tuned = 0;
};

}  // namespace pf
