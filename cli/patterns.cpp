// Fills in {dir}, {stem}, {ext} and {out}.
#include "patterns.hpp"

#include "report.hpp"

namespace pf::cli {
namespace {

std::string value_of(std::string_view option, std::string_view field, const Fields& fields) {
  const auto& [input, out] = fields;
  if (field == "{out}" && out) return std::string(*out);
  if (field != "{dir}" && field != "{stem}" && field != "{ext}") {
    refuse("{} has an unknown field, {}; use {}", option, field,
           out ? "{dir}, {stem}, {ext} or {out}" : "{dir}, {stem} or {ext}");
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

}  // namespace pf::cli
