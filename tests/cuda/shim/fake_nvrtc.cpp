// An NVRTC that hands the source to the host's compiler, with AddressSanitizer and alignment checks.
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "cuda/driver/driver_api.hpp"

using namespace pf::cuda;  // NOLINT(google-build-using-namespace)

namespace {

namespace fs = std::filesystem;

struct Program {
  std::string source, log{}, library{};
};

struct Workshop {
  fs::path folder = fs::temp_directory_path() / fmt::format("pixfuse-shim-{}", getpid());
  std::atomic<int> compiled = 0;

  Workshop() { fs::create_directory(folder); }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop() { fs::remove_all(folder); }
};

Workshop& workshop() {
  static Workshop instance;
  return instance;
}

Program& program_of(Handle handle) { return *static_cast<Program*>(handle); }

/// Adds, for each kernel, a function that the driver can call without knowing the argument's type, that
/// type's size, and the lines that the assembler would report.
void add_entry_points(Program& program) {
  constexpr std::string_view marker = "(const GRID_CONSTANT ";
  const std::string source = program.source;
  for (std::size_t at = source.find(marker); at != std::string::npos; at = source.find(marker, at + 1)) {
    const std::size_t name_at = source.rfind(' ', at) + 1;
    const std::size_t type_at = at + marker.size();
    const std::string name = source.substr(name_at, at - name_at);
    program.source += fmt::format(
        "SHIM_EXPORT void call_{0}(const {1}* argument) {{ {0}(*argument); }}\n"
        "SHIM_EXPORT const unsigned size_{0} = sizeof({1});\n",
        name, source.substr(type_at, source.find(' ', type_at) - type_at));
    program.log += fmt::format("Function properties for {}\n 0 bytes stack frame\nUsed 32 registers\n", name);
  }
}

Result give_size(const std::string& text, std::size_t* size) {
  *size = text.size() + 1;
  return 0;
}

Result give(const std::string& text, char* to) {
  to[text.copy(to, text.size())] = '\0';
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter)
extern "C" {

#define DECLARE(name, theirs, ...) Result theirs(__VA_ARGS__);
PIXFUSE_NVRTC_FUNCTIONS(DECLARE)

/// For tests of the caches.
int shim_compilations() { return workshop().compiled; }

Result nvrtcVersion(int* major, int* minor) {
  *major = 13;
  *minor = 0;
  return 0;
}

Result nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return 0;
}

Result nvrtcGetSupportedArchs(int* architectures) {
  architectures[0] = 90;
  return 0;
}

Result nvrtcCreateProgram(Handle* program, const char* source, const char*, int, const char* const*,
                          const char* const*) {
  *program = new Program{source};
  return 0;
}

Result nvrtcDestroyProgram(Handle* program) {
  delete &program_of(*program);
  return 0;
}

Result nvrtcCompileProgram(Handle handle, int, const char* const*) {
  Program& program = program_of(handle);
  add_entry_points(program);
  const std::string stem = workshop().folder / std::to_string(workshop().compiled++);
  program.library = stem + ".so";
  std::ofstream(stem + ".cpp") << program.source;
  const std::string command = fmt::format(
      "'{0}' -std=c++20 -O0 -w -fPIC -shared -nostdlib -ffp-contract=off -fno-strict-aliasing "
      "-fno-exceptions -fvisibility=hidden "
      "-fsanitize={3},bounds,signed-integer-overflow -fsanitize-undefined-trap-on-error "
      "-DPIXFUSE_SHIM_KERNEL -include '{1}' '{2}.cpp' -o '{2}.so' 2>'{2}.log'",
      HOST_COMPILER, DEVICE_HEADER, stem, KERNEL_CHECKS);
  if (std::system(command.c_str()) == 0) return 0;  // NOLINT(bugprone-command-processor)
  program.log = (std::ostringstream() << std::ifstream(stem + ".log").rdbuf()).str();
  return 6;
}

Result nvrtcGetProgramLogSize(Handle program, std::size_t* size) {
  return give_size(program_of(program).log, size);
}
Result nvrtcGetProgramLog(Handle program, char* log) { return give(program_of(program).log, log); }
Result nvrtcGetCUBINSize(Handle program, std::size_t* size) {
  return give_size(program_of(program).library, size);
}
Result nvrtcGetCUBIN(Handle program, char* cubin) { return give(program_of(program).library, cubin); }
Result nvrtcGetPTXSize(Handle, std::size_t* size) { return give_size("", size); }
Result nvrtcGetPTX(Handle, char* ptx) { return give("", ptx); }
}
// NOLINTEND(readability-named-parameter)
