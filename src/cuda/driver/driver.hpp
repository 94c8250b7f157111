// The CUDA driver, opened on first need, and its errors.
#pragma once

#include <string_view>

#include "base/shared_library.hpp"
#include "cuda/driver/driver_api.hpp"

namespace pf::cuda {

struct Driver {
  SharedLibrary library;
  PIXFUSE_DRIVER_FUNCTIONS(PIXFUSE_IMPORT)
};

/// Initialised. Throws, with the reason, if there is no driver or this process may not use it.
const Driver& driver();

/// The driver if this process has loaded it, by any route; else null. It initialises nothing.
const Driver* driver_if_loaded();

/// 13000 for CUDA 13.0.
int driver_version();

/// Throws unless `result` is success. `doing` completes "CUDA failed while ...".
void check(Result result, std::string_view doing);

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace pf::cuda
