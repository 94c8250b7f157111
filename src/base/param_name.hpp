// Tells a param from a plain argument.
#pragma once

#include <string>

#include "pixfuse/argument.hpp"

namespace pf {

class ArgumentAccess {
 public:
  static const std::string& param_name(const Argument& argument) { return argument.param_name_; }
  static const std::string& expression(const Argument& argument) { return argument.expression_; }
  static const std::vector<Argument>& params(const Argument& argument) { return argument.params_; }
};

/// The name under which a run can replace the value. Empty unless `param` made the argument.
inline const std::string& param_name(const Argument& argument) {
  return ArgumentAccess::param_name(argument);
}

}  // namespace pf
