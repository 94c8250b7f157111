// The examples and the built-in functions give the reference's bits.
#include "cuda/on_gpu.hpp"
#include "support/examples.hpp"

namespace pf::test {
namespace {

using Examples = OnGpu;

TEST_F(Examples, EqualTheReference) { expect_all_equal(example_cases()); }
TEST_F(Examples, BuiltInFunctionsEqualTheReference) { expect_all_equal(built_in_cases()); }

}  // namespace
}  // namespace pf::test
