// Steps through the tokens of pipeline text, and reads its arithmetic:
//
//   sum        = product { ( "+" | "-" ) product }
//   product    = factor { ( "*" | "/" ) factor }
//   factor     = ( "-" | "+" ) factor | NUMBER | STRING | NAME [ "(" sums ")" ] | "[" sums "]" | "(" sum ")"
#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "text/lexer.hpp"
#include "text/script.hpp"

namespace pf::text {

class Reader {
 public:
  Reader(std::string_view text, std::string_view origin);

  /// All of the text.
  Expression lone_expression();

 protected:
  Expression expression(int depth = 0);

  /// Items with commas between them, and perhaps after the last, up to `closer`.
  void separated(std::string_view closer, const auto& item) {
    while (!accept(closer)) {
      item();
      if (!accept(",") && peek().text != closer) unexpected(fmt::format("',' or '{}'", closer));
    }
  }

  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  [[nodiscard]] Location here() const;
  /// From that token to the last one taken.
  [[nodiscard]] std::string_view text_since(const Token& first) const;

  bool accept(std::string_view symbol) { return advance_if(peek().text == symbol); }
  bool accept(Token::Kind kind) { return advance_if(peek().kind == kind); }
  bool accept_keyword(std::string_view keyword);
  void expect(std::string_view symbol, std::string_view what);
  std::string_view expect_name(std::string_view what);
  [[noreturn]] void unexpected(std::string_view wanted) const;

  /// Names keep their case, but for `in`.
  static std::string image_name(std::string_view written);

  std::shared_ptr<const Source> source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;

 private:
  Expression sum(int depth);
  Expression product(int depth);
  Expression factor(int depth);
  Expression operations(int depth, std::initializer_list<std::string_view> operators,
                        Expression (Reader::*operand)(int));
  bool advance_if(bool matches);
};

}  // namespace pf::text
