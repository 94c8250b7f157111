// The frames of one input: a still, which may be repeated, or raw frames, which may have no end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "job.hpp"

namespace pf::cli {

/// Its errors name the file. They come as early as they can: for a pipe, at its last frame.
class Footage {
 public:
  /// Reads the first frame. A generator has no `place`, and only raw frames have a `frame`.
  /// `frames` is how many to take, or 0 for those that the file has.
  Footage(std::optional<io::Place> place, const std::optional<Shape>& frame, const JobArgs& args,
          int frames = 0);

  [[nodiscard]] const Input& input() const { return input_; }
  /// Of the present frame, from 0.
  [[nodiscard]] std::int64_t number() const { return number_; }
  /// Whether time passes, as it does not for a lone still.
  [[nodiscard]] bool moves() const { return file_ != nullptr || limit_ != 0; }
  /// In so many inputs like this one, which is the first. A pipe is taken to be half over.
  [[nodiscard]] std::size_t frames_left(std::size_t inputs) const;

  /// Whether a pipe has nothing yet of the next frame, so that `advance` would wait.
  [[nodiscard]] bool is_starved() const;
  /// Goes on to the next frame, or else keeps the last and returns false.
  bool advance();

 private:
  void read_frame();
  void check_whole(std::size_t bytes) const;

  std::optional<io::Place> place_;
  std::int64_t limit_;
  std::int64_t number_ = 0;
  std::optional<std::size_t> total_;  ///< Unless only reading can tell.
  Input input_;
  io::File file_;  ///< Of raw frames.
};

}  // namespace pf::cli
