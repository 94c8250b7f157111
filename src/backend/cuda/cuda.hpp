// The CUDA back end, and device memory. Nothing here touches the driver until it has to.
#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "pixfuse/device.hpp"
#include "pixfuse/view.hpp"

namespace pf::cuda {

/// Throws, with the reason, if that GPU is not usable.
const backend::Backend& backend(int index);

/// That GPU's back end or, if it is not usable, one that can describe kernels for an H100.
const backend::Backend& backend_or_model(int index);

std::vector<DeviceInfo> devices();

std::shared_ptr<void> allocate(int index, std::size_t bytes);

/// Between resolved views of one shape, at least one on a GPU: after `stream`, and complete on return.
void copy(const ConstView& from, const View& to, void* stream);

/// Returns when all that is on `stream` is complete.
void wait(int index, void* stream);

/// A word of host memory, set to 0, which kernels on any GPU can write to.
std::shared_ptr<std::uint32_t> mapped_word(int index);

/// Holds the memory until `stream` has passed this point or, if it is being captured, for good.
void keep_until_done(int index, const std::shared_ptr<void>& memory, void* stream) noexcept;

/// Throws if a resolved view's memory is plainly not where the view says. For a host view, this asks
/// the driver only if the process has loaded it.
void check_residence(const ConstView& view);

}  // namespace pf::cuda
