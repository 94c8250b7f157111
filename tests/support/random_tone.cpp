#include "support/dice.hpp"

namespace pf::test {

std::string random_tone(Dice& /*dice*/, const Shape& /*shape*/) { return "invert"; }

}  // namespace pf::test
