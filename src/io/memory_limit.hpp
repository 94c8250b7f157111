// How much memory the control groups of this process allow it.
#pragma once

#include <cstddef>
#include <filesystem>

namespace pf::io {

/// The least limit of its own group and of those above it, in cgroup v1 or v2. SIZE_MAX if there is none.
/// `root` is the folder that holds proc and sys.
std::size_t cgroup_memory_limit(const std::filesystem::path& root = "/");

}  // namespace pf::io
