// The stand-in for oneTBB claims eight cores, whatever the machine has.
#pragma once

namespace plain_threads::this_task_arena {

inline int max_concurrency() { return 8; }

}  // namespace plain_threads::this_task_arena
