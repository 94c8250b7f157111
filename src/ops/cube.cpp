// The .cube format: lines of keywords, and then a line of three numbers for each entry.
#include "ops/cube.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <system_error>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/characters.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"

namespace pf::ops {
namespace {

using Words = std::span<const std::string_view>;
using Triple = std::array<double, 3>;

// The format's own limits.
constexpr int max_curve_size = 65'536;
constexpr int max_lattice_size = 256;
/// LUT_4D_SIZE is pixfuse's own keyword.
constexpr int max_four_axis_size = 33;

constexpr std::size_t max_line_bytes = 65'536;
/// Of the header, or of comments and blank lines in a row, so that an endless file is refused.
constexpr std::size_t max_bytes_without_entry = std::size_t{4} << 20U;
/// With a narrower domain, the scale from input to index would overflow f32.
constexpr double min_domain = 1e-20;

/// The lines of a text file, as words, without comments.
class Lines {
 public:
  /// `next_piece` gives an empty one at the end.
  Lines(std::string_view name, std::function<std::string_view()> next_piece)
      : name_(name), next_piece_(std::move(next_piece)) {}

  /// Of the next line that has any, or none at the end of the file. They last until the next call.
  Words next() {
    words_.clear();
    while (words_.empty() && read_line()) split();
    return words_;
  }

  void found_entry() { bytes_without_entry_ = 0; }

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    pf::fail(Error::Kind::file, "{}:{}: {}", name_, std::max<std::int64_t>(number_, 1),
             fmt::format(message, std::forward<Args>(args)...));
  }

 private:
  static constexpr int end_of_file = -1;

  int get() {
    if (piece_.empty()) piece_ = next_piece_();
    if (piece_.empty()) return end_of_file;
    if (++bytes_without_entry_ > max_bytes_without_entry)
      fail("{} bytes in a row hold no entry; this is no .cube file", with_commas(max_bytes_without_entry));
    const auto c = static_cast<unsigned char>(piece_.front());
    piece_.remove_prefix(1);
    return c;
  }

  /// A line ends with LF, CR or both.
  bool read_line() {
    int c = get();
    if (c == '\n' && after_return_) c = get();
    if (c == end_of_file) return false;
    ++number_;
    for (line_.clear(); c != end_of_file && c != '\n' && c != '\r'; c = get()) {
      if (c == 0) fail("this is binary or UTF-16, but a .cube file is plain text; save it as UTF-8");
      if (line_.size() == max_line_bytes) fail("the line is too long for a .cube file");
      line_ += static_cast<char>(c);
    }
    after_return_ = c == '\r';
    return true;
  }

  static std::size_t blank_length(std::string_view rest) {
    const char c = rest.front();
    return c == ' ' || c == '\t' || c == '\v' || c == '\f' ? 1 : invisible_length(rest);
  }

  void split() {
    for (std::string_view rest = std::string_view(line_).substr(0, line_.find('#')); !rest.empty();) {
      std::size_t length = 0;
      while (length < rest.size() && blank_length(rest.substr(length)) == 0) ++length;
      if (length > 0) words_.push_back(rest.substr(0, length));
      rest.remove_prefix(length > 0 ? length : blank_length(rest));
    }
  }

  std::string_view name_;
  std::function<std::string_view()> next_piece_;
  std::string_view piece_;
  std::size_t bytes_without_entry_ = 0;
  std::string line_;
  std::vector<std::string_view> words_;
  std::int64_t number_ = 0;
  bool after_return_ = false;
};

/// The start of a word, fit for a message.
std::string shown(std::string_view word) {
  std::string text;
  for (const unsigned char c : word.substr(0, 40)) {
    text += c >= ' ' && c <= '~' ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{:02X}", c);
  }
  return text;
}

double number_of(const Lines& lines, std::string_view word) {
  const std::string_view digits = word.substr(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0);
  double number = 0;
  const auto [end, error] =
      std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), number);
  if (error == std::errc::invalid_argument || end != std::to_address(digits.end())) {
    if (const auto fault = typographic_fault(word)) lines.fail("{}", *fault);
    if (word.find(',') == std::string_view::npos) lines.fail("'{}' is not a number", shown(word));
    lines.fail("'{}' has a comma; decimals take a point, and spaces go between numbers", shown(word));
  }
  if (error != std::errc() || !(std::abs(number) <= std::numeric_limits<float>::max())) {
    lines.fail("'{}' is not a finite number within the range of f32", shown(word));
  }
  return number;
}

