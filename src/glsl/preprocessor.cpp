// Runs directives and expands macros, by the rules of C.
#include "glsl/preprocessor.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/budget.hpp"
#include "base/strings.hpp"

namespace pf::glsl {
namespace {

using Line = std::span<const Token>;

/// Tokens that expansion may handle, those that it drops again included.
constexpr std::size_t max_work = 8 * max_tokens;

struct Macro {
  bool takes_arguments = false;
  std::unordered_map<std::string_view, std::size_t> parameters{};
  Tokens body{};
  bool is_expanding = false;
};

/// A token that waits to be scanned, or the place where a macro's text ends.
struct Item {
  Token token{};
  Macro* ends = nullptr;
  bool is_final = false;  ///< It named a macro inside that macro's own text, so it never expands.
};
using Items = std::vector<Item>;

struct Conditional {
  Token opening;
  bool is_active = false;
  bool is_settled = false;  ///< No later part can be active.
  bool has_else = false;
};

class Preprocessor {
 public:
  Preprocessor(const Location& start, std::deque<std::string>& pasted) : start_(start), pasted_(pasted) {
    using Definition = std::pair<std::string_view, std::string_view>;
    for (const auto& [name, value] : {Definition{"GL_ES", "1"},
                                      {"__VERSION__", "300"},
                                      {"HW_PERFORMANCE", "1"},
                                      {"__FILE__", "0"},
                                      {"__LINE__", "1"}})
      macros_[name].body = {{Token::Kind::number, value, start.offset}};
  }

  Tokens run(const Tokens& tokens) {
    const auto is_directive = [](const Token& token) { return token.starts_line && token.text == "#"; };
    Tokens result;
    for (auto next = tokens.begin(); next != tokens.end();) {
      const bool directs = is_directive(*next);
      const auto end = directs ? std::ranges::find_if(next + 1, tokens.end(), &Token::starts_line)
                               : std::find_if(next, tokens.end(), is_directive);
      if (directs) {
        if (next + 1 != end) directive(next[1], {next + 2, end});
      } else if (is_active()) {
        append_expansion({next, end}, result);
      }
      next = end;
    }
    if (!open_.empty()) at(open_.back().opening).fail("this #{} has no #endif", open_.back().opening.text);
    Budget::spend(Resource::code_tokens, result.size());
    Budget::spend(Resource::code_steps, tokens.size() + work_);
    return result;
  }

 private:
  [[nodiscard]] bool is_active() const { return open_.empty() || open_.back().is_active; }
  [[nodiscard]] Location at(const Token& token) const { return {start_.source, token.offset}; }

  void directive(const Token& keyword, Line rest) {
    const std::string_view word = keyword.text;
    if (word == "if" || word == "ifdef" || word == "ifndef") {
      const bool active = is_active() && holds(keyword, rest);
      open_.push_back({keyword, active, active || !is_active()});
    } else if (word == "elif" || word == "else" || word == "endif") {
      next_part(keyword, rest);
    } else if (!is_active()) {
      return;
    } else if (word == "define") {
      define(macro_name(keyword, rest), rest.subspan(1));
    } else if (word == "undef") {
      macros_.erase(macro_name(keyword, rest).text);
    } else if (word == "error") {
      at(keyword).fail("the code reaches an #error");
    } else if (word == "include") {
      at(keyword).fail("#include is not supported; paste the code in");
    } else if (word == "line") {
      renumber(keyword, rest);
    } else if (word != "version" && word != "extension" && word != "pragma") {
      at(keyword).fail("unknown directive '#{}'; in pixel code, // starts a comment", word.substr(0, 40));
    }
  }

  /// From 1 at the start of the code, or as the last #line says. Tokens are asked about in their order.
  std::int64_t line_of(const Token& token) {
    const std::string_view text = start_.source->text;
    for (; counted_ < token.offset; ++counted_) {
      if (text[counted_] == '\n' || (text[counted_] == '\r' && text[counted_ + 1] != '\n')) ++line_;
    }
    return line_;
  }

