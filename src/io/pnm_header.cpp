// Reads the words and numbers of PNM, PAM and PFM files.
#include "io/pnm_header.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "base/characters.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "io/binary.hpp"

namespace pf::io {
namespace {

constexpr std::array<std::string_view, 6> pam_keys{"WIDTH",  "HEIGHT",   "DEPTH",
                                                   "MAXVAL", "TUPLTYPE", "ENDHDR"};

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool ends_word(char c) { return is_space(c) || c == '#'; }

std::string_view take_until(std::string_view& bytes, const auto& is_end) {
  const std::string_view taken(bytes.begin(), std::ranges::find_if(bytes, is_end));
  bytes.remove_prefix(taken.size());
  return taken;
}

std::string_view take_line(std::string_view& bytes) {
  return take_until(bytes, [](char c) { return c == '\n' || c == '\r'; });
}

/// Passes over white space and comments.
void skip_pnm_blanks(std::string_view& bytes) {
  while (!bytes.empty() && ends_word(bytes.front())) {
    bytes.front() == '#' ? void(take_line(bytes)) : bytes.remove_prefix(1);
  }
}

/// Empty at the end.
std::string_view take_word(std::string_view& bytes) {
  skip_pnm_blanks(bytes);
  return take_until(bytes, ends_word);
}

std::string_view take_header_word(std::string_view& bytes) {
  const std::string_view word = take_word(bytes);
  if (bytes.empty()) throw CutShort("the file is cut short, within its header");
  return word;
}

/// Short and printable, for a message.
std::string shown(std::string_view word) {
  std::string text(word.substr(0, 24));
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

bool parse(std::string_view word, auto& number) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size();
}

int take_count(std::string_view& bytes, std::string_view name, int most) {
  const std::string_view word = take_header_word(bytes);
  int number = 0;
  if (!parse(word, number) || number < 1 || number > most) {
    fail(Error::Kind::file, "its {} is '{}', not a whole number from 1 to {}", name, shown(word),
         with_commas(most));
  }
  return number;
}

double take_scale(std::string_view& bytes) {
  const std::string_view word = take_header_word(bytes);
  double scale = 0;
  if (!parse(word.substr(word.starts_with('+') ? 1 : 0), scale) || scale == 0 || !std::isfinite(scale)) {
    fail(Error::Kind::file, "its scale is '{}', not a number such as -1.0", shown(word));
  }
  return scale;
}

void take_tuple_type(std::string_view& bytes, PnmHeader& header) {
  std::string_view line = take_line(bytes);
  if (line.find("CMY") != std::string_view::npos)
    fail(Error::Kind::file, "a PAM of CMYK is not read; convert it to RGB");
  const std::string_view type = take_word(line);
  if (!type.starts_with("RGB") && !type.starts_with("GRAYSCALE") && !type.starts_with("BLACKANDWHITE"))
    header.tuple_type = shown(type);
}

/// Gives the number of channels.
int take_pam_fields(std::string_view& bytes, PnmHeader& header) {
  int channels = 0;
  header.maxval = 0;
  for (std::string_view key; (key = take_header_word(bytes)) != "ENDHDR";) {
    if (key == "WIDTH") {
      header.shape.width = take_count(bytes, key, max_side);
    } else if (key == "HEIGHT") {
      header.shape.height = take_count(bytes, key, max_side);
    } else if (key == "DEPTH") {
      channels = take_count(bytes, key, 4);
    } else if (key == "MAXVAL") {
      header.maxval = take_count(bytes, key, UINT16_MAX);
    } else if (key != "TUPLTYPE") {
      fail(Error::Kind::file, "a PAM header has no field '{}'", shown(key));
    } else {
      take_tuple_type(bytes, header);
    }
  }
  if (header.shape.width == 0 || header.shape.height == 0 || channels == 0 || header.maxval == 0) {
    fail(Error::Kind::file, "a PAM header needs each of WIDTH, HEIGHT, DEPTH and MAXVAL");
  }
  return channels;
}

/// Gives the number of channels.
int take_fields(std::string_view& bytes, PnmHeader& header) {
  header.shape.width = take_count(bytes, "width", max_side);
  header.shape.height = take_count(bytes, "height", max_side);
  if (header.is_float()) {
    header.scale = take_scale(bytes);
  } else if (!header.is_bitmap()) {
    header.maxval = take_count(bytes, "maxval", UINT16_MAX);
  }
  return header.form == '3' || header.form == '6' || header.form == 'F' ? 3 : 1;
}

}  // namespace

std::vector<std::string> pnm_comments(std::string_view text) {
  std::vector<std::string> comments;
  while (text.find('#') != std::string_view::npos) {
    text.remove_prefix(text.find('#') + 1);
    comments.emplace_back(take_line(text));
  }
  return comments;
}

bool starts_like_pnm(std::string_view head) {
  const std::string_view magic = take_until(head, ends_word);
  if (magic.size() != 2 || magic[0] != 'P' || std::string_view("1234567fF").find(magic[1]) == magic.npos) {
    return false;
  }
  const std::string_view first = take_word(head);
  if (magic == "P7") {
    return std::ranges::any_of(pam_keys, [&](std::string_view key) { return key.starts_with(first); });
  }
  const auto is_numeric = [](char c) { return is_digit(c) || c == '-'; };
  return std::ranges::all_of(first, is_numeric) && std::ranges::all_of(take_word(head), is_numeric);
}

PnmHeader take_pnm_header(std::string_view& bytes) {
  if (bytes.size() < 2) throw CutShort("the file is cut short, within its header");
  if (!starts_like_pnm(bytes)) fail(Error::Kind::file, "its header is not that of a PNM, PAM or PFM");
  PnmHeader header{.form = bytes[1]};
  bytes.remove_prefix(2);
  const bool has_crlf = bytes.starts_with("\r\n");
  const int channels = header.form == '7' ? take_pam_fields(bytes, header) : take_fields(bytes, header);
  header.shape.format = {.type = header.is_float()     ? SampleType::f32
                                 : header.maxval > 255 ? SampleType::u16
                                                       : SampleType::u8,
                         .order = standard_order(channels)};

  // One line end or space comes before the samples, which may themselves look like more of them.
  if (bytes.starts_with('#')) take_line(bytes);
  bytes.remove_prefix(std::min<std::size_t>(bytes.size(), has_crlf && bytes.starts_with('\r') ? 2 : 1));
  return header;
}

std::uint32_t take_plain_sample(std::string_view& bytes, const PnmHeader& header) {
  skip_pnm_blanks(bytes);
  if (bytes.empty()) fail(Error::Kind::file, "the file is cut short");
  // Bits need no space between them.
  const std::string_view word =
      header.is_bitmap() ? std::exchange(bytes, bytes.substr(1)).substr(0, 1) : take_word(bytes);
  std::uint32_t sample = 0;
  if (!parse(word, sample)) fail(Error::Kind::file, "a sample is '{}', not a whole number", shown(word));
  if (bytes.empty() && sample != 0 && sample <= header.maxval / 10) {
    fail(Error::Kind::file,
         "the file may be cut short within its last number; if not, end it with a newline");
  }
  return sample;
}

}  // namespace pf::io
