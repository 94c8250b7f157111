// Elementary functions of doubles, written as arithmetic on Scalars, so that every device gives the same
// bits.
#pragma once

#include "ir/scalar.hpp"

namespace pf::ir {

/// For pow, exp, sin and cos. With arguments of a usual size, the error is about 1e-15.
Scalar by_polynomial(HostOp op, const Scalar& a, const Scalar& b);

/// The natural logarithm, of a number from 2^-1000 to 2^1000.
Scalar logarithm(const Scalar& a);

}  // namespace pf::ir
