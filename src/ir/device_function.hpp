// A function in the user's own CUDA source, which a program calls without knowing what it does.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/program.hpp"

namespace pf::ir {

struct DeviceFunction {
  /// Of a parameter or of the result. To a program, it is so many values of one kind.
  struct Type {
    enum class Form : std::uint8_t { scalar, vector, array };

    std::string name;    ///< Such as "uchar4". Of an array, that of its elements.
    std::string scalar;  ///< Such as "uchar".
    Form form = Form::scalar;
    int values = 1;

    [[nodiscard]] Kind kind() const {
      return scalar == "float" || scalar == "double" ? Kind::f32 : Kind::i32;
    }
  };

  std::string file;    ///< As the pipeline names it.
  std::string source;  ///< Without the #includes that NVRTC has no need of.
  std::string name;
  std::vector<Type> parameters{};
  Type result{};
  bool works_in_place = false;  ///< Whether its result is what it leaves in its first parameter.
  std::vector<std::string> macros{},
      identifiers{};                ///< Those that the source defines, and those that it has.
  std::vector<int> double_lines{};  ///< Where a literal such as 0.5 meets other numbers.
};

/// The `imm` of a call.
struct Call {
  std::uint16_t function;  ///< An index of HostProgram::functions.
  std::uint8_t result;     ///< Which of its values this is.
  std::uint8_t cost;       ///< This one's share of its instructions.
};

}  // namespace pf::ir
