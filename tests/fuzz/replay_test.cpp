// Gives each target its kept inputs: the seeds, and what fuzzing once found. A file whose name starts
// with "bad" has to be refused, and any other accepted.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "fuzz/targets.hpp"

namespace pf::fuzz {
namespace {

namespace fs = std::filesystem;

class KeptInputs : public testing::TestWithParam<Target> {};

TEST_P(KeptInputs, AreAcceptedOrRefusedAsTheirNamesSay) {
  const fs::path folder = fs::path("tests/fuzz/inputs") / GetParam().name;
  if (!fs::exists("tests/fuzz")) GTEST_SKIP() << "not in the project's folder";
  ASSERT_FALSE(fs::is_empty(folder));
  for (const fs::path& path : fs::directory_iterator(folder)) {
    SCOPED_TRACE(path);
    const std::string bytes = (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
    EXPECT_EQ(GetParam().accepts(bytes), !path.filename().string().starts_with("bad"));
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzz, KeptInputs, testing::ValuesIn(targets().begin(), targets().end()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace pf::fuzz
