#include "support/dice.hpp"

namespace pf::test {

std::string random_resize(Dice& /*dice*/, const Shape& /*shape*/) { return "invert"; }

}  // namespace pf::test
