// What a pf::Pixel records: a graph of pieces of pixel code.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pixfuse/map.hpp"

namespace pf::detail {

/// Immutable, so threads and pipelines may share one.
class Formula {
 public:
  struct Piece {
    std::string code;           ///< With `{}` for each operand.
    std::string declaration{};  ///< Of the param or input that it names, as pipeline text.
    bool is_image = false;
    bool is_operator = false;  ///< Then it needs brackets as the operand of another, or of a swizzle.
  };

  Formula(Piece piece, std::vector<Pixel> operands);
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;
  ~Formula();

  static Pixel make(Piece piece, std::vector<Pixel> operands = {});
  /// Of any built-in function.
  static Pixel call(std::string_view function, std::vector<Pixel> arguments);
  static Condition condition(const Pixel& truths) { return Condition(truths); }
  static const Pixel& truths(const Condition& condition) { return condition.truths_; }
  static const Piece& piece_of(const Pixel& pixel) { return pixel.formula_->piece_; }

  /// The pipeline text of a `map` that makes `result` of `own`.
  static std::string text(const Pixel& own, const Pixel& result);

 private:
  /// Each once, after its operands.
  [[nodiscard]] std::vector<const Formula*> in_order() const;

  Piece piece_;
  std::vector<std::shared_ptr<const Formula>> operands_;
};

}  // namespace pf::detail