  void renumber(const Token& keyword, Line rest) {
    Tokens numbers;
    append_expansion(rest, numbers);
    if (numbers.empty() || numbers[0].kind != Token::Kind::number) return;
    line_of(keyword);
    line_ = std::int64_t{integer_value(numbers[0].text, at(keyword))} - 1;
  }

  void next_part(const Token& keyword, Line rest) {
    if (open_.empty()) at(keyword).fail("this #{} has no #if", keyword.text);
    if (keyword.text == "endif") return open_.pop_back();
    Conditional& conditional = open_.back();
    if (conditional.has_else) at(keyword).fail("#{} cannot follow #else", keyword.text);
    conditional.has_else = keyword.text == "else";
    conditional.is_active = !conditional.is_settled && (conditional.has_else || holds(keyword, rest));
    conditional.is_settled |= conditional.is_active;
  }

  [[nodiscard]] const Token& macro_name(const Token& before, Line rest) const {
    if (rest.empty() || rest[0].kind != Token::Kind::name)
      at(before).fail("expected a macro's name after '{}'", before.text);
    return rest[0];
  }

  bool holds(const Token& keyword, Line rest) {
    if (keyword.text.ends_with("def"))
      return macros_.contains(macro_name(keyword, rest).text) == (keyword.text == "ifdef");
    Tokens plain;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      Token& token = plain.emplace_back(rest[i]);
      if (token.text != "defined") continue;
      const bool bracketed = i + 1 < rest.size() && rest[i + 1].text == "(";
      i += bracketed ? 2 : 1;
      token = {Token::Kind::number, macros_.contains(macro_name(token, rest.subspan(i)).text) ? "1" : "0",
               token.offset};
      if (bracketed && (++i == rest.size() || rest[i].text != ")")) at(token).fail("defined( has no ')'");
    }
    Tokens expanded;
    append_expansion(plain, expanded);
    return condition_value(expanded, at(keyword)) != 0;
  }

  void define(const Token& name, Line rest) {
    Macro macro;
    macro.takes_arguments =
        !rest.empty() && rest[0].text == "(" && rest[0].offset == name.offset + name.text.size();
    if (macro.takes_arguments) {
      const auto close = std::ranges::find(rest, ")", &Token::text);
      if (close == rest.end()) at(rest[0]).fail("this macro's parameters have no ')'");
      for (auto next = rest.begin() + 1; next < close; next += 2) {
        const bool is_new = macro.parameters.emplace(next->text, macro.parameters.size()).second;
        if (!is_new || next->kind != Token::Kind::name || (next + 1 != close && next[1].text != ","))
          at(*next).fail("a macro's parameters are different names with commas between them");
      }
      rest = {close + 1, rest.end()};
    }
    if (!rest.empty() && (rest.front().text == "##" || rest.back().text == "##"))
      at(name).fail("## needs a token on each side");
    macro.body.assign(rest.begin(), rest.end());
    macros_[name.text] = std::move(macro);
  }

  void append_expansion(Line tokens, Tokens& result) {
    Items items;
    for (const Token& token : tokens) items.push_back({token});
    for (const Item& item : expand(std::move(items), 0)) result.push_back(item.token);
    if (result.size() > max_tokens) refuse_growth(outermost_);
  }

  Items expand(Items pending, int depth) {
    std::ranges::reverse(pending);
    Items done;
    while (has_more(pending)) {
      Item item = pending.back();
      pending.pop_back();
      const auto found = item.token.kind == Token::Kind::name ? macros_.find(item.token.text) : macros_.end();
      Macro* const macro = found == macros_.end() ? nullptr : &found->second;
      item.is_final |= macro != nullptr && macro->is_expanding;
      if (macro == nullptr || item.is_final ||
          (macro->takes_arguments && (!has_more(pending) || pending.back().token.text != "("))) {
        done.push_back(item);
        continue;
      }
      if (depth == 0 && expanding_ == 0) outermost_ = item.token;
      if (item.token.text == "__LINE__") {
        done.push_back({{Token::Kind::number, pasted_.emplace_back(std::to_string(line_of(outermost_))),
                         item.token.offset}});
        continue;
      }
      check_nesting(depth, at(item.token));
      const Items text = substitute(*macro, arguments(item.token, *macro, pending), depth);
      macro->is_expanding = true;
      ++expanding_;
      pending.push_back({.ends = macro});
      pending.insert(pending.end(), text.rbegin(), text.rend());
    }
    return done;
  }

