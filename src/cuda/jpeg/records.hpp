// The host's copy of what it shares with the kernels of the JPEG decoder.
#pragma once

#include <cstdint>

namespace pf::cuda::jpeg {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

#include "cuda/jpeg/kernels/records.cuh"

}  // namespace pf::cuda::jpeg
