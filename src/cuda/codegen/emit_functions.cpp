// Each source gets a namespace, so that its names meet neither ours nor those of another.
#include "cuda/codegen/emit_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "base/arithmetic.hpp"
#include "cuda/codegen/usual_names.hpp"

namespace pf::cuda {
namespace {

using Type = ir::DeviceFunction::Type;

/// As a directive can hold it.
std::string plain_name(std::string file) {
  std::ranges::replace_if(file, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '_');
  return file;
}

std::string caller_of(const ir::DeviceFunction& function, int number) {
  std::vector<std::string> values, names, results;
  std::string locals;
  for (const Type& type : function.parameters) {
    std::vector<std::string> items;
    for (int i = 0; i < type.values; ++i) {
      items.push_back(fmt::format("{}(a{})", type.scalar, values.size()));
      values.push_back(fmt::format("{} a{}", type.kind() == ir::Kind::f32 ? "float" : "u32", values.size()));
    }
    names.push_back(fmt::format("p{}", names.size()));
    locals += fmt::format("  {} {}{}{{{}}};\n", type.name, names.back(),
                          type.form == Type::Form::array ? "[]" : "", fmt::join(items, ", "));
  }
  for (int i = 0; i < function.result.values; ++i) {
    const std::string value =
        fmt::format("{}{}", function.works_in_place ? "p0" : "result",
                    function.result.form == Type::Form::vector ? fmt::format(".{}", "xyzw"[i]) : "");
    results.push_back(function.result.kind() == ir::Kind::f32 ? fmt::format("as_int(float({}))", value)
                                                              : value);
  }
  return fmt::format(
      "INLINE Bits call_{0}({1}) {{\n{2}  {3}function_{0}::{4}({5});\n  return {{{{{6}}}}};\n}}\n", number,
      fmt::join(values, ", "), locals, function.works_in_place ? "" : "const auto result = ", function.name,
      fmt::join(names, ", "), fmt::join(results, ", "));
}

std::string emit_function(const ir::DeviceFunction& function, int number) {
  std::string before = usual_names_for(function), after;
  for (const std::string& macro : function.macros) {
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  }
  return fmt::format("\nnamespace function_{} {{\n{}#line 1 \"{}\"\n{}\n\n#line 1 \"pixfuse.cu\"\n{}}}\n\n{}",
                     number, before, plain_name(function.file), function.source, after,
                     caller_of(function, number));
}

/// The files and the lines of the instructions on f64.
std::set<std::pair<std::string, int>> doubles_in(const std::string& ptx) {
  std::map<int, std::string> files;
  std::set<std::pair<int, int>> places;
  std::pair<int, int> place;
  std::istringstream lines(ptx);
  for (std::string line, first; std::getline(lines, line);) {
    std::istringstream words(line);
    if (!(words >> first)) continue;
    if (first == ".loc") words >> place.first >> place.second;
    if (int number = 0; first == ".file" && words >> number) files[number] = line.substr(0, line.rfind('"'));
    if (first[0] != '.' && first.find(".f64") != std::string::npos) places.insert(place);
  }
  std::set<std::pair<std::string, int>> named;
  for (const auto& [file, line] : places) named.emplace(files[file], line);
  return named;
}

std::string line_of(const std::string& source, int number) {
  std::istringstream lines(source);
  std::string line;
  while (number-- > 0) std::getline(lines, line);
  line.erase(line.find_last_not_of(" \r") + 1);
  return line.erase(0, line.find_first_not_of(" \t"));
}

}  // namespace

std::string emit_functions(const plan::Kernel& kernel) {
  if (kernel.functions.empty()) return "";
  std::string text = fmt::format("\nstruct Bits {{ u32 of[4]; }};{}", usual_types());
  for (const auto& [number, function] : kernel.functions) text += emit_function(*function, number);
  return text;
}

std::vector<std::string> double_warnings(const plan::Kernel& kernel, const std::string& ptx) {
  std::set<std::string> seen;
  std::vector<std::string> warnings;
  const auto compiled = doubles_in(ptx);
  for (const auto& [number, function] : kernel.functions) {
    std::set lines(function->double_lines.begin(), function->double_lines.end());
    const std::string name = plain_name(function->file);
    for (const auto& [file, line] : compiled) {
      if (file.ends_with(name.substr(name.rfind('/') + 1))) lines.insert(line);
    }
    for (const int line : lines) {
      std::string warning = fmt::format(
          "warning: {}:{}: double precision, which is slow; write 0.5f for 0.5, and powf for pow: {}", name,
          line, line_of(function->source, line));
      if (seen.insert(warning).second) warnings.push_back(std::move(warning));
    }
  }
  return warnings;
}

}  // namespace pf::cuda
