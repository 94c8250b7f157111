// Only ffmpeg knows which codecs a container takes, so it is asked, by runs that write no frame.
#include "io/video_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "io/ffmpeg.hpp"

namespace pf::io {
namespace {

using ffmpeg::add;

constexpr int default_quality = 80;

bool is_quicktime(std::string_view muxer) { return is_among(muxer, {"mp4", "mov", "3gp", "3g2"}); }

/// Empty for the muxer's default.
std::string codec_for(const VideoRequest& request, const VideoTrack& track) {
  if (!request.options.codec.empty()) return request.options.codec;
  if (request.keeps_codec()) return request.source->streams[request.source->index].codec;
  if (request.muxer == "webm") return "vp9";
  if (!is_among(request.muxer, {"mp4", "mov", "matroska", "mpegts", "flv", "nut"})) return "";
  return track.colors.is_hdr() ? "hevc" : "h264";
}

/// Options, each with its value, that still need the stream's number.
Words rate_control(const OutputOptions& options, const std::string& codec) {
  if (options.bitrate != 0) return {"-b", std::to_string(options.bitrate)};
  const auto mentions = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts,
                               [&](std::string_view part) { return codec.find(part) != std::string::npos; });
  };
  const double loss = 100 - (options.quality != 0 ? options.quality : default_quality);
  const auto scaled = [&](double factor, double most) {
    return fmt::format("{:.0f}", std::clamp(loss * factor, 1.0, most));
  };
  if (mentions({"nvenc"})) return {"-cq", scaled(0.9, 51)};
  if (mentions({"264", "265", "hevc"})) return {"-crf", scaled(0.9, 51)};
  if (mentions({"av1"})) return {"-crf", scaled(1.3, 63), "-cpu-used", "6"};
  if (mentions({"vp8", "vp9", "vpx"}))
    return {"-crf", scaled(1.3, 63), "-b", mentions({"vp9"}) ? "0" : "50M", "-cpu-used", "2"};
  if (mentions({"theora"})) return {"-q", fmt::format("{}", 10 - loss / 10)};
  return mentions({"prores", "ffv1", "dnx"}) ? Words{} : Words{"-q", scaled(0.1, 31)};
}

Words timing(const VideoRequest& request, const VideoTrack& track, const std::string& codec) {
  // These know only whole frames of one length, and of two frames in one place the second is dropped.
  const bool is_regular = (codec.empty() && !request.is_animation()) || codec.starts_with("mpeg") ||
                          is_among(request.muxer, {"avi", "mxf", "dv"});
  const Ratio rate = track.header.frame_rate();
  const Ratio own = request.source != nullptr ? request.source->time_base : Ratio{1, 1000};
  const auto [ticks, in_a_second] =
      is_regular || !request.has_own_times ? Ratio{rate.denominator, rate.numerator} : own;
  return {"-fps_mode", is_regular ? "vfr" : "passthrough", "-enc_time_base",
          fmt::format("{}:{}", ticks, in_a_second)};
}

Words video_options(const VideoRequest& request, const VideoTrack& track) {
  const std::string codec = codec_for(request, track);
  Words words = timing(request, track, codec);
  if (request.muxer == "gif") add(words, {"-filter", "split[a][b];[a]palettegen[p];[b][p]paletteuse"});
  if (request.is_animation()) return words;
  if (!codec.empty()) add(words, {"-c", codec});
  // From version 7 on, ffmpeg would convert the frames to the range that the encoder likes best.
  if (track.header.shape.format.range == YuvRange::full) add(words, {"-color_range", "pc"});
  add(words, rate_control(request.options, codec));
  // The encoder may not take the frames' format, and ffmpeg would convert them by BT.601.
  const std::string_view matrix =
      track.matrix == h273::bt709 ? "bt709" : (track.matrix == h273::bt2020 ? "bt2020" : "bt601");
  if (!track.header.shape.format.is_yuv())
    add(words, {"-filter", fmt::format("scale=out_color_matrix={}", matrix)});
  if (track.header.is_interlaced()) add(words, {"-flags", "+ildct+ilme"});
  if (is_among(codec, {"hevc", "libx265"})) add(words, {"-x265-params", "log-level=error"});
  if (is_among(codec, {"hevc", "libx265", "hevc_nvenc"}) && is_quicktime(request.muxer))
    add(words, {"-tag", "hvc1"});  // For Apple's players.
  return words;
}

/// One of the source's streams, with its codec: "copy", an encoder's name, or nothing for the muxer's
/// default.
struct Carried {
  int index;
  std::string codec;

  [[nodiscard]] Words words(int input, int position) const {
    Words all{"-map", fmt::format("{}:{}", input, index)};
    if (!codec.empty()) add(all, {fmt::format("-c:{}", position), codec});
    return all;
  }
};

