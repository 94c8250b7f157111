// The instruction sets that the loops are compiled for. Include it before any header of Highway's.
#pragma once

// The loops keep vectors in arrays, which needs a width that is known when compiling.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// Every aarch64 has NEON. The second macro turns off Highway's detection, and with it the target attributes
// under which GCC cannot construct an array of vectors.
#ifdef __aarch64__
#define HWY_COMPILE_ONLY_STATIC
#define TOOLCHAIN_MISS_SYS_AUXV_H
#endif

#include <hwy/detect_targets.h>
