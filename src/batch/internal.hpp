// What the program and the viewer need beyond the public headers. They include no other private one.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "measure/timings.hpp"
#include "pixfuse/batch.hpp"

namespace pf::batch {

struct PipelineText {
  std::string text, origin;
};

/// Of a file, or of standard input for "-".
PipelineText read_pipeline(const std::string& name);
/// The files that the text may name, even if it does not parse.
std::vector<std::string> files_named_in(const PipelineText& source);
/// A constant expression, such as `[1, 2, 1] / 4`. `origin` appears in errors.
Argument parse_value(std::string_view text, std::string_view origin);

/// The list of ops, or the entry of the one that is named, or the page of them all.
std::string describe_ops(std::string_view name, bool as_markdown);

/// Removes the hidden files that are being written, and lets no more appear. The process has to end next.
void abandon_unfinished_files();

// Dry runs of the first frame of a job's one input. Without one, they take `read.raw` or 1920x1080 rgb24.

/// The plan and, under `auto`, the device that it would take; or else the kernels' source.
std::string explain(const BatchJob& job, bool gives_source);

template <class Results>
struct Measured {
  Device device;
  std::string images;  ///< Such as "640x480 u8 rgb -> 320x240 u8 y".
  Results results;
};

/// A block's sides are 0 unless one is to be timed beside the usual one.
Measured<measure::Profile> profile(const BatchJob& job, bool sweeps, int block_width, int block_height);
Measured<std::vector<measure::Tuned>> tune(const BatchJob& job);

/// Writes the compiled pipeline to the job's output. The job gives `options.run`.
void compile(const BatchJob& job, CompileOptions options);

/// The frames of a job's one input, over and over, for a caller that runs the pipeline itself.
class Playback {
 public:
  Playback();
  ~Playback();

  /// Checks a job, and takes it in place of the last. Returns the files that `open` and `options` will read.
  std::vector<std::filesystem::path> take(BatchJob job);
  /// Reads the first frame, unless the input is open already.
  void open();
  /// Has a file read afresh. If it is the input, `open` is due.
  void forget(const std::filesystem::path& path);

  [[nodiscard]] const BatchJob& job() const;
  /// The job's, or else a GPU if there is one. Throws if it is not usable.
  [[nodiscard]] Device device() const;
  /// Whether later frames differ.
  [[nodiscard]] bool moves() const;
  /// Whether `options` sets that param.
  [[nodiscard]] bool sets(std::string_view param) const;
  /// True of `param n = 3;`, and not of `param g = 3.0;`.
  [[nodiscard]] bool is_whole(std::string_view param) const;
  [[nodiscard]] bool has_shader() const;

  [[nodiscard]] bool is_video() const;
  [[nodiscard]] const ConstView& frame() const;
  [[nodiscard]] std::int64_t number() const;
  [[nodiscard]] double fps() const;
  /// Gives the job a note if the input's colours have to be guessed.
  void note_assumptions() const;

  /// Goes to a video's next frame. A file starts over at its end; a pipe that has none yet returns false.
  bool advance();
  void rewind();
  /// With the further inputs and the params of that moment.
  RunOptions options(std::int64_t frame, double seconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pf::batch

/// The library's own ways of putting things, as base/strings.hpp describes them.
namespace pf::words {

std::string lowercase(std::string_view text);
std::string with_commas(std::uint64_t number);
std::string one_of(const std::vector<std::string_view>& names);
std::string suggestion(std::string_view wrong, const std::vector<std::string_view>& names);

}  // namespace pf::words
