// Draws the line and the caret of a pipeline error.
#include "base/location.hpp"

#include <algorithm>
#include <filesystem>

#include "base/characters.hpp"
#include "pixfuse/error.hpp"

namespace pf {
namespace {

/// How many bytes of a long line are shown on each side of the caret.
constexpr std::size_t context = 70;

std::size_t characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

/// A line ends with LF, CR or both.
std::size_t line_breaks(std::string_view text) {
  std::size_t breaks = 0;
  for (char last = ' '; const char c : text) {
    if (c == '\r' || (c == '\n' && last != '\r')) ++breaks;
    last = c;
  }
  return breaks;
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return shown;
}

}  // namespace

std::string Source::find_file(const std::string& name) const {
  const std::filesystem::path beside = std::filesystem::path(origin).parent_path() / name;
  std::error_code ignored;
  return std::filesystem::is_regular_file(beside, ignored) ? beside.string() : name;
}

void Location::raise(std::string_view message) const {
  const std::string_view text = source->text;
  std::size_t line_start = text.substr(0, offset).find_last_of("\r\n") + 1;
  if (text.substr(line_start, offset - line_start).starts_with(byte_order_mark)) {
    line_start += byte_order_mark.size();  // It takes no column.
  }
  const std::size_t line_end = std::min(text.find_first_of("\r\n", offset), text.size());

  std::size_t start = offset - std::min(offset - line_start, context);
  std::size_t end = std::min(line_end, offset + context);
  while (start < offset && !starts_character(text[start])) ++start;
  while (end > offset && end < line_end && !starts_character(text[end])) --end;
  const std::string before =
      (start > line_start ? "..." : "") + printable(text.substr(start, offset - start));
  const std::string after = printable(text.substr(offset, end - offset)) + (end < line_end ? "..." : "");

  const std::size_t line = line_breaks(text.substr(0, offset)) + 1;
  const std::size_t column = characters(text.substr(line_start, offset - line_start)) + 1;
  throw Error(Error::Kind::pipeline,
              fmt::format("{}:{}:{}: {}\n  {}{}\n  {}^", source->origin.empty() ? "pipeline" : source->origin,
                          line, column, message, before, after, std::string(characters(before), ' ')));
}

}  // namespace pf
