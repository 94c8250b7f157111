// The instruction sets that the loops are compiled for. Include it before any header of Highway's.
#pragma once

// The loops keep vectors in arrays, which needs a width that is known when compiling.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// Every aarch64 has NEON. With target attributes, GCC could not construct an array of its vectors.
#ifdef __aarch64__
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLE_ATTR
#endif

#include <hwy/detect_targets.h>
