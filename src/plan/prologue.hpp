// Takes a kernel's device numbers out of the host program.
#pragma once

#include <functional>

#include "plan/kernel.hpp"

namespace pf::plan {

/// The uniform for the scalar in that slot.
Uniform uniform_at(const ir::HostProgram& host, int slot, ir::Kind kind);

/// Says where a sample lies among the kernel's sources.
using SampleFinder = std::function<Prologue::Read(const ir::SampleRead&)>;

/// Nothing if the host has all the uniforms.
std::optional<Prologue> prologue_for(ir::HostProgram& host, std::span<const Uniform> uniforms,
                                     const SampleFinder& find);

}  // namespace pf::plan
