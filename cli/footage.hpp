// The frames of one input: a still, which may be repeated, or Y4M or raw frames, which may have no end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "inputs.hpp"
#include "job.hpp"
#include "y4m.hpp"

namespace pf::cli {

/// Its errors name the file.
class Footage {
 public:
  /// Reads the first frame. A generator has no `place`, and only raw frames have a `frame`.
  /// `frames` is how many to take, or 0 for those that the file has.
  Footage(std::optional<io::Place> place, const std::optional<Shape>& frame, const JobArgs& args,
          int frames = 0, const Reserve& reserve = {});

  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] const std::optional<Y4mHeader>& y4m() const { return y4m_; }
  [[nodiscard]] bool is_video() const { return file_ != nullptr; }
  /// Whether time passes, as it does not for a lone still.
  [[nodiscard]] bool moves() const { return is_video() || limit_ != 0; }
  /// That of --fps, or else the file's, or else the job's.
  [[nodiscard]] double fps(const Job& job) const;

  /// Of the present frame, from 0.
  [[nodiscard]] std::int64_t number() const { return number_; }
  /// Unless only reading can tell.
  [[nodiscard]] std::optional<std::size_t> total() const { return total_; }
  /// In so many inputs like this one, which is the first. A pipe is taken to be half over.
  [[nodiscard]] std::size_t frames_left(std::size_t inputs) const;

  /// Whether a pipe has nothing yet of the next frame, so that `advance` would wait.
  [[nodiscard]] bool is_starved() const;
  /// Goes on to the next frame, or else keeps the last and returns false.
  bool advance() { return advance(input_.file.image); }
  /// Likewise, but a video's frame goes into `buffer`, which has its shape.
  bool advance(Image buffer);

 private:
  void open_video(const Shape& frame, const Reserve& reserve);
  void read_frame(Image buffer, std::int64_t number);
  [[noreturn]] void fail_as_cut(std::int64_t number, std::size_t bytes) const;

  std::optional<io::Place> place_;
  std::int64_t limit_;
  bool has_own_fps_;
  std::int64_t number_ = 0;
  std::optional<std::size_t> total_;
  Input input_;
  File file_;  ///< Of a video.
  std::optional<Y4mHeader> y4m_;
};

}  // namespace pf::cli
