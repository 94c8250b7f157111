// The reference back end: one sample at a time, as the oracle of the others.
#pragma once

#include "backend/backend.hpp"

namespace pf::reference {

const backend::Backend& backend();

}  // namespace pf::reference
