// An element is its ID, its size and its body (RFC 9559). Sizes and numbers all take eight bytes here.
#include "io/matroska.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/formats.hpp"
#include "io/binary.hpp"
#include "io/color_tags.hpp"

namespace pf::io::matroska {
namespace {

enum Id : std::uint32_t {  // NOLINT(cppcoreguidelines-use-enum-class): they are numbers.
  ebml = 0x1A45DFA3,
  doc_type = 0x4282,
  segment = 0x18538067,
  info = 0x1549A966,
  timestamp_scale = 0x2AD7B1,
  tracks = 0x1654AE6B,
  track_entry = 0xAE,
  track_number = 0xD7,
  track_type = 0x83,
  codec_id = 0x86,
  language = 0x22B59C,
  default_duration = 0x23E383,
  video = 0xE0,
  pixel_width = 0xB0,
  pixel_height = 0xBA,
  display_width = 0x54B0,
  display_height = 0x54BA,
  flag_interlaced = 0x9A,
  field_order = 0x9D,
  uncompressed_fourcc = 0x2EB524,
  colour = 0x55B0,
  matrix_coefficients = 0x55B1,
  siting_across = 0x55B7,
  siting_down = 0x55B8,
  range = 0x55B9,
  transfer = 0x55BA,
  primaries = 0x55BB,
  max_cll = 0x55BC,
  max_fall = 0x55BD,
  mastering_metadata = 0x55D0,
  cluster = 0x1F43B675,
  timestamp = 0xE7,
  simple_block = 0xA3,
};

constexpr std::uint64_t unknown_size = (std::uint64_t{1} << 56U) - 1;

std::string eight_bytes(std::uint64_t number) {
  return bytes_of(number >> 32U, 4, std::endian::big) + bytes_of(number, 4, std::endian::big);
}

std::string opening(std::uint32_t id, std::uint64_t size) {
  return bytes_of(id, (std::bit_width(id) + 7) / 8, std::endian::big) + eight_bytes(size + unknown_size + 1);
}

std::string element(std::uint32_t id, const std::string& body) { return opening(id, body.size()) + body; }
std::string element(std::uint32_t id, std::int64_t number) { return element(id, eight_bytes(number)); }

/// Those that ffmpeg has for its own container, NUT.
std::string fourcc_of(const Format& format) {
  const auto bits = static_cast<char>(bit_depth(format));
  if (format.is_yuv()) {
    const int chroma = static_cast<int>(format.subsampling);
    if (bits == 8) return std::array{"444P", "Y42B", "I420"}.at(chroma);
    return {'Y', '3', std::array<char, 3>{0, 10, 11}.at(chroma), bits};
  }
  if (format.channels() == 1) return bits == 8 ? "Y800" : std::string{'Y', '1', 0, bits};
  if (format.channels() == 3) return {'R', 'G', 'B', static_cast<char>(3 * bits)};
  return bits == 8 ? "RGBA" : "RBA\x40";
}

std::string light_levels_of(const ColorChunks& chunks) {
  std::string all;
  if (const std::string_view levels = chunk_body(chunks, "cLLI", 8); !levels.empty()) {
    all += element(max_cll, std::llround(big_at(levels, 0, 4) / chunk_steps_per_nit)) +
           element(max_fall, std::llround(big_at(levels, 4, 4) / chunk_steps_per_nit));
  }
  const std::string_view display = chunk_body(chunks, "mDCV", 24);
  std::string numbers;
  for (std::size_t i = 0; i < 10 && !display.empty(); ++i) {  // They have the same order in both.
    const double number = i < 8 ? big_at(display, 2 * i, 2) / chunk_chromaticity_steps
                                : big_at(display, 4 * i - 16, 4) / chunk_steps_per_nit;
    numbers += element(mastering_metadata + 1 + i, std::bit_cast<std::int64_t>(number));
  }
  return numbers.empty() ? all : all + element(mastering_metadata, numbers);
}

std::string colour_of(const VideoTrack& track) {
  const Format& format = track.header.shape.format;
  std::string all = element(primaries, track.colors.primaries) + element(transfer, track.colors.transfer) +
                    element(matrix_coefficients, track.matrix) +
                    element(range, format.is_yuv() && format.range != YuvRange::full ? 1 : 2);
  if (format.is_yuv()) {
    all += element(siting_across, format.siting == ChromaSiting::center ? 2 : 1) +
           element(siting_down, format.siting == ChromaSiting::top_left ? 1 : 2);
  }
  return all + light_levels_of(track.light_levels);
}

std::string video_of(const VideoTrack& track) {
  const Y4mHeader& header = track.header;
  const auto [across, down] = header.oblong_pixels().value_or(Ratio{1, 1});
  const std::int64_t width = header.shape.width, height = header.shape.height;
  std::string all = element(pixel_width, width) + element(pixel_height, height) +
                    element(display_width, width * across) + element(display_height, height * down) +
                    element(flag_interlaced, header.is_interlaced() ? 1 : 2);
  if (header.is_interlaced())
    all += element(field_order, std::ranges::count(header.others, "Ib") != 0 ? 6 : 1);
  return all + element(uncompressed_fourcc, fourcc_of(header.shape.format)) +
         element(colour, colour_of(track));
}

}  // namespace

std::string stream_header(const VideoTrack& track) {
  const std::string entry = element(track_number, 1) + element(track_type, 1) +
                            element(codec_id, "V_UNCOMPRESSED") + element(language, "und") +
                            element(default_duration, std::llround(1e9 / track.header.fps())) +
                            element(video, video_of(track));
  return element(ebml, element(doc_type, "matroska")) + opening(segment, unknown_size) +
         element(info, element(timestamp_scale, 1)) + element(tracks, element(track_entry, entry));
}

std::string frame_header(std::int64_t nanoseconds, std::size_t bytes) {
  const std::string key_frame_of_first_track("\x81\0\0\x80", 4);
  const std::string lead =
      element(timestamp, nanoseconds) + opening(simple_block, 4 + bytes) + key_frame_of_first_track;
  return opening(cluster, lead.size() + bytes) + lead;
}

}  // namespace pf::io::matroska
