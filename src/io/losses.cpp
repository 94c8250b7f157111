// Words for what would be lost.
#include "io/losses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/strings.hpp"

namespace pf::io {

void Losses::add(const std::string& thing) {
  constexpr std::size_t most_named = 8;
  if (things_.size() > most_named || std::ranges::count(things_, thing) != 0) return;
  things_.push_back(things_.size() < most_named ? thing : "more");
}

std::string Losses::text() const {
  if (things_.size() < 2) return empty() ? "" : things_.front();
  return fmt::format("{} and {}", fmt::join(things_.begin(), things_.end() - 1, ", "), things_.back());
}

std::string counted(std::size_t count, std::string_view thing) {
  return count == 1 ? fmt::format("a {}", thing) : fmt::format("{} {}s", with_commas(count), thing);
}

}  // namespace pf::io
