// The params that the keyboard changes, one number at a time.
#pragma once

#include <string>
#include <vector>

#include "pixfuse/argument.hpp"

namespace pf::cli {

class Knobs {
 public:
  struct Param {
    NamedArgument start;
    bool is_whole = false;  ///< Whether it moves by ones.
  };

  /// A param that starts as it did keeps what the keys made of it.
  void replace(const std::vector<Param>& params);

  /// Moves by so many numbers, and wraps around.
  void select(int offset);
  /// A bool becomes true going up, and false going down.
  void turn(double steps);
  void reset_selected();
  void reset_all();

  void set(std::vector<NamedArgument>& params) const;

  /// A line for each param near the selected one, whose number is in <brackets>.
  [[nodiscard]] std::vector<std::string> lines() const;
  /// The options that would set what has changed, as a shell takes them.
  [[nodiscard]] std::string options() const;

 private:
  struct Knob : Param {
    std::vector<double> numbers;

    [[nodiscard]] std::string text(int first, int last, int marked, int digits) const;
  };

  std::vector<Knob> knobs_;
  int knob_ = 0, number_ = 0;  ///< The selection.
};

}  // namespace pf::cli