/// Exactly `wanted` numbers, up to three.
Triple numbers_of(const Lines& lines, std::string_view what, Words words, int wanted) {
  Triple numbers{};
  for (int i = 0; i < std::min(wanted, count(words)); ++i) numbers.at(i) = number_of(lines, words[i]);
  if (count(words) != wanted) {
    lines.fail("{} takes {} number{}, not {}", what, wanted, wanted == 1 ? "" : "s", words.size());
  }
  return numbers;
}

int size_of(const Lines& lines, std::string_view keyword, Words words, int most) {
  const double size = numbers_of(lines, keyword, words, 1)[0];
  if (size < 2 || size > most || size != std::floor(size)) {
    lines.fail("{} must be a whole number from 2 to {}, not {}", keyword, with_commas(most), size);
  }
  return static_cast<int>(size);
}

bool is_keyword(std::string_view word) {
  const std::string name = lowercase(word);
  return name[0] >= 'a' && name[0] <= 'z' && name != "nan" && name != "inf";
}

/// The keywords of a file, with the numbers after each.
using Header = std::map<std::string_view, Triple>;

const std::vector<std::string_view>& keywords() {
  static const std::vector<std::string_view> all{
      "LUT_1D_SIZE", "LUT_3D_SIZE", "LUT_1D_INPUT_RANGE", "LUT_3D_INPUT_RANGE",
      "DOMAIN_MIN",  "DOMAIN_MAX",  "LUT_IN_VIDEO_RANGE", "LUT_OUT_VIDEO_RANGE",
      "TITLE",       "LUT_4D_SIZE"};
  return all;
}

/// Whether a first line is a title that lacks its keyword. A misspelt keyword must not pass for one.
bool is_bare_title(Words words) {
  const std::string first = lowercase(words[0]);
  if (first.starts_with("lut_") || first.starts_with("domain")) return false;
  if (first.find('_') != std::string::npos && suggestion(first, keywords()).ends_with('?')) return false;
  return std::ranges::any_of(words, [](std::string_view word) {
    return word.find_first_not_of("0123456789+-.,eE") != std::string_view::npos;
  });
}

void read_keyword(const Lines& lines, Words words, Header& header) {
  const auto found = std::ranges::find(keywords(), lowercase(words[0]), lowercase);
  if (found == keywords().end()) {
    lines.fail("unknown keyword '{}'{}", shown(words[0]), suggestion(words[0], keywords()));
  }
  const std::string_view keyword = *found;
  if (keyword == "TITLE") return;
  if (header.contains(keyword)) lines.fail("{} is given twice", keyword);
  const Words rest = words.subspan(1);
  if (keyword.ends_with("SIZE")) {
    const int most = keyword == "LUT_3D_SIZE" ? max_lattice_size : max_four_axis_size;
    header[keyword][0] = size_of(lines, keyword, rest, keyword == "LUT_1D_SIZE" ? max_curve_size : most);
  } else if (keyword.ends_with("VIDEO_RANGE")) {
    header[keyword] = numbers_of(lines, keyword, rest, 0);
  } else {
    header[keyword] = numbers_of(lines, keyword, rest, keyword.ends_with("RANGE") ? 2 : 3);
  }
}

