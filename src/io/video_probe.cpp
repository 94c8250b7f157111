// ffprobe's flat output has a line `key=value` for each fact.
#include "io/video_probe.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "base/views.hpp"
#include "io/binary.hpp"
#include "io/color_tags.hpp"
#include "io/ffmpeg.hpp"
#include "io/files.hpp"

namespace pf::io {
namespace {

// ffmpeg's names, by their codes.
constexpr std::array<std::string_view, 13> primaries_names{
    "-",         "bt709", "unknown", "-",        "bt470m",   "bt470bg", "smpte170m",
    "smpte240m", "film",  "bt2020",  "smpte428", "smpte431", "smpte432"};
constexpr std::array<std::string_view, 19> transfer_names{
    "-",         "bt709",     "unknown",   "-",        "bt470m",       "bt470bg", "smpte170m",
    "smpte240m", "linear",    "log100",    "log316",   "iec61966-2-4", "bt1361e", "iec61966-2-1",
    "bt2020-10", "bt2020-12", "smpte2084", "smpte428", "arib-std-b67"};
constexpr std::array<std::string_view, 10> matrix_names{
    "gbr", "bt709", "unknown", "-", "fcc", "bt470bg", "smpte170m", "smpte240m", "ycgco", "bt2020nc"};

int code_of(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found != names.end() ? static_cast<int>(found - names.begin()) : h273::unspecified;
}

/// The facts whose keys start alike.
class Facts {
 public:
  Facts(const std::filesystem::path& path, Words words) {
    ffmpeg::add(words, {"-of", "flat"});
    ffmpeg::add(words, ffmpeg::input(path));
    auto [reading, writing] = make_pipe();
    const auto process = ffmpeg::start("ffprobe", words, {.output = writing.get()});
    writing.reset();
    constexpr std::size_t most_bytes = 16 << 20;
    std::string text;
    read_up_to(reading.get(), most_bytes, text);
    reading.reset();
    if (!process->wait()) ffmpeg::fail_with("ffprobe cannot read it", *process);
    std::istringstream lines(text);
    for (std::string key, value; std::getline(lines, key, '=') && std::getline(lines, value);)
      (*all_)[key] = value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
  }

  /// The items of a list, such as "streams.stream".
  [[nodiscard]] std::vector<Facts> list(std::string_view name) const {
    std::vector<Facts> items;
    for (Facts item = *this;; items.push_back(item)) {
      item.prefix_ = fmt::format("{}{}.{}.", prefix_, name, items.size());
      const auto first = all_->lower_bound(item.prefix_);
      if (first == all_->end() || !first->first.starts_with(item.prefix_)) return items;
    }
  }

  [[nodiscard]] std::string text(std::string_view key) const {
    const auto found = all_->find(prefix_ + std::string(key));
    return found != all_->end() ? found->second : "";
  }

  /// Such as "30000/1001" or "4:3". Without one, 0.
  [[nodiscard]] std::pair<double, double> fraction(std::string_view key) const {
    const std::string value = text(key);
    const char* const end = value.data() + value.size();
    std::pair<double, double> parts{0, 1};
    if (const char* rest = std::from_chars(value.data(), end, parts.first).ptr; rest != end)
      std::from_chars(rest + 1, end, parts.second);
    return parts.second > 0 && std::abs(parts.first) <= INT32_MAX ? parts : std::pair(0.0, 1.0);
  }
  [[nodiscard]] double number(std::string_view key) const {
    return fraction(key).first / fraction(key).second;
  }
  [[nodiscard]] int whole(std::string_view key) const { return static_cast<int>(number(key)); }
  [[nodiscard]] Ratio ratio(std::string_view key) const {
    return {static_cast<int>(fraction(key).first), static_cast<int>(fraction(key).second)};
  }

