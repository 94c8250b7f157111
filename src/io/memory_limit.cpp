// Each line of /proc/self/cgroup is a number, a list of controllers and a path. That of v2 lists none.
#include "io/memory_limit.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace pf::io {

std::size_t cgroup_memory_limit(const std::filesystem::path& root) {
  std::size_t least = SIZE_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number, controllers, group;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    const bool is_v2 = controllers.empty();
    if (!is_v2 && ("," + controllers + ",").find(",memory,") == std::string::npos) continue;
    const std::filesystem::path mount = root / "sys/fs/cgroup" / controllers;
    // A container may see only the end of its path, as the top of the tree.
    for (std::filesystem::path path = std::filesystem::path(group).relative_path();;
         path = path.parent_path()) {
      std::ifstream file(mount / path / (is_v2 ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) least = std::min(least, limit);
      if (path.empty()) break;
    }
  }
  return least;
}

}  // namespace pf::io
