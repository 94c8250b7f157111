// The meaning of each instruction, to the bit. Back ends must give the same, NaN payloads apart.
#pragma once

#include <array>
#include <cstdint>

#include "ir/program.hpp"

namespace pf::ir {

/// The bits that a lowered instruction other than a leaf makes of its operands' bits.
/// `operand_kind` is the kind of the first operand.
std::uint32_t evaluate(Op op, Kind operand_kind, std::array<std::uint32_t, 3> operands, std::uint32_t imm);

}  // namespace pf::ir
