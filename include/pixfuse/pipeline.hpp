// A chain of ops, and running it.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/argument.hpp"
#include "pixfuse/image.hpp"
#include "pixfuse/options.hpp"
#include "pixfuse/view.hpp"

namespace pf {

class EncodedList;

/// Immutable, cheap to copy and safe to share between threads.
///
/// A pipeline that starts with a generator has no input: pass `{}` for it.
class Pipeline {
 public:
  /// The empty pipeline, which converts from the input's format to the output's.
  Pipeline();

  /// Reads pipeline text. `origin`, such as a file's name, appears in errors, and files that the text names
  /// are first sought beside it, unless `files` has their bytes.
  static Pipeline parse(std::string_view text, std::string_view origin = {},
                        const std::vector<Named<std::string_view>>& files = {},
                        NativeCode native = NativeCode::refused);
  /// Reads what `compile` has made. That is native code, so trust it as you would a library.
  static Pipeline load(const std::filesystem::path& path);
  /// Likewise from the file's bytes. `name` appears in errors.
  static Pipeline load_bytes(std::string_view bytes, std::string_view name);
  /// One op by name. An argument with an empty name goes by position.
  static Pipeline op(std::string_view name, const std::vector<NamedArgument>& arguments = {});

  /// For a pipeline of one op: the same with that as the op's `when`.
  [[nodiscard]] Pipeline when(const Argument& condition) const;

  friend Pipeline operator|(const Pipeline& first, const Pipeline& second);

  /// Text that `parse` turns into this pipeline, given its `files`.
  [[nodiscard]] std::string text() const;
  /// The files that the text names, as they were when it was parsed. The bytes last as long as the pipeline.
  [[nodiscard]] std::vector<Named<std::string_view>> files() const;
  [[nodiscard]] bool takes_input() const;
  /// The further inputs, which `RunOptions::inputs` has to supply.
  [[nodiscard]] std::vector<std::string> input_names() const;
  /// The params with their declared values, in the order of their declarations.
  [[nodiscard]] std::vector<NamedArgument> params() const;
  /// Of the main output. Of further inputs it reads only the shapes, so their `data` may be null.
  [[nodiscard]] Shape output_shape(const Shape& input = {}, const RunOptions& options = {}) const;
  /// Of every output. The main one is last, and is called "out" unless it has a name of its own.
  [[nodiscard]] std::vector<Named<Shape>> output_shapes(const Shape& input = {},
                                                        const RunOptions& options = {}) const;
  /// By rows, the matrix that takes a point (x, y, 1) of the input to the main output. Pixel (i, j) reaches
  /// from (i, j) to (i + 1, j + 1). Throws if there is none, or if it is random and the options have no seed.
  [[nodiscard]] std::array<std::array<double, 3>, 3> matrix(const Shape& input,
                                                            const RunOptions& options = {}) const;

  /// Fills `output`, which must have the right size and may have any format. The views may overlap.
  /// On device views this is asynchronous and, once warm, can be captured in a CUDA graph.
  void run(const ConstView& input, const View& output, const RunOptions& options = {}) const;
  /// Allocates the result on the input's device; for a generator, on the device that runs it.
  Image operator()(const ConstView& input = {}, const RunOptions& options = {}) const;
  /// Likewise for every output, in the order of `output_shapes`.
  [[nodiscard]] std::vector<Named<Image>> all_outputs(const ConstView& input = {},
                                                      const RunOptions& options = {}) const;

  /// Plans and compiles what `run` would, and touches no pixel. Null `data` stands for aligned memory.
  void prepare(const ConstView& input, const View& output, const RunOptions& options = {}) const;
  /// Times other ways to launch that run's kernels on its GPU, and to slice it if it has host views, and
  /// saves the fastest for all later runs of about that size. It takes seconds, changes no bit of any
  /// result, and works on images of its own, so `data` may be null.
  TuneResult tune(const ConstView& input, const View& output, const RunOptions& options = {}) const;
  /// Describes that run's kernels, for people to read. For a GPU that is absent, it assumes an H100.
  [[nodiscard]] std::string explain(const ConstView& input, const View& output,
                                    const RunOptions& options = {}) const;
  /// The CUDA source of that run's kernels, with a form feed between them. It needs no GPU.
  [[nodiscard]] std::string cuda_source(const ConstView& input, const View& output,
                                        const RunOptions& options = {}) const;

  /// The bytes of a .pfk file: the pipeline, its files, and kernels for machines without NVRTC. It needs no
  /// GPU.
  [[nodiscard]] std::string compile(const CompileOptions& options) const;

  /// The same for a list, whose images all come out at one size, as the images of a batch.
  [[nodiscard]] Shape output_shape(const ViewList& list, const RunOptions& options = {}) const;
  void run(const ViewList& list, const View& batch, const RunOptions& options = {}) const;
  Image operator()(const ViewList& list, const RunOptions& options = {}) const;
  void prepare(const ViewList& list, const View& batch, const RunOptions& options = {}) const;
  TuneResult tune(const ViewList& list, const View& batch, const RunOptions& options = {}) const;
  [[nodiscard]] std::string explain(const ViewList& list, const View& batch,
                                    const RunOptions& options = {}) const;

  /// The same for image files. On a GPU it waits for the decoder, though for nothing after it, so no CUDA
  /// graph can capture it.
  void run(const EncodedList& files, const View& batch, const RunOptions& options = {}) const;
  /// Allocates the result on the device that the options name.
  Image operator()(const EncodedList& files, const RunOptions& options = {}) const;

 private:
  friend class PipelineAccess;
  struct State;
  explicit Pipeline(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

/// Returns when all that is on a GPU's stream is complete, and throws the error of any asynchronous run
/// there.
void wait(Device device, void* stream = nullptr);

/// Gives back the memory that `device` keeps for the temporaries and transfers of later runs.
void release_temporaries(Device device);

}  // namespace pf
