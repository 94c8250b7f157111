// What a pf::Pixel records: a graph of pieces of pixel code.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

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

  Formula(Piece piece, std::vector<std::shared_ptr<const Formula>> operands)
      : piece_(std::move(piece)), operands_(std::move(operands)) {}
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;
  ~Formula();

  [[nodiscard]] const Piece& piece() const { return piece_; }

  /// The pipeline text of a `map` that makes this of the pixel `own`.
  [[nodiscard]] std::string text(const Formula& own) const;

 private:
  /// Each once, after its operands.
  [[nodiscard]] std::vector<const Formula*> in_order() const;

  Piece piece_;
  std::vector<std::shared_ptr<const Formula>> operands_;
};

}  // namespace pf::detail
