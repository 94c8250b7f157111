// Memory that a GPU can reach: allocating it, copying to and from it, and telling its kinds apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/slabs.hpp"
#include "base/views.hpp"

namespace pf::cuda {

std::shared_ptr<void> allocate(int index, std::size_t bytes);
std::size_t free_bytes(int index);

/// Host memory that any GPU can copy by itself.
std::shared_ptr<void> allocate_pinned(int index, std::size_t bytes);
/// Makes the caller's memory so, for as long as the result lives.
std::shared_ptr<void> pin(int index, void* data, std::size_t bytes);
/// Whether each plane of a resolved host view lies in one piece of such memory.
bool is_pinned(int index, const ConstView& view);

/// Puts the copy on `stream`. The GPU's context must be current.
void start_copy(const Slab& rows, void* stream);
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
