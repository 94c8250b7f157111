// Finds NVRTC and drives it.
#include "cuda/driver/nvrtc.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fork_guard.hpp"
#include "cuda/driver/driver.hpp"
#include "device/compiled_kernel.hpp"

namespace pf::cuda {
namespace {

namespace fs = std::filesystem;

struct Nvrtc {
  SharedLibrary library;
  PIXFUSE_NVRTC_FUNCTIONS(PIXFUSE_IMPORT)

  [[nodiscard]] std::pair<int, int> release() const {
    std::pair<int, int> both;
    version(&both.first, &both.second);
    return both;
  }

  [[nodiscard]] std::string name() const {
    return fmt::format("NVRTC {}.{}", release().first, release().second);
  }

  [[nodiscard]] bool compiles_for(int architecture) const {
    int size = 0;
    architecture_count(&size);
    std::vector<int> known(size);
    architectures(known.data());
    return std::ranges::count(known, architecture) != 0;
  }
};

std::string& further_folders() {
  static std::string folders;
  return folders;
}

/// Newest first. A binary from NVRTC 13 needs a driver for CUDA 13.
std::vector<fs::path> candidates() {
  if (const char* chosen = std::getenv("PIXFUSE_NVRTC"); chosen != nullptr && *chosen != '\0')
    return {chosen};
  std::vector<fs::path> folders{""};  // Wherever the loader looks.
  const char* const listed = std::getenv("PIXFUSE_NVRTC_PATH");
  std::istringstream list(fmt::format("{}:{}", listed != nullptr ? listed : "", further_folders()));
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* home = std::getenv(variable)) folders.push_back(fs::path(home) / "lib64");
  }
  folders.emplace_back("/usr/local/cuda/lib64");

  const bool old_driver = driver_if_loaded() != nullptr && driver_version() < 13'000;
  std::vector<fs::path> paths;
  for (int major = old_driver ? 12 : 13; major >= 12; --major) {
    for (const fs::path& folder : folders) paths.push_back(folder / fmt::format("libnvrtc.so.{}", major));
  }
  return paths;
}

/// NVRTC opens its builtins by their bare name, which works outside the loader's path only if they are open.
void open_builtins_beside(const fs::path& nvrtc) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(nvrtc.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with("libnvrtc-builtins.so."))
      dlopen(entry.path().c_str(), RTLD_NOW);
  }
}

/// The first that compiles for the architecture: NVRTC 13 has dropped those before sm_75.
Nvrtc open(int architecture) {
  std::string first_reason;
  std::string unsuited;
  for (const fs::path& path : candidates()) {
    try {
      const Nvrtc found{SharedLibrary(path)};
      if (!found.compiles_for(architecture)) {
        unsuited = found.name();
        continue;
      }
      open_builtins_beside(path);
      return found;
    } catch (const Error& error) {
      if (first_reason.empty()) first_reason = error.what();
    }
  }
  throw device::MissingCompiler(
      Error::Kind::device,
      unsuited.empty()
          ? fmt::format("NVRTC, which compiles the kernels, was not found ({}); install it from CUDA 12 or "
                        "13, as pip install "
                        "'pixfuse[cuda13]' does, or set PIXFUSE_NVRTC to its path",
                        first_reason)
          : fmt::format(
                "{} cannot compile for sm_{}; install {}, or set PIXFUSE_NVRTC to one that can", unsuited,
                architecture,
                architecture < 75 ? "NVRTC 12, as pip install 'pixfuse[cuda12]' does" : "a newer one"));
}

const Nvrtc& nvrtc_for(int architecture) {
  const ForkGuard fork_guard;
  static std::mutex mutex;
  static auto& opened = *new std::map<int, Nvrtc>;
  const std::scoped_lock lock(mutex);
  const auto found = opened.find(architecture);
  return (found != opened.end() ? found : opened.emplace(architecture, open(architecture)).first)->second;
}

std::string fetch(Handle program, Result (*size_of)(Handle, std::size_t*), Result (*read)(Handle, char*)) {
  std::size_t size = 0;
  size_of(program, &size);
  std::string bytes(size, '\0');
  if (size > 0) read(program, bytes.data());
  return bytes;
}

