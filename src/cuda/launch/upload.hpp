// Sends numbers to a GPU in stream order, with no buffer of the caller's outliving the call.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cuda/driver/gpu.hpp"

namespace pf::cuda {

/// A temporary that holds the bytes, which are whole words, for the launches that follow on `stream`.
std::shared_ptr<void> upload(const Gpu& gpu, std::span<const std::byte> bytes, Handle stream);

/// Compiles what `upload` needs.
void prepare_upload(const Gpu& gpu);

/// The source of the kernel `upload`, for arguments of that many bytes.
std::string upload_source(std::size_t argument_bytes);

/// Those of which `upload` needs one, as the driver allows.
std::vector<std::string> upload_sources();

}  // namespace pf::cuda
