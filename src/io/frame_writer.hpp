// What kind of file a task's outputs are, and how frames go into them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "batch/batch.hpp"
#include "io/atomic_files.hpp"
#include "io/frame_reader.hpp"
#include "io/mapping.hpp"

namespace pf::cli {

/// Where one output of the pipeline goes.
struct Target {
  io::Place place;
  const io::Decoded* replaced = nullptr;  ///< The input that lies there, if one does.
  NoteHandler note{};                     ///< It adds the place's name.
};

class FrameWriter {
 public:
  FrameWriter(Batch& batch, const Task& task, const FrameReader& reader, std::vector<Target> targets);

  /// For the reader's present frame. Null for Y4M and raw frames.
  [[nodiscard]] const io::Codec* codec() const;

  /// Settles how the present frame's results are encoded, and gives them their stored formats. The pipeline
  /// stores straight into those, so samples are rounded once. Throws if an input that is replaced would lose
  /// something, or if the results do not go with those of earlier frames.
  void plan(std::vector<Named<Shape>>& shapes, const RunOptions& options);

  /// A frame to each draft. `parameters` are those of the input's Y4M frame.
  void append(std::span<const Draft> drafts, std::span<const Image> results, const std::string& parameters);

 private:
  struct Output {
    Shape stored;
    io::Encoding encoding{};
    std::string y4m_header{};
    bool swaps_fields = false;
    Image woven{};
  };

  Output plan_picture(int index, Shape shape, const RunOptions& options);
  Output plan_frames(int index, Shape shape, const RunOptions& options);
  [[nodiscard]] Format y4m_stored_format(int index, const Shape& natural, const RunOptions& options) const;
  [[nodiscard]] bool inherits_matrix(int index, const RunOptions& options) const;
  io::Mapping mapping_of(int index, const RunOptions& options);
  void check_replaceable(const Target& target, const io::Losses& losses) const;
  void write(Output& output, const Image& result, const std::string& parameters, std::FILE* file) const;

  Batch& batch_;
  const RunArgs& args_;
  const Task& task_;
  const FrameReader& reader_;
  std::vector<Target> targets_;
  std::optional<Y4mHeader> y4m_;  ///< What the output takes after, if it is Y4M.
  const io::Codec* codec_;        ///< Null too while each picture keeps its own kind.
  bool follows_input_;
  const io::Codec* planned_codec_ = nullptr;
  std::vector<io::Mapping> mappings_;  ///< Empty until one is needed.
  std::vector<Output> outputs_;
  bool has_begun_ = false;
};

}  // namespace pf::cli
