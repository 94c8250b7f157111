// Decodes JPEGs on a GPU's cores. docs/architecture.md has the method.
#pragma once

#include <memory>
#include <span>

#include "cuda/driver/gpu.hpp"
#include "device/jpeg_batch.hpp"

namespace pf::cuda::jpeg {

/// See device::Device::start_decoding.
std::unique_ptr<device::JpegBatch> start_decoding(const Gpu& gpu, std::span<const JpegScan* const> scans,
                                                  Handle stream, int threads);

}  // namespace pf::cuda::jpeg
