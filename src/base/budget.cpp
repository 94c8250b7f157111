// Counts what a pipeline uses. Each limit is low enough to be reached within a second and 100 MB.
#include "base/budget.hpp"

#include <string_view>
#include <utility>

#include "base/strings.hpp"

namespace pf {
namespace {

struct Limit {
  std::uint64_t most;
  std::string_view what;
};

/// In the order of Resource.
constexpr auto limits = std::to_array<Limit>({{4'096, "stages"},
                                              {4'096, "params and named images"},
                                              {1'024, "outputs"},
                                              {2'500'000, "numbers in its taps and its arithmetic on lists"},
                                              {150'000, "tokens of pixel code, with macros expanded"},
                                              {3'000'000, "steps of expanding and inlining pixel code"},
                                              {400'000, "instructions, with calls inlined"}});

Budget*& active() {
  thread_local Budget* budget = nullptr;
  return budget;
}

}  // namespace

Budget::Budget() : outer_(std::exchange(active(), this)) {}

Budget::~Budget() { active() = outer_; }

void Budget::reach(const Location& where) {
  if (active() != nullptr) active()->where_ = where;
}

void Budget::spend(Resource resource, std::uint64_t amount) {
  Budget* const budget = active();
  if (budget == nullptr || !budget->where_.source) return;
  const auto index = static_cast<std::size_t>(resource);
  const auto& [most, what] = limits.at(index);
  budget->spent_.at(index) += amount;
  if (budget->spent_.at(index) > most)
    budget->where_.fail("a pipeline has at most {} {}; run it in parts", with_commas(most), what);
}

}  // namespace pf
