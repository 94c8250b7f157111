// A file that a test writes, and that goes away after it.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace pf::test {

class ScratchFile {
 public:
  ScratchFile(std::string_view name, std::string_view content)
      : path_(std::filesystem::temp_directory_path() / fmt::format("pixfuse-{}-{}", getpid(), name)) {
    write(content);
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  void write(std::string_view content) const { std::ofstream(path_, std::ios::binary) << content; }
  [[nodiscard]] std::string path() const { return path_.string(); }

 private:
  std::filesystem::path path_;
};

}  // namespace pf::test
