// What kind of file the outputs of one input are, and how frames go into them.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/atomic_files.hpp"
#include "io/color_policy.hpp"
#include "io/frame_reader.hpp"
#include "io/mapping.hpp"
#include "io/metadata_policy.hpp"
#include "io/npy.hpp"
#include "io/video_encoder.hpp"

namespace pf::io {

/// What the writers of a batch share.
struct WriterSettings {
  Pipeline pipeline;
  OutputOptions options;
  std::optional<double> fps;
  bool limits_frames;
  /// For what holds of many files alike. It ignores an empty text.
  std::function<void(const Place&, const std::string& text)> note_once;
  MetadataPolicy metadata{pipeline, options};
};

/// What the name of an output, and the options, say of its kind.
struct OutputKind {
  const Codec* codec = nullptr;
  bool is_raw = false, is_y4m = false;
  std::string muxer{};  ///< Of a video file.

  [[nodiscard]] bool follows_input() const { return codec == nullptr && !is_raw && !is_y4m && muxer.empty(); }
  /// Whether samples are only numbers there, whose colours are left alone.
  [[nodiscard]] bool holds_numbers() const { return is_raw || is_array(codec); }
};

/// Where one output of the pipeline goes.
struct Target {
  Place place;
  const Decoded* replaced = nullptr;  ///< The input that lies there, if one does.
  NoteHandler note{};                 ///< It adds the place's name.
};

/// Plan, open, append each frame, and commit. No file appears before the last of these.
class FrameWriter {
 public:
  FrameWriter(const WriterSettings& settings, const OutputKind& kind, const FrameReader& reader,
              std::vector<Target> targets);

  /// For the reader's present frame. Null for video and raw frames.
  [[nodiscard]] const Codec* codec() const;

  /// Whether results of those shapes would be shown in the plan's colours.
  [[nodiscard]] bool holds_colors(const ColorPlan& colors, std::span<const Named<Shape>> shapes) const;

  /// Settles how the present frame's results are encoded, and gives them their stored formats. The pipeline
  /// stores straight into those, so samples are rounded once. Throws if an input that is replaced would lose
  /// something, or if the results do not go with those of earlier frames.
  void plan(std::vector<Named<Shape>>& shapes, const ColorPlan& colors, const RunOptions& options);

  /// `joins_frames` says whether several may follow, which in an array become one batch.
  void open(bool joins_frames);
  /// A frame to each file.
  void append(std::span<const Image> results, const FrameTag& tag);
  void commit();

 private:
  struct Output {
    Shape stored;
    Encoding encoding{};
    std::string y4m_header{};
    bool swaps_fields = false;
    Image woven{};
    std::optional<NpyBatchWriter> batch{};
    std::unique_ptr<VideoEncoder> video{};
  };

  Output plan_picture(int index, Shape shape, const RunOptions& options);
  Output plan_frames(int index, Shape shape, const RunOptions& options);
  Output plan_video(int index, const Shape& shape, const RunOptions& options);
  /// The input's header, as it holds for that output. If fields are split, it gives the output room to weave
  /// them.
  Y4mHeader moved_header(int index, Output& output, const RunOptions& options);
  [[nodiscard]] Format y4m_stored_format(int index, const Shape& natural, const RunOptions& options) const;
  [[nodiscard]] bool inherits_matrix(int index, const RunOptions& options) const;
  Mapping mapping_of(int index, const RunOptions& options);
  void check_replaceable(const Target& target, const Losses& losses) const;
  void write(Output& output, const Image& result, const FrameTag& tag, std::FILE* file) const;

  const WriterSettings& settings_;
  const OutputOptions& options_;
  const FrameReader& reader_;
  std::vector<Target> targets_;
  std::optional<Y4mHeader> y4m_;  ///< What the output takes after, if it is Y4M or a video file.
  std::string muxer_;
  const ColorPlan* colors_ = nullptr;  ///< While it plans.
  std::vector<std::optional<ColorSpace>> named_spaces_;
  const Codec* codec_;  ///< Null too while each picture keeps its own kind.
  bool follows_input_;
  const Codec* planned_codec_ = nullptr;
  std::vector<Mapping> mappings_;  ///< Empty until one is needed.
  std::vector<Output> outputs_;
  std::optional<AtomicFiles> files_;
  bool has_begun_ = false;
};

}  // namespace pf::io
