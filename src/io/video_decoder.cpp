// Raw frames come down one pipe, and a filter prints each one's time down another. It does so before it
// passes the frame on, so reading the two in turn cannot deadlock.
#include "io/video_decoder.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "io/ffmpeg.hpp"
#include "io/files.hpp"

namespace pf::io {
namespace {

std::string filters_for(const VideoInfo& info) {
  const Shape& shape = info.header.shape;
  // The size holds even if the stream's changes, and YUV keeps its codes.
  std::string filters =
      fmt::format("scale={}:{}:flags=bicubic+accurate_rnd+full_chroma_int", shape.width, shape.height);
  if (shape.format.is_yuv())
    filters += fmt::format(":in_range={0}:out_range={0}", info.is_full_range ? "pc" : "tv");
  return filters +
         fmt::format(
             R"(,format={},settb={}/{},metadata=add:key=a:value=b,metadata=print:direct=1:file=pipe\\:3)",
             info.decoded_format, info.time_base.numerator, info.time_base.denominator);
}

}  // namespace

VideoDecoder::VideoDecoder(const VideoInfo& info)
    : time_base_(info.time_base), frame_nanoseconds_(std::llround(1e9 / info.header.fps())) {
  Words words{"-nostdin", "-copyts"};
  ffmpeg::add(words, ffmpeg::input(info.path));
  ffmpeg::add(words,
              {"-map", fmt::format("0:{}", info.index), "-vf", filters_for(info), "-fps_mode", "passthrough",
               "-enc_time_base", fmt::format("{}:{}", time_base_.numerator, time_base_.denominator),
               "-pix_fmt", info.decoded_format, "-f", "rawvideo", "pipe:1"});
  // So that it finds damage in the sound too.
  if (std::ranges::count(info.streams, "audio", &VideoStream::type) != 0)
    ffmpeg::add(words, {"-map", "0:a", "-c", "copy", "-f", "null", "-"});
  File frames_end, times_end;
  std::tie(frames_, frames_end) = make_pipe();
  std::tie(times_, times_end) = make_pipe();
  std::setvbuf(frames_.get(), nullptr, _IONBF, 0);
  widen_pipe(frames_.get());
  process_ = ffmpeg::start("ffmpeg", words, {.output = frames_end.get(), .third = times_end.get()});
}

std::optional<std::int64_t> VideoDecoder::read(void* frame, std::size_t bytes) {
  // Lines such as "frame:3 pts:1536 pts_time:0.12" stand among those of the frames' other metadata.
  std::array<char, 256> buffer{};
  std::string_view line;
  while (!line.starts_with("frame:") && std::fgets(buffer.data(), buffer.size(), times_.get()) != nullptr)
    line = buffer.data();
  if (!line.starts_with("frame:") || std::fread(frame, 1, bytes, frames_.get()) != bytes) {
    if (!process_->wait()) ffmpeg::fail_with("ffmpeg cannot decode it", *process_);
    if (!process_->errors().empty()) ffmpeg::fail_with("ffmpeg has found it damaged", *process_);
    return std::nullopt;
  }
  line.remove_prefix(std::min(line.find("pts:") + 4, line.size()));
  std::int64_t ticks = 0;
  const bool has_time =
      std::from_chars(std::to_address(line.begin()), std::to_address(line.end()), ticks).ec == std::errc();
  const std::int64_t time = std::llround(1e9L * ticks * time_base_.numerator / time_base_.denominator);
  // Muxers refuse a time that does not rise.
  return latest_ = !latest_ || (has_time && time > *latest_) ? time : *latest_ + frame_nanoseconds_;
}

}  // namespace pf::io
