// A header is one line of fields, each a letter and its value. Colour spaces have ffmpeg's names.
#include "io/y4m.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <sstream>

#include "base/fail.hpp"
#include "base/fork_guard.hpp"
#include "base/views.hpp"
#include "io/binary.hpp"

namespace pf::io {
namespace {

constexpr std::string_view range_field = "XCOLORRANGE=";
/// pixfuse's own. It is short because ffmpeg refuses a header of over 96 bytes.
constexpr std::string_view matrix_field = "XMATRIX=";
/// Indexed by YuvMatrix.
constexpr std::array<std::string_view, 4> matrix_names{"", "BT601", "BT709", "BT2020"};
constexpr std::size_t max_line = 4096;

struct ColorSpace {
  std::string name;
  Format format;
};

/// Where two have one format, the first is written.
const std::vector<ColorSpace>& color_spaces() {
  const ForkGuard fork_guard;
  static const std::vector<ColorSpace> all = [] {
    std::vector<ColorSpace> spaces{{"420mpeg2", Format::parse("yuv420p left")},
                                   {"420jpeg", Format::parse("yuv420p center")},
                                   {"420paldv", Format::parse("yuv420p top-left")},
                                   {"420", Format::parse("yuv420p center")},
                                   {"422", Format::parse("yuv422p left")},
                                   {"444", Format::parse("yuv444p left")},
                                   {"mono", Format::gray8}};
    for (const int bits : {9, 10, 12, 14, 16}) {
      const auto deepen = [&](Format format) {
        format.type = SampleType::u16;
        format.bits = bits % 16;
        return format;
      };
      for (const char* chroma : {"420", "422", "444"})
        spaces.push_back(
            {fmt::format("{}p{}", chroma, bits), deepen(Format::parse(fmt::format("yuv{}p left", chroma)))});
      if (bits != 14) spaces.push_back({fmt::format("mono{}", bits), deepen(Format::gray8)});
    }
    return spaces;
  }();
  return all;
}

const ColorSpace* space_of(Format format) {
  format.matrix = YuvMatrix::unspecified;
  format.range = YuvRange::unspecified;
  format.chroma = ChromaFilter::linear;
  const auto found = std::ranges::find(color_spaces(), format, &ColorSpace::format);
  return found == color_spaces().end() ? nullptr : &*found;
}

Format format_named(const std::string& name) {
  const auto found = std::ranges::find(color_spaces(), name, &ColorSpace::name);
  if (found != color_spaces().end()) return found->format;
  fail(Error::Kind::file,
       "the Y4M colour space '{}' is not supported; convert it, as with ffmpeg's -pix_fmt yuv444p", name);
}

/// Nothing if the file ends first.
std::optional<std::string> read_line(std::FILE* file, std::string_view start, std::string_view otherwise) {
  std::string line;
  for (int byte = std::getc(file); byte != EOF; byte = std::getc(file)) {
    if (line.size() < start.size() ? byte != start[line.size()] : line.size() == max_line)
      fail(Error::Kind::file, "{}", otherwise);
    if (byte == '\n') return line.substr(start.size());
    line += static_cast<char>(byte);
  }
  return std::nullopt;
}

/// -1 unless all of `digits` is a number.
int whole_number(std::string_view digits) {
  int number = -1;
  return std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end() ? number : -1;
}

std::pair<int, int> ratio_of(std::string_view text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  return {whole_number(text.substr(0, colon)),
          colon < text.size() ? whole_number(text.substr(colon + 1)) : -1};
}

/// Of the letter for the field that comes first. A capital one is shown a second time.
char other_field(char first) {
  constexpr std::string_view letters = "tbTB";
  const std::size_t at = letters.find(first);
  return at == std::string_view::npos ? first : letters[at ^ 1U];
}

}  // namespace

Ratio Y4mHeader::frame_rate() const { return {ratio_of(rate).first, ratio_of(rate).second}; }

double Y4mHeader::fps() const {
  const auto [frames, seconds] = ratio_of(rate);
  return frames > 0 && seconds > 0 ? 1.0 * frames / seconds : 0;
}

bool Y4mHeader::is_interlaced() const {
  return std::ranges::any_of(
      others, [](const std::string& field) { return field == "It" || field == "Ib" || field == "Im"; });
}

bool Y4mHeader::is_interlaced(std::string_view parameters) const {
  if (std::ranges::count(others, "Im") == 0) return is_interlaced();
  // After the I come letters for how the frame is shown, for when its fields were taken, and for its chroma.
  const std::string_view tag = bytes_at(parameters, parameters.find(" I"), 4);
  return tag.size() == 4 && tag.back() == 'i';
}

std::optional<Ratio> Y4mHeader::oblong_pixels() const {
  for (const std::string_view field : others) {
    const auto [across, down] = ratio_of(field.substr(1));
    if (field[0] == 'A' && across > 0 && down > 0 && across != down) return Ratio{across, down};
  }
  return std::nullopt;
}

void Y4mHeader::swap_fields() {
  for (std::string& field : others) {
    if (field.size() == 2 && field[0] == 'I') field[1] = other_field(field[1]);
  }
}

void Y4mHeader::set_pixel_aspect(Ratio aspect) {
  for (std::string& field : others) {
    if (field[0] == 'A') field = fmt::format("A{}:{}", aspect.numerator, aspect.denominator);
  }
}

bool looks_like_y4m(std::FILE* file) { return std::ungetc(std::getc(file), file) == y4m_magic.front(); }

Y4mHeader read_y4m_header(std::FILE* file) {
  const std::optional<std::string> line = read_line(
      file, y4m_magic, "this is neither an image file nor Y4M; for raw frames, give --size and --format");
  if (!line) fail(Error::Kind::file, "it ends inside its Y4M header");
  Y4mHeader header;
  std::string space = "420jpeg";
  std::istringstream fields(*line);
  for (std::string field; fields >> field;) {
    const std::string value = field.substr(1);
    bool is_good = true;
    if (field[0] == 'W' || field[0] == 'H') {
      (field[0] == 'W' ? header.shape.width : header.shape.height) = whole_number(value);
      is_good = whole_number(value) > 0;
    } else if (field[0] == 'C') {
      space = value;
    } else if (field[0] == 'F') {
      header.rate = value;
      is_good = ratio_of(value).first >= 0 && ratio_of(value).second >= 0;
    } else if (!field.starts_with("XYSCSS=")) {  // An older way to name the colour space.
      header.others.push_back(field);
    }
    if (!is_good) fail(Error::Kind::file, "its Y4M header has a bad field, '{}'", field);
  }
  if (header.shape.width == 0 || header.shape.height == 0)
    fail(Error::Kind::file, "its Y4M header gives no width or no height");
  Format& format = header.shape.format = format_named(space);
  for (const std::string& field : header.others) {
    if (!format.is_yuv()) break;
    if (field.starts_with(matrix_field)) {
      const auto* name = std::ranges::find(matrix_names, field.substr(matrix_field.size()));
      if (name != matrix_names.end()) format.matrix = static_cast<YuvMatrix>(name - matrix_names.begin());
    }
    if (!field.starts_with(range_field)) continue;
    if (field.ends_with("=FULL")) format.range = YuvRange::full;
    if (field.ends_with("=LIMITED")) format.range = YuvRange::limited;
  }
  validate(header.shape);
  return header;
}

std::optional<std::string> read_y4m_frame_header(std::FILE* file) {
  return read_line(file, "FRAME",
                   "a Y4M frame does not start with FRAME, so the file is damaged or its header is wrong");
}

std::string y4m_frame_header(std::string parameters, bool swaps_fields) {
  const std::size_t at = parameters.find(" I");
  if (swaps_fields && at != std::string::npos) parameters[at + 2] = other_field(parameters[at + 2]);
  return "FRAME" + parameters + "\n";
}

bool is_unusual_matrix(const Shape& shape) {
  return shape.format.is_yuv() &&
         settle_tags(shape).matrix != settle_tags({shape.width, shape.height, Format::yuv420p}).matrix;
}

Format y4m_format(const Format& natural, const Format& input) {
  if (natural.channels() < 3) {
    Format gray = natural.type == SampleType::u16 ? Format::gray16 : Format::gray8;
    gray.bits = natural.type == SampleType::u16 ? natural.bits : 0;
    return space_of(gray) != nullptr ? gray : Format::gray16;
  }
  Format format = natural.is_yuv() ? natural : input.is_yuv() ? input : Format::yuv420p;
  format.order = "yuv";
  format.layout = Layout::planar;
  format.high_bits = false;
  if (space_of(format) == nullptr) format.siting = ChromaSiting::left;  // Only 8-bit 4:2:0 can name another.
  if (space_of(format) == nullptr) format.bits = 0;
  return format;
}

std::string y4m_header(const Shape& shape, const Y4mHeader& source) {
  std::vector<std::string> others = source.others;
  if (shape.format.is_yuv() || source.shape.format.is_yuv()) {
    std::erase_if(others, [](const std::string& field) { return field.starts_with(range_field); });
    const bool is_full = !shape.format.is_yuv() || shape.format.range == YuvRange::full;
    others.push_back(fmt::format("{}{}", range_field, is_full ? "FULL" : "LIMITED"));
  }
  std::erase_if(others, [](const std::string& field) { return field.starts_with(matrix_field); });
  if (is_unusual_matrix(shape))
    others.push_back(
        fmt::format("{}{}", matrix_field, matrix_names.at(static_cast<int>(shape.format.matrix))));
  others.insert(std::ranges::find_if(others, [](const std::string& field) { return field[0] == 'X'; }),
                "C" + space_of(shape.format)->name);
  return fmt::format("{} W{} H{} F{} {}\n", y4m_magic, shape.width, shape.height, source.rate,
                     fmt::join(others, " "));
}

std::string y4m_rate(double fps) {
  for (const int seconds : {1, 2, 10, 100, 1001, 1000}) {
    if (const double frames = fps * seconds; std::abs(frames - std::round(frames)) < 1e-9 * frames)
      return fmt::format("{}:{}", std::lround(frames), seconds);
  }
  const int seconds = fps < 1000 ? 1'000'000 : 1000;
  return fmt::format("{}:{}", std::lround(fps * seconds), seconds);
}

}  // namespace pf::io
