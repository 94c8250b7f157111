#include "support/dice.hpp"

namespace pf::test {

std::string random_stencil(Dice& /*dice*/, const Shape& /*shape*/) { return "invert"; }

}  // namespace pf::test
