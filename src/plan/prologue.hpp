// Takes a kernel's device numbers out of the host program.
#pragma once

#include <functional>

#include "plan/kernel.hpp"

namespace pf::plan {

/// The uniform for the scalar in that slot.
Uniform uniform_at(const ir::HostProgram& host, int slot, ir::Kind kind);

/// Says where a sample lies among the kernel's sources.
using SampleFinder = std::function<Prologue::Read(const ir::SampleRead&)>;

/// One whose results are those numbers in turn, be they the host's or not.
Prologue prologue_of(ir::HostProgram& host, std::span<const ir::Scalar> numbers, const SampleFinder& find);

/// Nothing if the host has all the uniforms.
std::optional<Prologue> prologue_for(ir::HostProgram& host, std::span<const Uniform> uniforms,
                                     const SampleFinder& find);

}  // namespace pf::plan
