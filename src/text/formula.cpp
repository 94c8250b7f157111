// Writes a formula as pixel code. Nothing recurses, since a C++ loop can make a formula of any depth.
#include "text/formula.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/characters.hpp"
#include "base/fail.hpp"

namespace pf::detail {
namespace {

/// Longer code gets a name and a line of its own, as does whatever is used twice.
constexpr std::size_t longest_operand = 60;

}  // namespace

Formula::~Formula() {
  while (!operands_.empty()) {
    const std::shared_ptr<const Formula> last = std::move(operands_.back());
    operands_.pop_back();
    if (last.use_count() == 1) std::ranges::copy(last->operands_, std::back_inserter(operands_));
  }
}

std::vector<const Formula*> Formula::in_order() const {
  std::vector<const Formula*> order;
  std::unordered_set<const Formula*> seen;
  std::vector<std::pair<const Formula*, std::size_t>> path{{this, 0}};
  while (!path.empty()) {
    auto& [formula, next] = path.back();
    if (next == formula->operands_.size()) {
      order.push_back(formula);
      path.pop_back();
    } else if (const Formula* operand = formula->operands_[next++].get(); seen.insert(operand).second) {
      path.emplace_back(operand, 0);
    }
  }
  return order;
}

std::string Formula::text(const Formula& own) const {
  const std::vector<const Formula*> order = in_order();
  std::unordered_map<const Formula*, int> uses;
  std::vector<std::string> declarations;
  for (const Formula* formula : order) {
    const Piece& piece = formula->piece_;
    if (piece.code == own.piece_.code && formula != &own) {
      fail(Error::Kind::pipeline,
           "the result of this map comes from the pixel of another map; join the two with | instead");
    }
    for (const auto& operand : formula->operands_) ++uses[operand.get()];
    if (std::ranges::count(declarations, piece.declaration) == 0) declarations.push_back(piece.declaration);
  }

  struct Written {
    std::string code;
    bool is_operator = false;
  };
  std::unordered_map<const Formula*, Written> written;
  std::string lines;
  for (int locals = 0; const Formula* formula : order) {
    const Piece& piece = formula->piece_;
    const bool swizzles = piece.code.starts_with("{}.");
    fmt::dynamic_format_arg_store<fmt::format_context> operands;
    for (const auto& operand : formula->operands_) {
      const auto& [code, is_operator] = written.at(operand.get());
      const bool is_number = is_digit(code.front());
      const bool encloses = swizzles ? is_operator || is_number : is_operator && piece.is_operator;
      operands.push_back(encloses ? "(" + code + ")" : code);
    }
    std::string code = fmt::vformat(piece.code, operands);
    const int used = uses[formula];
    if (formula->operands_.empty() || used == 0 || (used == 1 && code.size() <= longest_operand)) {
      written[formula] = {std::move(code), piece.is_operator};
    } else {
      written[formula] = {fmt::format("_{}", ++locals)};
      lines += fmt::format("  auto _{} = {};\n", locals, code);
    }
  }
  const std::string& value = written.at(order.back()).code;
  return fmt::format("{}{}", fmt::join(declarations, ""),
                     lines.empty() ? "map(" + value + ")" : "map {\n" + lines + "  return " + value + ";\n}");
}

}  // namespace pf::detail