bool can_hold(const VideoRequest& request, const std::vector<Carried>& streams) {
  Words words = ffmpeg::input(request.source->path);
  for (int i = 0; i < count(streams); ++i) add(words, streams[i].words(0, i));
  add(words, {"-nostdin", "-t", "0", "-f", request.muxer, "-y", "/dev/null"});
  return ffmpeg::start("ffmpeg", words, {})->wait();
}

std::vector<Carried> other_streams(const VideoRequest& request, Losses& losses) {
  const VideoInfo& source = *request.source;
  std::vector<Carried> wanted, carried;
  for (int i = 0; i < count(source.streams); ++i) {
    const VideoStream& stream = source.streams[i];
    // ffmpeg writes the tracks of chapters and of the timecode anew.
    if (i == source.index || (stream.type == "data" && is_among(stream.tag, {"text", "tmcd"}))) continue;
    // A transport stream takes any codec, as data that no player knows.
    const bool can_copy = request.muxer != "mpegts" || source.container == "mpegts" ||
                          is_among(stream.codec, {"aac", "ac3", "eac3", "mp2", "mp3"});
    wanted.push_back({i, can_copy ? "copy" : ""});
  }
  const auto lose = [&](int index) {
    losses.add(fmt::format("its stream {} ({})", index, source.streams[index].type));
  };
  if (request.is_animation()) {
    for (const Carried& stream : wanted) {
      if (source.streams[stream.index].type != "video") lose(stream.index);
    }
    return {};
  }
  if (wanted.empty() || can_hold(request, wanted)) return wanted;
  for (const Carried& stream : wanted) {
    const std::string& type = source.streams[stream.index].type;
    const Carried encoded{stream.index, type == "subtitle" && is_quicktime(request.muxer) ? "mov_text" : ""};
    if (can_hold(request, {stream})) {
      carried.push_back(stream);
    } else if (is_among(type, {"audio", "subtitle"}) && can_hold(request, {encoded})) {
      carried.push_back(encoded);
    } else {
      lose(stream.index);
    }
  }
  return carried;
}

Words source_options(const VideoRequest& request, int position) {
  const VideoInfo& source = *request.source;
  Words words;
  const std::string metadata = fmt::format("-metadata:s:{}", position);
  if (const std::string& language = source.streams[source.index].language; !language.empty())
    add(words, {metadata, "language=" + language});
  for (const VideoStream& stream : source.streams) {
    if (!stream.timecode.empty()) add(words, {"-metadata", "timecode=" + stream.timecode});
  }
  if (request.keeps_metadata) add(words, {"-map_metadata:g", "1:g"});
  if (request.ends_early) words.emplace_back("-shortest");
  // A broadcast's clock starts anywhere, and other containers would show nothing until then.
  if (source.container.starts_with("mpeg") && request.muxer != "mpegts")
    add(words, {"-output_ts_offset", fmt::format("{:f}", -source.start_seconds)});
  return words;
}

}  // namespace

bool VideoRequest::keeps_codec() const {
  return source != nullptr && options.codec.empty() && muxer == ffmpeg::muxer_for(source->path) &&
         is_among(source->streams[source->index].codec,
                  {"h264", "hevc", "vp8", "vp9", "av1", "prores", "ffv1", "ffvhuff", "huffyuv", "utvideo",
                   "qtrle", "png", "mjpeg", "mpeg4", "mpeg2video", "rawvideo"});
}

Words video_command(const VideoRequest& request, const VideoTrack& track, double delay, Losses& losses) {
  const VideoInfo* const source = request.source;
  Words words{"-nostdin", "-copyts", "-itsoffset", fmt::format("{:f}", -delay)};
  add(words, {"-f", "matroska", "-i", "pipe:0"});

  std::vector<Carried> others;
  if (source != nullptr) {
    add(words, ffmpeg::input(source->path));
    others = other_streams(request, losses);
  }
  const auto position = static_cast<int>(
      std::ranges::count_if(others, [&](const Carried& it) { return it.index < source->index; }));
  for (int i = 0; i <= count(others); ++i)
    add(words, i == position ? Words{"-map", "0:0"} : others[i < position ? i : i - 1].words(1, i));
  const Words options = video_options(request, track);
  for (std::size_t i = 0; i < options.size(); i += 2)
    add(words, {fmt::format("{}:{}", options[i], position), options[i + 1]});
  if (source != nullptr) add(words, source_options(request, position));

  if (is_quicktime(request.muxer))
    add(words, {"-movflags", request.keeps_metadata ? "+faststart+use_metadata_tags" : "+faststart"});
  if (request.muxer == "mpegts") add(words, {"-mpegts_copyts", "1"});
  if (request.muxer == "gif" && request.last_milliseconds != 0)
    add(words, {"-final_delay", std::to_string(request.last_milliseconds / 10)});
  if (request.muxer == "apng") add(words, {"-plays", "0"});
  add(words, {"-f", request.muxer, "-y", "file:/dev/fd/3"});
  return words;
}

}  // namespace pf::io
