// Turns a kernel that makes each byte from the one in its place into tables of 256 entries.
#pragma once

#include <optional>
#include <vector>

#include "cpu/byte_loops.hpp"
#include "cpu/code.hpp"
#include "device/executable.hpp"

namespace pf::cpu {

/// Whether its inputs and outputs are alike and of bytes, and each sample depends on its own input alone,
/// though perhaps through loads from a table.
bool maps_bytes_singly(const plan::Kernel& kernel);

/// For each port of such a kernel, by running its code on every byte. Nothing if two samples of a port need
/// different tables.
std::optional<std::vector<Curve>> curves_of(const Code& code, const device::Job& job);

}  // namespace pf::cpu
