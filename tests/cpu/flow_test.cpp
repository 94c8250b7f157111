// Branches and loops under masks.
#include "cpu/cpu.hpp"
#include "every_target.hpp"
#include "reference/reference.hpp"
#include "support/effort.hpp"
#include "support/random_flow.hpp"

namespace pf::test {
namespace {

const std::vector<FlowCase>& cases() {
  static const std::vector<FlowCase> all = [] {
    std::vector<FlowCase> made;
    for (std::uint32_t seed = 0; seed < trials(500); ++seed) made.push_back(random_flow(seed));
    return made;
  }();
  return all;
}

void expect_all_right(const device::Device& backend) {
  for (const FlowCase& run : cases())
    ASSERT_TRUE(gives_expected(run, backend)) << "seed " << &run - cases().data() << "\n"
                                              << to_text(run.kernel);
}

TEST(ReferenceFlow, RandomProgramsGiveWhatPlainCodeDoes) { expect_all_right(reference::backend()); }

class Flow : public OnEveryTarget {};
INSTANTIATE_TEST_SUITE_P(Cpu, Flow, OnEveryTarget::targets(), OnEveryTarget::name);

TEST_P(Flow, RandomProgramsGiveWhatPlainCodeDoes) { expect_all_right(cpu::backend()); }

}  // namespace
}  // namespace pf::test
