// Whatever is wrong with the disk cache costs only time, and it harms nothing that is not its own.
#include "cuda/driver/disk_cache.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "cuda/launch/tuning.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using cuda::read_cached;
using cuda::write_cached;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr uid_t nobody = 65'534;

/// A folder of its own, with one entry.
class DiskCache : public testing::Test {
 protected:
  void SetUp() override {
    setenv("PIXFUSE_CACHE_DIR", folder.c_str(), 1);
    write_cached("key", "value");
    entry = fs::directory_iterator(folder)->path();
  }

  void TearDown() override {
    setenv("PIXFUSE_CACHE_DIR", usual_folder_.c_str(), 1);
    unsetenv("PIXFUSE_CACHE_MIB");
    fs::remove_all(folder.parent_path());
  }

  [[nodiscard]] std::ptrdiff_t files() const { return std::distance(fs::directory_iterator(folder), {}); }

  void let_pass(std::chrono::seconds time) const {
    for (const fs::path& file : fs::directory_iterator(folder))
      fs::last_write_time(file, fs::last_write_time(file) - time);
  }

  /// Its status is 0 if `holds` does.
  static pid_t in_child(const auto& holds) {
    const pid_t child = fork();
    if (child == 0) _exit(holds() ? 0 : 1);
    return child;
  }

  static int status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
  }

  fs::path folder = fs::temp_directory_path() / fmt::format("pixfuse-disk-cache-{}", getpid()) / "new";
  fs::path entry;

 private:
  std::string usual_folder_ = std::getenv("PIXFUSE_CACHE_DIR");
};

TEST_F(DiskCache, GivesBackWhatWasStoredUnderThatKeyAlone) {
  write_cached("a b\n", std::string("bin\0ary", 7));
  EXPECT_EQ(read_cached("a b\n"), std::string("bin\0ary", 7));
  EXPECT_FALSE(read_cached("other key"));
  std::ofstream(entry) << cuda::format_entry({"kez", "value"});
  EXPECT_FALSE(read_cached("key"));
}

TEST_F(DiskCache, AnyChangedByteAndAnyCutIsAMiss) {
  std::string whole(fs::file_size(entry), '\0');
  std::ifstream(entry).read(whole.data(), std::ssize(whole));
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, i)}) {
      std::ofstream(entry) << damaged;
      EXPECT_FALSE(read_cached("key")) << i;
    }
  }
}

TEST_F(DiskCache, ALinkAFifoAndAHugeFileAreMissesThatTheNextWriteMends) {
  const fs::path elsewhere = folder.parent_path() / "elsewhere";
  const auto expect_mended = [&](const char* what) {
    EXPECT_FALSE(read_cached("key")) << what;
    write_cached("key", what);
    EXPECT_EQ(read_cached("key"), what);
  };
  fs::rename(entry, elsewhere);
  fs::create_symlink(elsewhere, entry);
  expect_mended("link");
  EXPECT_EQ(fs::file_size(elsewhere), cuda::format_entry({"key", "value"}).size());
  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), S_IRUSR | S_IWUSR), 0);
  expect_mended("fifo");
  fs::resize_file(entry, std::uintmax_t{1} << 40U);
  expect_mended("huge");
}

