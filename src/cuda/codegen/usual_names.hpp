// What nvcc's headers would give a user's function, and NVRTC does not.
#pragma once

#include <string>
#include <string_view>

#include "ir/device_function.hpp"

namespace pf::cuda {

/// For the global namespace.
std::string_view usual_types();

/// The functions and the constants that it mentions, for the namespace of its source.
std::string usual_names_for(const ir::DeviceFunction& function);

}  // namespace pf::cuda
