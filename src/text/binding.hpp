// Matches the arguments of a call to the parameters of its op.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/evaluate.hpp"
#include "text/script.hpp"

namespace pf::text {

struct GivenArgument {
  std::string name;  ///< Empty if it goes by position.
  Location where;
  Expression value;
};

/// An expression, or none, for each of the op's parameters.
std::vector<std::optional<Expression>> match_arguments(const ops::Op& op, std::vector<GivenArgument> given,
                                                       const Scope& scope);

}  // namespace pf::text
