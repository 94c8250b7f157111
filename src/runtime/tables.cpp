// Builds tables on first need, and forgets old ones.
#include "runtime/tables.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/fork_guard.hpp"

namespace pf::api {

std::shared_ptr<void> TableMemo::get(const plan::Plan& plan, int index, std::span<const double> values,
                                     const device::Backend& backend) {
  const plan::Table& table = plan.tables[index];
  std::vector<std::uint64_t> key(table.argument_slots.size() + 1, index);
  std::ranges::transform(table.argument_slots, key.begin() + 1,
                         [&](int slot) { return std::bit_cast<std::uint64_t>(values[slot]); });

  const ForkGuard fork_guard;
  // Held while building too: threads that want one new table should not all build it.
  const std::scoped_lock lock(mutex_);
  if (const auto kept = entries_.find(key); kept != entries_.end()) {
    kept->second.last_use = ++uses_;
    return kept->second.memory;
  }
  std::vector<double> arguments;
  for (const int slot : table.argument_slots) arguments.push_back(values[slot]);
  std::vector<std::uint32_t> words = table.build(arguments);
  const std::size_t bytes = words.size() * sizeof(std::uint32_t);
  while (!entries_.empty() && (entries_.size() == max_tables || bytes_ + bytes > max_bytes)) {
    const auto oldest =
        std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.last_use; });
    bytes_ -= oldest->second.bytes;
    entries_.erase(oldest);
  }
  std::shared_ptr<void> memory = backend.constant(std::move(words));
  entries_.emplace(std::move(key), Entry{memory, bytes, ++uses_});
  bytes_ += bytes;
  return memory;
}

}  // namespace pf::api
