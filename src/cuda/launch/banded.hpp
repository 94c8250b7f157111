// The blocks of a filter in fixed point, whose shared memory depends on how far its taps reach.
#pragma once

#include "cuda/launch/launch.hpp"

namespace pf::cuda {

/// What a block may have, beside a list's arguments.
int banded_shared_bytes(const Specs& gpu);

/// Whether the GPU has the shared memory for the filter and, for fixed taps, which have another loop, tensor
/// cores.
bool suits_banded(const plan::Filter& filter, const Specs& gpu);

/// It takes `rows` if that is at least a tile, and fits.
void shape_banded(Launch& launch, const plan::Filter& filter, const KernelConfig& config, int rows,
                  const Resources& resources, const Work& work, const Specs& gpu);

}  // namespace pf::cuda
