// What the parts of the fake driver share.
#pragma once

#include <functional>
#include <type_traits>

#include "cuda/driver/driver_api.hpp"

namespace pf::shim {

inline constexpr cuda::Result invalid_value = 1;
inline constexpr cuda::Result invalid_context = 201;

template <class T>
cuda::Result answer(T* to, std::type_identity_t<T> value) {
  *to = value;
  return 0;
}

/// Work on a default stream is done at once. On any other it waits until someone waits for it, so that a
/// missing wait shows as a wrong result.
void enqueue(cuda::Handle stream, std::function<void()> work);

bool is_capturing();

}  // namespace pf::shim

namespace pf::cuda {
extern "C" {
#define DECLARE(name, theirs, ...) Result theirs(__VA_ARGS__);
PIXFUSE_DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
}
}  // namespace pf::cuda
