// Fills in {dir}, {stem}, {ext}, {frame} and {out}.
#include "patterns.hpp"

#include "report.hpp"

namespace pf::cli {
namespace {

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
  if (has_frame_field(field)) return frame_number(option, field, frame);
  if (field == "{out}" && out) return std::string(*out);
  if (field != "{dir}" && field != "{stem}" && field != "{ext}") {
    refuse("{} has an unknown field, {}; use {}", option, field,
           out ? "{dir}, {stem}, {ext}, {frame} or {out}" : "{dir}, {stem}, {ext} or {frame}");
  }
  if (input.empty())
    refuse("{} takes {} from the input file, and there is none; give a whole name", option, field);
  if (field == "{dir}") return input.has_parent_path() ? input.parent_path().string() : ".";
  if (field == "{stem}") return input.stem().string();
  return input.has_extension() ? input.extension().string().substr(1) : "";
}

}  // namespace

std::string expand(std::string_view option, std::string_view pattern, const Fields& fields) {
  const std::size_t open = pattern.find('{');
  const std::size_t close = pattern.find('}', open);
  if (close == std::string_view::npos) return std::string(pattern);
  const std::string value = value_of(option, pattern.substr(open, close + 1 - open), fields);
  return std::string(pattern.substr(0, open)) + value + expand(option, pattern.substr(close + 1), fields);
}

bool has_frame_field(std::string_view pattern) {
  return pattern.find("{frame}") != std::string_view::npos ||
         pattern.find("{frame:") != std::string_view::npos;
}

}  // namespace pf::cli
