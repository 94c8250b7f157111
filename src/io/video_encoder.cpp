// ffmpeg writes to the caller's own open file, so it never learns the output's name.
#include "io/video_encoder.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <cmath>

#include "base/formats.hpp"
#include "base/views.hpp"
#include "io/ffmpeg.hpp"
#include "io/frame_formats.hpp"

namespace pf::io {
namespace {

constexpr std::int64_t second = 1'000'000'000;

Format frame_format_for(const VideoRequest& request, const Shape& result, const Format& input, bool is_hdr,
                        const NoteHandler& note) {
  const Format& natural = result.format;
  if (result.batch > 1 || natural.channel_count != 0 || (!has_full_scale(natural) && !natural.labels))
    fail(Error::Kind::file, "a video holds one picture a frame, and not {}; write .npy", describe(result));
  const bool is_deep = natural.type == SampleType::u16 && request.muxer != "gif";
  const bool has_alpha_too = has_alpha(assuming_alpha(natural));
  if (request.is_animation() || (request.keeps_codec() && !input.is_yuv() && !natural.is_yuv()))
    return standard_format(has_alpha_too ? 4 : (natural.channels() == 1 && request.keeps_codec() ? 1 : 3),
                           is_deep ? SampleType::u16 : SampleType::u8);
  if (has_alpha_too) note("the video has no alpha, so the picture is laid over white");

  Format format = natural.is_yuv() ? natural : (input.is_yuv() ? input : Format::yuv420p);
  format.order = "yuv";
  format.layout = Layout::planar;
  format.high_bits = false;
  if (is_hdr && format.type == SampleType::u8)
    std::tie(format.type, format.bits) = std::pair(SampleType::u16, 10);
  if (result.width % chroma_step_x(format) != 0 || result.height % chroma_step_y(format) != 0) {
    note(
        fmt::format("{}x{} has an odd side, so the video is 4:4:4, which some players cannot show; "
                    "resize(multiple_of=2) avoids that",
                    result.width, result.height));
    format.subsampling = Subsampling::s444;
  }
  return format;
}

int code_of(YuvMatrix matrix) {
  return matrix == YuvMatrix::bt601 ? 6 : (matrix == YuvMatrix::bt709 ? h273::bt709 : h273::bt2020);
}

}  // namespace

VideoTrack video_track(const VideoRequest& request, Y4mHeader header, const Shape& input,
                       const std::optional<ColorTags>& colors, const NoteHandler& note) {
  VideoTrack track{std::move(header)};
  const VideoInfo* const source = request.source;
  if (colors) {
    const std::optional<Hdr> hdr = hdr_of(*colors);
    track.colors = hdr ? hdr->space : cicp_of(colors->chunks).value_or(ColorSpace{});
    if (track.colors == ColorSpace{}) track.colors.transfer = h273::bt709;  // As which players show it.
    track.light_levels = colors->chunks;
  } else if (source != nullptr) {
    track.colors = source->colors;
    track.light_levels = source->chunks;
  }
  Shape& shape = track.header.shape;
  const Format own = frame_format_for(request, shape, settle_tags(input), track.colors.is_hdr(), note);
  Format yuv = own.is_yuv() ? own : Format::yuv420p;
  if (!input.format.is_yuv())
    yuv.matrix = track.colors.primaries == h273::bt2020 ? YuvMatrix::bt2020 : YuvMatrix::bt709;
  shape.format =
      frame_format(own.is_yuv() ? yuv : own, inherit_tags(yuv, settle_tags(input)), request.options);
  shape.format = settle_tags(shape);
  if (shape.format.is_yuv() ? shape.format.layout != Layout::planar || shape.format.order != "yuv"
                            : shape.format != own)
    fail(Error::Kind::pipeline, "--out-format of a video is planar YUV, such as yuv420p10, and not {}",
         request.options.format);

  track.matrix = shape.format.is_yuv() ? code_of(shape.format.matrix) : h273::unspecified;
  // The source's code stays while it is right, even if it says nothing.
  const bool stays = source != nullptr && shape.format.is_yuv() == input.format.is_yuv() &&
                     shape.format.matrix == settle_tags(input).matrix;
  if (stays && (source->matrix != h273::unspecified || !is_unusual_matrix(shape)))
    track.matrix = source->matrix;
  return track;
}

VideoEncoder::VideoEncoder(const VideoRequest& request, VideoTrack track, std::int64_t start, Losses& losses)
    : track_(std::move(track)),
      delay_(start < 0 ? (-start / second + 1) * second : 0),
      command_(video_command(request, track_, static_cast<double>(delay_) / second, losses)) {}

void VideoEncoder::write(const Image& frame, std::optional<std::int64_t> nanoseconds, std::FILE* file) {
  if (!process_) {
    File their_end;
    std::tie(their_end, socket_) = make_socket_pair();
    process_ = ffmpeg::start("ffmpeg", command_, {.input = their_end.get(), .third = file});
    their_end.reset();
    send(matroska::stream_header(track_));
  }
  const std::int64_t regular = std::llround(static_cast<double>(frames_++) * second / track_.header.fps());
  send(matroska::frame_header(nanoseconds.value_or(regular) + delay_, frame.bytes()));
  send({static_cast<const char*>(frame.data()), frame.bytes()});
}

void VideoEncoder::finish() {
  socket_.reset();
  if (!process_->wait()) ffmpeg::fail_with("ffmpeg cannot write it", *process_);
}

void VideoEncoder::send(std::string_view bytes) {
  while (socket_ && !bytes.empty()) {
    const ssize_t sent = ::send(fileno(socket_.get()), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) bytes.remove_prefix(sent);
    if (sent < 0 && errno != EINTR) finish();  // Under -shortest, it may have had enough.
  }
}

}  // namespace pf::io
