// What kind of file a task's outputs are, and how frames go into them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "drafts.hpp"
#include "footage.hpp"
#include "heritage.hpp"
#include "tasks.hpp"

namespace pf::cli {

class Outlet {
 public:
  Outlet(const Task& task, const Footage& footage, const Job& job, const RunArgs& args);

  /// Null for Y4M and raw frames.
  [[nodiscard]] const io::Codec* codec() const { return codec_; }

  /// The pipeline stores straight into the file's format, so samples are rounded once.
  [[nodiscard]] Format stored_format(const io::Place& place, Shape natural) const;

  /// What the file cannot say of frames in their stored format, or what is assumed of them.
  [[nodiscard]] std::vector<std::string> notes(const io::Place& place, const Shape& stored) const;

  /// Settles how the next output, of that stored shape, is encoded.
  void add_output(const io::Place& place, const Shape& stored, const Heritage& heritage);

  /// A frame to each draft.
  void append(std::span<const Draft> drafts, std::span<const Image> results);

 private:
  void write(const Image& result, const io::Encoding& encoding, std::FILE* file) const;

  const RunArgs& run_args_;
  const JobArgs& args_;
  const io::Codec* codec_;
  std::optional<Y4mHeader> y4m_;  ///< What the output takes after, if it is Y4M.
  Format input_;
  std::string source_axes_;
  Metadata metadata_;
  std::vector<io::Encoding> encodings_;
  bool is_drawn_, is_later_, reads_y4m_;
  bool has_begun_ = false;
};

}  // namespace pf::cli
