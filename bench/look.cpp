// Defines the look, and writes it to a temporary file.
#include "look.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <fstream>

#include "base/fail.hpp"

namespace pf::bench {
namespace {

namespace fs = std::filesystem;

std::string cube_text() {
  constexpr double step = 1.0 / (look_points - 1);
  std::string text = fmt::format("LUT_3D_SIZE {}\n", look_points);
  for (int b = 0; b < look_points; ++b) {
    for (int g = 0; g < look_points; ++g) {
      for (int r = 0; r < look_points; ++r)
        text += fmt::format("{:.6f}\n", fmt::join(look(r * step, g * step, b * step), " "));
    }
  }
  return text;
}

class TemporaryCube {
 public:
  TemporaryCube() {
    const std::string suffix = ".cube";
    std::string name = fs::temp_directory_path() / ("pixfuse-bench-XXXXXX" + suffix);
    const int descriptor = mkstemps(name.data(), static_cast<int>(suffix.size()));
    if (descriptor < 0 || close(descriptor) != 0 || !(std::ofstream(name) << cube_text() << std::flush))
      fail(Error::Kind::file, "{}: cannot be written; set TMPDIR to a folder that can", name);
    path_ = name;
  }
  TemporaryCube(const TemporaryCube&) = delete;
  TemporaryCube& operator=(const TemporaryCube&) = delete;
  ~TemporaryCube() { unlink(path_.c_str()); }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace

std::array<double, 3> look(double r, double g, double b) {
  const auto contrast = [](double v) { return v * v * (3 - 2 * v); };
  return {0.1 + 0.9 * contrast(0.8 * r + 0.2 * g), 0.1 + 0.85 * contrast(0.1 * r + 0.8 * g + 0.1 * b),
          0.75 * contrast(0.3 * g + 0.7 * b)};
}

const fs::path& look_file() {
  static const TemporaryCube file;
  return file.path();
}

}  // namespace pf::bench