  /// Steps past the ends of macros.
  bool has_more(Items& pending) {
    for (; !pending.empty() && pending.back().ends != nullptr; pending.pop_back()) {
      pending.back().ends->is_expanding = false;
      --expanding_;
    }
    return !pending.empty();
  }

  std::vector<Items> arguments(const Token& name, const Macro& macro, Items& pending) {
    if (!macro.takes_arguments) return {};
    pending.pop_back();
    std::vector<Items> given(1);
    for (int depth = 0;; pending.pop_back()) {
      if (!has_more(pending)) at(name).fail("this call of {} has no ')'", name.text);
      const std::string_view text = pending.back().token.text;
      depth += text == "(" ? 1 : text == ")" ? -1 : 0;
      if (depth < 0) break;
      depth == 0 && text == "," ? void(given.emplace_back()) : given.back().push_back(pending.back());
      work(1);
    }
    pending.pop_back();
    if (macro.parameters.empty() && given.size() == 1 && given[0].empty()) given.clear();
    if (given.size() != macro.parameters.size())
      at(name).fail("the macro {} takes {} arguments, not {}", name.text, macro.parameters.size(),
                    given.size());
    return given;
  }

  Items substitute(const Macro& macro, const std::vector<Items>& given, int depth) {
    const Tokens& body = macro.body;
    Items text;
    bool has_left = false;  // Of a ##, whose side may be an empty argument.
    for (std::size_t i = 0; i < body.size(); ++i) {
      if (body[i].text == "##") continue;
      const bool joins_last = i > 0 && body[i - 1].text == "##";
      const bool joins_next = i + 1 < body.size() && body[i + 1].text == "##";
      Items piece{{body[i]}};
      if (const auto parameter = macro.parameters.find(body[i].text); parameter != macro.parameters.end()) {
        work(given[parameter->second].size());
        piece =
            joins_last || joins_next ? given[parameter->second] : expand(given[parameter->second], depth + 1);
      }
      work(piece.size() + 1);
      const bool pastes = joins_last && has_left && !piece.empty();
      if (pastes) text.back() = {paste(text.back().token, piece.front().token)};
      text.insert(text.end(), piece.begin() + (pastes ? 1 : 0), piece.end());
      has_left = !piece.empty() || (joins_last && has_left);
    }
    return text;
  }

  Token paste(const Token& left, const Token& right) {
    work(left.text.size() + right.text.size());
    const std::string& text = pasted_.emplace_back(std::string(left.text).append(right.text));
    const Tokens tokens = text.starts_with("/*") ? Tokens{} : tokenize(text, at(left));
    if (tokens.size() != 1) at(left).fail("## makes '{}', which is not one token", text.substr(0, 40));
    return tokens[0];
  }

  void work(std::size_t tokens) {
    work_ += tokens;
    if (work_ > max_work) refuse_growth(outermost_);
  }

  [[noreturn]] void refuse_growth(const Token& token) const {
    at(token).fail("macros make this code too long: the limit is {} tokens", with_commas(max_tokens));
  }

  const Location& start_;
  std::deque<std::string>& pasted_;
  std::unordered_map<std::string_view, Macro> macros_;
  std::vector<Conditional> open_;
  Token outermost_;                      // The last call of a macro from the code itself.
  std::size_t counted_ = start_.offset;  // Where in the source `line_` holds.
  std::int64_t line_ = 1;
  int expanding_ = 0;
  std::size_t work_ = 0;
};

}  // namespace

Tokens preprocess(const Tokens& tokens, const Location& start, std::deque<std::string>& pasted) {
  return Preprocessor(start, pasted).run(tokens);
}

}  // namespace pf::glsl
