// The examples and the built-in functions give the reference's bits.
#include "support/examples.hpp"

#include "cpu/every_target.hpp"

namespace pf::test {
namespace {

using Examples = OnEveryTarget;

TEST_P(Examples, EqualTheReference) {
  for (const Case& example : example_cases()) EXPECT_TRUE(equals_reference(example, Device::cpu()));
}

TEST_P(Examples, BuiltInFunctionsEqualTheReference) {
  for (const Case& functions : built_in_cases()) EXPECT_TRUE(equals_reference(functions, Device::cpu()));
}

INSTANTIATE_TEST_SUITE_P(Cpu, Examples, Examples::targets(), Examples::name);

}  // namespace
}  // namespace pf::test