TEST_F(DiskCache, IsPrivateUnderAnyUmask) {
  fs::remove_all(folder.parent_path());
  const mode_t usual = umask(0);
  write_cached("key", "value");
  umask(usual);
  EXPECT_EQ(fs::status(folder.parent_path()).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(DiskCache, WhatOthersCanWriteToIsNotRead) {
  for (const fs::path& path : {folder, entry}) {
    for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(path, others, fs::perm_options::add);
      EXPECT_FALSE(read_cached("key")) << path;
      fs::permissions(path, others, fs::perm_options::remove);
      EXPECT_EQ(read_cached("key"), "value");
    }
  }
  fs::permissions(folder, fs::perms::all);
  write_cached("other key", "value");
  EXPECT_EQ(files(), 1);
}

TEST_F(DiskCache, WhatOthersOwnIsNotRead) {
  for (const fs::path& path : {folder, entry}) {
    if (chown(path.c_str(), nobody, -1) != 0) GTEST_SKIP() << "only root can give files away";
    EXPECT_FALSE(read_cached("key")) << path;
    ASSERT_EQ(chown(path.c_str(), geteuid(), -1), 0);
  }
}

TEST_F(DiskCache, AReadOnlyFolderStillServes) {
  const bool is_root = geteuid() == 0;  // Whom no permission stops.
  for (const fs::path& path : {folder.parent_path(), folder, entry}) {
    if (is_root && chown(path.c_str(), nobody, -1) != 0) GTEST_SKIP() << "there is no user but root";
  }
  fs::permissions(folder, fs::perms::owner_write, fs::perm_options::remove);
  const pid_t child = in_child([&] {
    if (is_root && seteuid(nobody) != 0) return false;
    write_cached("other key", "value");
    return read_cached("key") == "value" && !read_cached("other key");
  });
  EXPECT_EQ(status_of(child), 0);
  fs::permissions(folder, fs::perms::owner_all);
}

TEST_F(DiskCache, AWriteThatIsCutShortLeavesTheOldEntryAndNothingElse) {
  const pid_t child = in_child([] {
    const rlimit bytes{100, 100};
    setrlimit(RLIMIT_FSIZE, &bytes);
    write_cached("key", std::string(1000, 'a'));
    return read_cached("key") == "value";
  });
  EXPECT_EQ(status_of(child), 0);
  EXPECT_EQ(files(), 1);
}

TEST_F(DiskCache, IsOffWithoutAFolderOrASize) {
  for (const auto& [path, size] : {std::pair(fs::path(), "1"), {entry / "below", "1"}, {folder, "0"}}) {
    setenv("PIXFUSE_CACHE_DIR", path.c_str(), 1);
    setenv("PIXFUSE_CACHE_MIB", size, 1);
    write_cached("key", "value");
    EXPECT_FALSE(read_cached("key")) << path;
  }
  setenv("PIXFUSE_CACHE_MIB", "1G", 1);
  EXPECT_THAT(error_of(Error::Kind::device, [] { read_cached("key"); }),
              testing::HasSubstr("PIXFUSE_CACHE_MIB is '1G'"));
}

TEST_F(DiskCache, PastItsCapDropsWhatWasUsedLongestAgo) {
  setenv("PIXFUSE_CACHE_MIB", "1", 1);
  for (const char* key : {"a", "b", "c", "d"}) {
    read_cached("a");
    let_pass(10s);
    write_cached(key, std::string(300'000, 'x'));
    let_pass(10s);
  }
  write_cached("more than all", std::string(2 << 20, 'x'));
  std::string kept;
  for (const char* key : {"a", "b", "c", "d", "more than all"}) kept += read_cached(key) ? key : "";
  EXPECT_EQ(kept, "acd");
}

TEST_F(DiskCache, SweepsItsOldTemporariesAndNoOneElsesFiles) {
  const auto make = [&](const std::string& name, std::uintmax_t bytes) {
    std::ofstream(folder / name).close();
    fs::resize_file(folder / name, bytes);
    return folder / name;
  };
  const std::string digits(16, 'a');
  std::vector kept{make("diary.entry", 1 << 30), make(digits + ".entry.backup", 1 << 30),
                   make(digits + ".png", 1 << 30), make("a" + digits + ".entry", 1 << 30), entry};
  const std::vector swept{make(digits + ".pixfuse-part", 1), make(digits + ".entry", 1 << 30)};
  let_pass(2h);
  kept.push_back(make(std::string(16, 'b') + ".pixfuse-part", 1));
  write_cached("other key", "value");
  for (const fs::path& path : kept) EXPECT_TRUE(fs::exists(path)) << path;
  for (const fs::path& path : swept) EXPECT_FALSE(fs::exists(path)) << path;
}

TEST_F(DiskCache, RacingProcessesReadWholeValuesOrNone) {
  setenv("PIXFUSE_CACHE_MIB", "1", 1);
  std::vector<pid_t> children;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    children.push_back(in_child([letter] {
      int hits = 0;
      for (int i = 0; i < 40; ++i) {
        const std::string key = std::to_string(i % 16);
        write_cached(key, std::string(100'000, letter));
        const std::optional<std::string> value = read_cached(key);
        if (value && std::ranges::count(*value, value->front()) != 100'000) return false;
        hits += value ? 1 : 0;
      }
      return hits > 0;
    }));
  }
  for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);
  EXPECT_LE(files(), 11);  // Ten large ones fit beside the first.
}

TEST_F(DiskCache, WritersAtOnceLeaveOneWholeValueAtAllTimes) {
  write_cached("shared", std::string(100'000, 'a'));
  std::vector<std::jthread> writers;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    writers.emplace_back([letter] {
      for (int i = 0; i < 30; ++i) {
        write_cached("shared", std::string(100'000, letter));
        const std::string value = read_cached("shared").value_or("?");
        EXPECT_EQ(std::ranges::count(value, value[0]), 100'000);
      }
    });
  }
}

TEST(TuningRecord, IsNumbersWithASpaceBetween) {
  EXPECT_THAT(cuda::parse_numbers("96 2 -1"), ElementsAre(96, 2, -1));
  for (const char* record : {"", " ", "1 ", "1  2", "1x", "1 2147483648"})
    EXPECT_THAT(cuda::parse_numbers(record), IsEmpty()) << record;
}

TEST(TuningRecord, ANumberOutOfRangeLeavesAllToTheRules) {
  const std::vector good{64, 2, 8, 3, 4, 2, 256, 0, 0, 1};
  EXPECT_EQ(to_numbers(cuda::tuning_from(good)), good);
  for (std::size_t i = 0; i < good.size(); ++i) {
    for (const int bad : {-1, 1025}) {
      std::vector numbers = good;
      numbers[i] = bad;
      EXPECT_EQ(cuda::tuning_from(numbers), cuda::Tuning{}) << i;
    }
  }
  EXPECT_EQ(cuda::tuning_from({64, 2, 8, 3}), cuda::Tuning{});
}

}  // namespace
}  // namespace pf::test