/// Without its entries. DOMAIN_MIN and DOMAIN_MAX describe the file's input, so only its first table.
CubeTable table_of(const Lines& lines, const Header& header, std::string_view prefix, bool is_first) {
  const auto find = [&](std::string_view keyword) {
    return header.contains(keyword) ? std::optional(header.at(keyword)) : std::nullopt;
  };
  const std::optional<Triple> size = find(fmt::format("{}_SIZE", prefix));
  if (!size) return {};
  CubeTable table{.size = static_cast<int>(size->front())};
  const std::optional<Triple> range = find(fmt::format("{}_INPUT_RANGE", prefix));
  if (range) {
    table.low.fill(range->at(0));
    table.high.fill(range->at(1));
  }
  for (const auto& [keyword, bound] : {std::pair{"DOMAIN_MIN", &table.low}, {"DOMAIN_MAX", &table.high}}) {
    const std::optional<Triple> given = is_first ? find(keyword) : std::nullopt;
    if (given && range && *given != *bound) {
      lines.fail("{} and {}_INPUT_RANGE above disagree; keep one", keyword, prefix);
    }
    *bound = given.value_or(*bound);
  }
  for (int c = 0; c < 3; ++c) {
    if (table.high.at(c) - table.low.at(c) < min_domain) {
      lines.fail("the domain above runs from {} to {}, but it has to rise", table.low.at(c),
                 table.high.at(c));
    }
  }
  return table;
}

/// Resolve's keywords say that a table's inputs or outputs have black at 64 and white at 940 of 1023.
void heed_video_range(Cube& cube, const Header& header) {
  const auto to_full = [](double v) { return (1023 * v - 64) / (940 - 64); };
  if (header.contains("LUT_IN_VIDEO_RANGE")) {
    CubeTable& first = cube.curves.size != 0 ? cube.curves : cube.lattice;
    for (auto* bound : {&first.low, &first.high}) std::ranges::transform(*bound, bound->begin(), to_full);
  }
  if (!header.contains("LUT_OUT_VIDEO_RANGE")) return;
  constexpr double most = std::numeric_limits<float>::max();
  for (auto& entry : (cube.lattice.size != 0 ? cube.lattice : cube.curves).entries) {
    for (float& v : entry) v = static_cast<float>(std::clamp(to_full(v), -most, most));
  }
}

Cube cube_of(Lines lines) {
  Header header;
  Words words = lines.next();
  if (!words.empty() && is_bare_title(words)) words = lines.next();
  for (; !words.empty() && is_keyword(words[0]); words = lines.next()) read_keyword(lines, words, header);

  Cube cube{table_of(lines, header, "LUT_1D", true),
            table_of(lines, header, "LUT_3D", !header.contains("LUT_1D_SIZE"))};
  if (header.contains("LUT_4D_SIZE")) {
    if (header.size() > 1) lines.fail("LUT_4D_SIZE goes with no other keyword but TITLE");
    cube.lattice.size = cube.lattice.lattices = static_cast<int>(header.at("LUT_4D_SIZE")[0]);
  }
  const int side = cube.lattice.size;
  const int total = cube.curves.size + side * side * side * cube.lattice.lattices;
  if (total == 0 && !words.empty()) number_of(lines, words[0]);  // A stray line is the likelier cause.
  if (total == 0) lines.fail("a .cube file needs LUT_3D_SIZE or LUT_1D_SIZE before its entries");

  // The tables grow with the file, so a false size allocates nothing.
  int read = 0;
  for (; !words.empty(); words = lines.next(), ++read) {
    if (is_keyword(words[0]))
      lines.fail("'{}' stands among the entries; keywords go before them", shown(words[0]));
    if (read == total)
      lines.fail("there are more entries than the {} that the size calls for", with_commas(total));
    const auto [r, g, b] = numbers_of(lines, "an entry", words, 3);
    lines.found_entry();
    CubeTable& table = read < cube.curves.size ? cube.curves : cube.lattice;
    table.entries.push_back({static_cast<float>(r), static_cast<float>(g), static_cast<float>(b)});
  }
  if (read < total) {
    lines.fail("the file ends after {} of the {} entries that the size calls for", with_commas(read),
               with_commas(total));
  }
  heed_video_range(cube, header);
  return cube;
}

}  // namespace

Cube read_cube(TextFile& file) {
  return cube_of({file.path(), [&] { return file.next_piece(); }});
}

Cube parse_cube(std::string_view text, std::string_view name) {
  return cube_of({name, [&] { return std::exchange(text, {}); }});
}

}  // namespace pf::ops
