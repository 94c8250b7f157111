// Lays the registry out as a list, as one op's entry and as the reference page.
#include "text/manual.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "ops/op.hpp"

namespace pf::text {
namespace {

using ops::Op;
using ops::Parameter;

constexpr std::size_t line_width = 100;

constexpr std::string_view page_head = R"(# Ops

<!-- Written by `pixfuse ops --markdown > docs/ops.md`. Edit the op's entry in src/ops instead. -->

Arguments go by position or by name, and one in [brackets] may be left out. Names and words ignore
letter case. On 8- and 16-bit data, a sample value is a fraction of full scale: write `114/255`, not
`114`. An op that keeps the size also takes [`when`](statistics.md#conditions). `pixfuse ops NAME` prints one entry.

)";

/// Lines of at most `line_width`: the first starts with `lead`, and the rest with as many spaces.
std::string wrap(std::string_view text, const std::string& lead = "") {
  std::string lines;
  std::string line = lead;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && line.size() + 1 + word.size() > line_width) {
      lines += std::exchange(line, std::string(lead.size(), ' ')) + "\n";
    }
    line += (line.size() > lead.size() ? " " : "") + word;
  }
  return lines + line + "\n";
}

std::string signature(const Op& op) {
  std::vector<std::string> args;
  for (const Parameter& arg : op.own_args()) {
    args.push_back(!arg.fallback.empty() ? fmt::format("{}={}", arg.name, arg.fallback)
                   : arg.optional        ? fmt::format("[{}]", arg.name)
                                         : std::string(arg.name));
  }
  return args.empty() ? std::string(op.name) : fmt::format("{}({})", op.name, fmt::join(args, ", "));
}

std::string_view summary(const Op& op) {
  const std::size_t stop = op.doc.find(". ");
  return stop == std::string_view::npos ? op.doc : op.doc.substr(0, stop + 1);
}

std::string description(const Op& op) {
  std::string text(op.doc);
  if (op.takes == ops::Takes::nothing) text += " It takes no input, so it comes first.";
  if (op.takes == ops::Takes::floats) text += " On i32 and u32, put to(f32) before it.";
  if (!op.alias.empty()) text += fmt::format(" It is also spelled {}.", op.alias);
  return text;
}

std::string_view noun(Parameter::Type type) {
  switch (type) {
    case Parameter::Type::number: return "a number";
    case Parameter::Type::numbers: return "a number or a list";
    case Parameter::Type::gathered: return "a list, with or without brackets";
    case Parameter::Type::flag: return "true or false";
    case Parameter::Type::word: return "a word";
    case Parameter::Type::text: return "a string in quotes";
    case Parameter::Type::image: return "the name of an image";
    case Parameter::Type::code: return "pixel code";
  }
  internal_error("an argument has no type");
}

/// Such as "a number or a list, above 0".
std::string accepted(const Parameter& arg) {
  if (arg.type == Parameter::Type::word && !arg.words.empty()) return one_of(arg.words);
  if (arg.domain == ops::Domain::counting && arg.type == Parameter::Type::number)
    return "a whole number from 1";
  std::string text(noun(arg.type));
  if (arg.domain == ops::Domain::nonzero) text += ", not 0";
  if (arg.domain == ops::Domain::positive) text += ", above 0";
  if (arg.domain == ops::Domain::counting) text += ", whole and from 1";
  if (arg.domain == ops::Domain::finite_or_nan) text += ", perhaps nan";
  if (arg.or_word == Parameter::OrWord::color) text += R"(, or a colour such as red or "#ff8000")";
  if (arg.or_word == Parameter::OrWord::letters) text += ", or a word";
  if (arg.or_word == Parameter::OrWord::listed) text += ", or " + one_of(arg.words);
  return text;
}

std::string list() {
  std::string text;
  for (const Op& op : ops::registry()) text += signature(op) + "\n" + wrap(summary(op), "    ");
  return text + "\n'pixfuse ops NAME' describes an op and its arguments.\n";
}

std::string entry(const Op& op) {
  std::string text =
      fmt::format("{}\n\n{}{}", signature(op), wrap(description(op)), op.own_args().empty() ? "" : "\n");
  std::size_t column = 0;
  for (const Parameter& arg : op.own_args()) column = std::max(column, arg.name.size());
  for (const Parameter& arg : op.own_args()) {
    text += wrap(fmt::format("{} ({})", arg.doc, accepted(arg)), fmt::format("  {:<{}}  ", arg.name, column));
  }
  return text;
}

/// Text as it can stand in a Markdown table.
std::string cell(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '|' ? std::string("\\|") : std::string(1, c);
  return escaped;
}

std::string page() {
  std::string text = std::string(page_head) + "| Op | What it does |\n|---|---|\n";
  for (const Op& op : ops::registry())
    text += fmt::format("| [{0}](#{0}) | {1} |\n", op.name, cell(summary(op)));
  for (const Op& op : ops::registry()) {
    text += fmt::format("\n## {}\n\n`{}`\n\n{}", op.name, signature(op), wrap(description(op)));
    if (!op.own_args().empty()) text += "\n| Argument | Takes | Meaning |\n|---|---|---|\n";
    for (const Parameter& arg : op.own_args()) {
      text += fmt::format("| `{}` | {} | {} |\n", arg.name, accepted(arg), cell(arg.doc));
    }
  }
  return text;
}

}  // namespace

std::string describe_ops(std::string_view name, bool as_markdown) {
  if (as_markdown) return page();
  if (name.empty()) return list();
  const Op* op = ops::find_op(name);
  if (op == nullptr) fail(Error::Kind::pipeline, "{}", ops::unknown_op(name));
  return entry(*op);
}

}  // namespace pf::text