/// The number that stands just before `unit`.
int figure_before(std::string_view report, std::string_view unit) {
  const std::size_t end = report.find(unit);
  ensure(end != std::string_view::npos, "the assembler's report lacks a figure");
  const std::size_t start = report.find_last_not_of("0123456789", end - 1) + 1;
  return std::stoi(std::string(report.substr(start, end - start)));
}

bool spills(std::string_view log) {
  constexpr std::string_view unit = " bytes spill stores";
  for (; log.find(unit) != std::string_view::npos; log.remove_prefix(log.find(unit) + unit.size())) {
    if (figure_before(log, unit) != 0) return true;
  }
  return false;
}

Binary compile_with(const std::string& source, int architecture, const std::vector<std::string>& more) {
  const ForkGuard fork_guard;  // NVRTC has locks of its own, and `explain` uses it even without a GPU.
  const Nvrtc& api = nvrtc_for(architecture);
  const std::string compiler = api.name();
  Handle program = nullptr;
  if (api.create(&program, source.c_str(), "pixfuse.cu", 0, nullptr, nullptr) != 0) {
    fail(Error::Kind::memory, "{} could not start a program", compiler);
  }
  const std::unique_ptr<Handle, Result (*)(Handle*)> owner(&program, api.destroy);

  std::vector<std::string> options = compiler_options(architecture);
  options.insert(options.end(), more.begin(), more.end());
  if (api.release() >= std::pair(12, 4)) options.emplace_back("--minimal");
  // What comes from NVRTC's own cache lacks the assembler's report.
  if (api.release() >= std::pair(12, 9)) options.emplace_back("--no-cache");
  std::vector<const char*> pointers(options.size());
  std::ranges::transform(options, pointers.begin(), [](const std::string& option) { return option.c_str(); });
  const Result result = api.compile(program, count(pointers), pointers.data());
  if (constexpr Result short_of_memory = 1; result == short_of_memory)
    fail(Error::Kind::memory, "{} ran out of host memory while compiling a kernel", compiler);
  std::string log = fetch(program, api.log_size, api.log);
  std::erase(log, '\0');
  // Only the user's own code has the directive.
  if (result != 0 && source.find("\n#line ") != std::string::npos)
    fail(Error::Kind::pipeline, "the CUDA function does not compile:\n{}",
         log.substr(0, log.find_last_not_of('\n') + 1));
  if (result != 0) fail(Error::Kind::device, "{} failed with error {}:\n{}", compiler, result, log);
  return {fetch(program, api.cubin_size, api.cubin), log, fetch(program, api.ptx_size, api.ptx)};
}

/// See ROOM in kernels/basics.cuh.
Binary compile_with_room(const std::string& source, int architecture, int room) {
  return compile_with(source, architecture, {fmt::format("-DROOM={}", room)});
}

}  // namespace

std::string ptx_with_lines(const std::string& source, int architecture) {
  return compile_with(source, architecture, {"-DROOM=0", "--generate-line-info"}).ptx;
}

void seek_nvrtc_in(std::string folders) { further_folders() = std::move(folders); }

std::vector<std::string> compiler_options(int architecture) {
  return {fmt::format("--gpu-architecture=sm_{}", architecture),
          "--std=c++20",
          "--fmad=false",
          "--ftz=false",
          "--prec-div=true",
          "--prec-sqrt=true",
          "--device-as-default-execution-space",
          "--ptxas-options=-v"};
}

std::string compiler_for(int architecture) { return nvrtc_for(architecture).name(); }

Binary compile(const std::string& source, int architecture) {
  Binary binary = compile_with_room(source, architecture, 0);
  for (const int room : {1, 4}) {
    const bool has_all_registers = binary.log.find("Used 255 registers") != std::string::npos;
    if (spills(binary.log) && !has_all_registers) binary = compile_with_room(source, architecture, room);
  }
  return binary;
}

Resources resources_of(std::string_view log, std::string_view kernel) {
  const std::size_t start = log.find(fmt::format("Function properties for {}\n", kernel));
  ensure(start != std::string::npos, "the assembler's report lacks a kernel");
  const std::string_view report = log.substr(start);
  return {figure_before(report, " registers"), figure_before(report, " bytes stack frame")};
}

}  // namespace pf::cuda
