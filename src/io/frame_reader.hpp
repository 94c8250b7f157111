// The frames of one input: a still, which may be repeated, an animation, a video file, or else Y4M, raw
// frames or the pictures on a pipe, which may have no end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "io/files.hpp"
#include "io/sequence.hpp"
#include "io/video_decoder.hpp"
#include "io/y4m.hpp"
#include "pixfuse/file_options.hpp"

namespace pf::io {

inline constexpr double default_fps = 30;

/// Of a file's pixels. The last channel of an array of floats is data: it may be a flow field, a latent, or
/// colour and depth.
ConstView view_of(const Decoded& file);

/// What goes with a frame from its input to its outputs.
struct FrameTag {
  std::string parameters{};                   ///< Those of a Y4M frame.
  std::optional<std::int64_t> nanoseconds{};  ///< When it is shown, if its file says.
};

/// Its errors and notes name the file.
class FrameReader {
 public:
  /// Reads the first frame. A generator has no `place`. `frames` is how many to take, or 0 for those that the
  /// file has.
  FrameReader(std::optional<Place> place, InputOptions options, Decoding decoding, int frames = 0);

  [[nodiscard]] const std::optional<Place>& place() const { return place_; }
  /// The present frame, as the options describe it.
  [[nodiscard]] const ConstView& view() const { return view_; }
  /// Its pixels, and all else that the file has.
  [[nodiscard]] const Decoded& decoded() const { return decoded_; }
  /// Of Y4M, or what Y4M would say of a video file.
  [[nodiscard]] const std::optional<Y4mHeader>& y4m() const { return y4m_; }
  /// Null unless ffmpeg reads it.
  [[nodiscard]] const VideoInfo* video_file() const { return video_file_ ? &*video_file_ : nullptr; }
  [[nodiscard]] const FrameTag& tag() const { return tag_; }
  /// Whether frames come from the file. A pipe's first picture counts as a still until a second is seen.
  [[nodiscard]] bool is_video() const {
    return pictures_ ? has_several_pictures_ : file_ || decoder_ || animation_.data() != nullptr;
  }
  /// Whether its frames are pictures, each of any size and kind.
  [[nodiscard]] bool is_picture_stream() const { return pictures_ != nullptr && is_video(); }
  /// Waits until a pipe shows whether its first picture is the only one.
  void look_ahead();
  /// Takes a pipe's pictures for a video, even if there is just one.
  void expect_frames() { has_several_pictures_ = true; }

  /// From now on, interlaced Y4M gives each frame as a batch of its two fields. See io/fields.hpp.
  void split_fields();
  [[nodiscard]] bool has_split_fields() const { return has_split_fields_; }
  /// That of the input, as the file has it.
  [[nodiscard]] Shape frame_shape() const;

  /// Whether time passes, as it does not for a lone still.
  [[nodiscard]] bool moves() const { return is_video() || limit_ != 0; }
  /// What was asked for, or else the file's, or else the default.
  [[nodiscard]] double fps(std::optional<double> asked) const;

  /// From the first frame to the present one.
  [[nodiscard]] double seconds(std::optional<double> asked_fps) const;

  /// Of the present frame, from 0.
  [[nodiscard]] std::int64_t number() const { return number_; }
  /// Unless only reading can tell.
  [[nodiscard]] std::optional<std::size_t> total() const { return total_; }
  /// In so many inputs like this one, which is the first. A pipe is taken to be half over.
  [[nodiscard]] std::size_t frames_left(std::size_t inputs) const;

  /// Whether a pipe has nothing yet of the next frame, so that `advance` would wait.
  [[nodiscard]] bool is_starved() const;
  /// Goes on to the next frame, or else keeps the last and returns false.
  bool advance() { return advance(decoded_.image); }
  /// Likewise, but a frame of a video goes into `buffer`, which has the input's shape.
  bool advance(Image buffer);

 private:
  void open_file(std::FILE* file);
  void open_video_file();
  void open_animation(Decoded all);
  void open_video(const Shape& frame);
  bool decode_frame(Image buffer);
  void show_frame(Image buffer, std::int64_t number);
  bool has_next_picture();
  void read_picture(std::int64_t number);
  void take_picture(Decoded picture);
  void take_frame(Image buffer);
  void read_frame(Image buffer, std::int64_t number);
  [[noreturn]] void fail_as_cut(std::int64_t number, std::size_t bytes) const;

  std::optional<Place> place_;
  InputOptions options_;
  Decoding decoding_;
  std::int64_t limit_;
  std::int64_t number_ = 0;
  std::optional<std::size_t> total_;
  Decoded decoded_;
  ConstView view_;
  File file_;  ///< Of a video or a pipe.
  std::optional<Y4mHeader> y4m_;
  FrameTag tag_;
  std::int64_t start_ = 0;  ///< The time of the first frame.
  bool has_split_fields_ = false;

  std::optional<VideoInfo> video_file_;
  std::unique_ptr<VideoDecoder> decoder_;
  Image animation_;  ///< All its frames, as a batch.

  std::unique_ptr<PictureStream> pictures_;
  std::set<std::string> noted_;  ///< Each note about its pictures is given once.
  bool has_ended_ = false, has_several_pictures_ = false;
};

}  // namespace pf::io