 private:
  std::shared_ptr<std::map<std::string, std::string>> all_ =
      std::make_shared<std::map<std::string, std::string>>();
  std::string prefix_;
};

/// The first that moves, and so is no cover picture.
int main_stream(const std::vector<Facts>& streams) {
  const auto rank = [](const Facts& stream) {
    const bool moves = stream.whole("disposition.attached_pic") == 0 && stream.whole("nb_frames") != 1;
    return stream.text("codec_type") != "video" ? 0 : (moves ? 2 : 1);
  };
  const auto best = std::ranges::max_element(streams, {}, rank);
  if (best == streams.end() || rank(*best) == 0) fail(Error::Kind::file, "it holds no video");
  return static_cast<int>(best - streams.begin());
}

YuvMatrix matrix_of(int code) {
  if (code == 5 || code == 6) return YuvMatrix::bt601;
  return code == h273::bt709 ? YuvMatrix::bt709
                             : (code == h273::bt2020 ? YuvMatrix::bt2020 : YuvMatrix::unspecified);
}

/// YUV stays YUV, unless it has an alpha or an unusual matrix.
void choose_format(VideoInfo& info, const Facts& stream, const Facts& layout) {
  const int depth = layout.whole("components.component.0.bit_depth");
  Format& format = info.header.shape.format;
  const bool has_alpha = layout.whole("flags.alpha") != 0;
  const bool is_grey = layout.whole("nb_components") == 1 && layout.whole("flags.palette") == 0;
  const bool is_known = matrix_of(info.matrix) != YuvMatrix::unspecified || info.matrix == h273::unspecified;
  if (is_grey || has_alpha || layout.whole("flags.rgb") + layout.whole("flags.palette") != 0 || !is_known) {
    const std::string name =
        is_grey ? (depth > 8 ? "gray16le" : "gray")
                : (has_alpha ? (depth > 8 ? "rgba64le" : "rgba") : (depth > 8 ? "rgb48le" : "rgb24"));
    format = Format::parse(info.decoded_format = name);
    return;
  }
  const bool is_halved = layout.whole("log2_chroma_w") > 0;
  const std::string_view chroma = is_halved ? (layout.whole("log2_chroma_h") > 0 ? "420" : "422") : "444";
  format = Format::parse(fmt::format("yuv{}p", chroma));
  if (depth > 8) std::tie(format.type, format.bits) = std::pair(SampleType::u16, depth % 16);
  info.decoded_format = fmt::format("yuv{}{}p{}", info.stored_format.starts_with("yuvj") ? "j" : "", chroma,
                                    depth > 8 ? fmt::format("{}le", depth) : "");
  format.matrix = matrix_of(info.matrix);
  format.range = info.is_full_range ? YuvRange::full : YuvRange::limited;
  const std::string siting = stream.text("chroma_location");
  format.siting = siting == "center" ? ChromaSiting::center
                                     : (siting == "topleft" ? ChromaSiting::top_left : ChromaSiting::left);
}

void read_geometry(VideoInfo& info, const Facts& stream) {
  Y4mHeader& header = info.header;
  std::tie(header.shape.width, header.shape.height) =
      std::pair(stream.whole("width"), stream.whole("height"));
  Ratio aspect = stream.number("sample_aspect_ratio") > 0 ? stream.ratio("sample_aspect_ratio") : Ratio{1, 1};
  double rotation = 0;
  for (const Facts& data : stream.list("side_data_list.side_data")) rotation += data.number("rotation");
  const bool is_turned = std::abs(std::fmod(std::abs(rotation), 180) - 90) < 1;
  if (is_turned) {
    std::swap(header.shape.width, header.shape.height);
    std::swap(aspect.numerator, aspect.denominator);
  }
  const std::string fields = is_turned ? "" : stream.text("field_order");
  header.others = {fields.size() == 2 ? "I" + fields.substr(0, 1) : "Ip",
                   fmt::format("A{}:{}", aspect.numerator, aspect.denominator)};
}

void read_timing(VideoInfo& info, const Facts& stream, double seconds) {
  const std::string_view rate_key = stream.number("avg_frame_rate") > 0 ? "avg_frame_rate" : "r_frame_rate";
  const Ratio rate = stream.number(rate_key) > 0 ? stream.ratio(rate_key) : Ratio{25, 1};
  info.header.rate = fmt::format("{}:{}", rate.numerator, rate.denominator);
  if (stream.number("time_base") > 0) info.time_base = stream.ratio("time_base");
  const double frames =
      stream.whole("nb_frames") > 0 ? stream.whole("nb_frames") : seconds * info.header.fps();
  if (frames >= 1) info.frames = std::llround(frames);
}

/// As a PNG's chunks mDCV and cLLI. They lie with the stream, or with its frames.
void read_light_levels(const Facts& owner, ColorChunks& chunks) {
  for (const Facts& data : owner.list("side_data_list.side_data")) {
    const auto bytes = [&](std::string_view key, double unit, std::size_t size) {
      return bytes_of(static_cast<std::uint32_t>(std::llround(data.number(key) * unit)), size,
                      std::endian::big);
    };
    if (!data.text("max_content").empty())
      chunks["cLLI"] =
          bytes("max_content", chunk_steps_per_nit, 4) + bytes("max_average", chunk_steps_per_nit, 4);
    if (data.text("max_luminance").empty()) continue;
    std::string& display = chunks["mDCV"] = "";
    for (const char* point : {"red", "green", "blue", "white_point"}) {
      for (const char axis : {'x', 'y'})
        display += bytes(fmt::format("{}_{}", point, axis), chunk_chromaticity_steps, 2);
    }
    display +=
        bytes("max_luminance", chunk_steps_per_nit, 4) + bytes("min_luminance", chunk_steps_per_nit, 4);
  }
}

void read_colors(VideoInfo& info, const Facts& stream) {
  info.colors = {code_of(primaries_names, stream.text("color_primaries")),
                 code_of(transfer_names, stream.text("color_transfer"))};
  info.matrix = code_of(matrix_names, stream.text("color_space"));
  info.is_full_range = stream.text("color_range") == "pc" || info.stored_format.starts_with("yuvj");
  info.chunks = chunks_as_shown(info.colors);
  if (!info.colors.is_hdr()) return;
  read_light_levels(stream, info.chunks);
  const Facts first(
      info.path, {"-select_streams", std::to_string(info.index), "-show_frames", "-read_intervals", "%+#1"});
  for (const Facts& frame : first.list("frames.frame")) read_light_levels(frame, info.chunks);
}

}  // namespace

VideoInfo probe_video(const std::filesystem::path& path) {
  const Facts facts(path, {"-show_format", "-show_streams", "-show_pixel_formats"});
  const std::vector<Facts> streams = facts.list("streams.stream");
  VideoInfo info{
      path, facts.text("format.format_name"), facts.number("format.start_time"), {}, main_stream(streams)};
  for (const Facts& it : streams) {
    info.streams.push_back({it.text("codec_type"), it.text("codec_name"), it.text("codec_tag_string"),
                            it.text("tags.language"), it.text("tags.timecode")});
  }

  const Facts& stream = streams[info.index];
  info.stored_format = stream.text("pix_fmt");
  const std::vector<Facts> layouts = facts.list("pixel_formats.pixel_format");
  const auto layout =
      std::ranges::find(layouts, info.stored_format, [](const Facts& it) { return it.text("name"); });
  if (layout == layouts.end())
    fail(Error::Kind::file, "ffmpeg cannot decode its video, whose codec is '{}'", stream.text("codec_name"));
  read_colors(info, stream);
  choose_format(info, stream, *layout);
  read_geometry(info, stream);
  read_timing(info, stream, facts.number("format.duration"));
  validate(info.header.shape);
  return info;
}

}  // namespace pf::io
