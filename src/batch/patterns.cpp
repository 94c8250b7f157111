// Fills in {dir}, {stem}, {ext}, {frame} and {out}.
#include "batch/patterns.hpp"

#include <algorithm>
#include <vector>

#include "batch/job.hpp"

namespace pf::batch {
namespace {

/// Text, or a field with its braces.
struct Piece {
  std::string_view text;
  bool is_field = false;
};

std::vector<Piece> pieces_of(std::string_view pattern) {
  std::vector<Piece> pieces;
  while (!pattern.empty()) {
    const bool is_doubled = pattern.starts_with("{{") || pattern.starts_with("}}");
    const bool is_field =
        !is_doubled && pattern.starts_with('{') && pattern.find('}') != std::string_view::npos;
    const std::size_t end = is_field     ? pattern.find('}') + 1
                            : is_doubled ? 1
                                         : pattern.find_first_of("{}", 1);
    pieces.push_back({pattern.substr(0, end), is_field});
    pattern.remove_prefix(is_doubled ? 2 : pieces.back().text.size());
  }
  return pieces;
}

bool is_frame(std::string_view field) { return field == "{frame}" || field.starts_with("{frame:"); }

/// For {frame}, or {frame:04}, which pads to four digits.
std::string frame_number(std::string_view option, std::string_view field, std::int64_t frame) {
  if (field == "{frame}") return std::to_string(frame);
  for (int digits = 1; digits <= 9; ++digits) {
    if (field == fmt::format("{{frame:0{}}}", digits)) return fmt::format("{:0{}}", frame, digits);
  }
  refuse("{} has {}; write {{frame}}, or {{frame:04}} for at least 4 digits (1 to 9)", option, field);
}

std::string value_of(std::string_view option, std::string_view field, const Fields& fields) {
  const auto& [input, frame, out] = fields;
  if (is_frame(field)) return frame_number(option, field, frame);
  if (field == "{out}" && out) return std::string(*out);
  if (field != "{dir}" && field != "{stem}" && field != "{ext}") {
    refuse("{} has an unknown field, {}; use {}, or {{{{ and }}}} for braces", option, field,
           out ? "{dir}, {stem}, {ext}, {frame} or {out}" : "{dir}, {stem}, {ext} or {frame}");
  }
  if (input.empty())
    refuse("{} takes {} from the input file, and there is none; give a whole name", option, field);
  if (field == "{dir}") return input.has_parent_path() ? input.parent_path().string() : ".";
  if (field == "{stem}") return input.stem().string();
  return input.has_extension() ? input.extension().string().substr(1) : "";
}

bool any_field(std::string_view pattern, const auto& matches) {
  return std::ranges::any_of(pieces_of(pattern),
                             [&](const Piece& piece) { return piece.is_field && matches(piece.text); });
}

}  // namespace

std::string expand(std::string_view option, std::string_view pattern, const Fields& fields) {
  std::string name;
  for (const auto& [text, is_field] : pieces_of(pattern))
    name += is_field ? value_of(option, text, fields) : text;
  return name;
}

bool has_fields(std::string_view pattern) {
  return any_field(pattern, [](std::string_view) { return true; });
}

bool has_frame_field(std::string_view pattern) { return any_field(pattern, is_frame); }

bool has_out_field(std::string_view pattern) {
  return any_field(pattern, [](std::string_view field) { return field == "{out}"; });
}

std::filesystem::path fixed_folder(std::string_view pattern) {
  std::string start;
  for (const auto& [text, is_field] : pieces_of(pattern)) {
    if (is_field) break;
    start += text;
  }
  std::error_code ignored;
  const bool is_folder = !has_fields(pattern) && std::filesystem::is_directory(start, ignored);
  return is_folder ? std::filesystem::path(start) : std::filesystem::path(start).parent_path();
}

}  // namespace pf::batch
