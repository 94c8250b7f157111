// A chain of ops, and running it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/argument.hpp"
#include "pixfuse/image.hpp"
#include "pixfuse/view.hpp"

namespace pf {

struct RunOptions {
  /// Where to run. By default, on the GPU that holds a view, or else on the CPU. A view that lives
  /// elsewhere is copied across, and the run then returns only when it is complete.
  std::optional<Device> device{};
  /// The cudaStream_t or CUstream that a GPU run joins.
  void* stream = nullptr;
  /// The most CPU threads to use. 0 is all.
  int threads = 0;
  /// Lets a GPU use its hardware approximations, whose bits differ from the CPU's.
  bool fast = false;
  /// Values for the pipeline's params. One that is left out keeps its declared value.
  std::vector<NamedArgument> params{};
};

/// Immutable, cheap to copy and safe to share between threads.
///
/// A pipeline that starts with a generator has no input: pass `{}` for it.
class Pipeline {
 public:
  /// The empty pipeline, which converts from the input's format to the output's.
  Pipeline();

  /// Reads pipeline text. `origin`, such as a file's name, appears in errors.
  static Pipeline parse(std::string_view text, std::string_view origin = {});
  /// One op by name. An argument with an empty name goes by position.
  static Pipeline op(std::string_view name, const std::vector<NamedArgument>& arguments = {});

  friend Pipeline operator|(const Pipeline& first, const Pipeline& second);

  /// Text that `parse` turns into this pipeline.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool takes_input() const;
  [[nodiscard]] Shape output_shape(const Shape& input = {}, const RunOptions& options = {}) const;

  /// Fills `output`, which must have the right size and may have any format. The views may overlap.
  /// On device views this is asynchronous and, once warm, can be captured in a CUDA graph.
  void run(const ConstView& input, const View& output, const RunOptions& options = {}) const;
  /// Allocates the result on the input's device; for a generator, on the device that runs it.
  Image operator()(const ConstView& input = {}, const RunOptions& options = {}) const;

  /// Plans and compiles what `run` would, and touches no pixel. Null `data` stands for aligned memory.
  void prepare(const ConstView& input, const View& output, const RunOptions& options = {}) const;
  /// Describes that run's kernels, for people to read. For a GPU that is absent, it assumes an H100.
  [[nodiscard]] std::string explain(const ConstView& input, const View& output,
                                    const RunOptions& options = {}) const;
  /// The CUDA source of that run's kernels, with a form feed between them. It needs no GPU.
  [[nodiscard]] std::string cuda_source(const ConstView& input, const View& output,
                                        const RunOptions& options = {}) const;

 private:
  struct State;
  explicit Pipeline(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace pf
