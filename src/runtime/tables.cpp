// A table's key is its index, where it lies, and the bits of its arguments.
#include "runtime/tables.hpp"

#include <bit>

namespace pf::runtime {

std::shared_ptr<void> TableCache::get(const device::Device* device, const plan::Plan& plan, int index,
                                      std::span<const double> values) const {
  const plan::Table& table = plan.tables[index];
  const bool is_on_gpu = device != nullptr && on_gpu(device->id());
  thread_local std::string key;
  key.clear();
  append_key(key, index, is_on_gpu);
  for (const int slot : table.argument_slots) append_key(key, std::bit_cast<std::uint64_t>(values[slot]));

  return *tables_.get(key, [&] {
    std::vector<double> arguments;
    for (const int slot : table.argument_slots) arguments.push_back(values[slot]);
    const auto words = std::make_shared<std::vector<std::uint32_t>>(table.build(arguments));
    const std::shared_ptr<void> memory =
        is_on_gpu ? device->constant(*words) : std::shared_ptr<void>(words, words->data());
    return decltype(tables_)::Made{std::make_shared<std::shared_ptr<void>>(memory),
                                   words->size() * sizeof(std::uint32_t)};
  });
}

}  // namespace pf::runtime
