// Opens the CUDA driver, and turns its results into errors.
#include "cuda/driver/driver.hpp"

#include <link.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/fork_guard.hpp"

namespace pf::cuda {
namespace {

constexpr int oldest_version = 12'000;
constexpr const char* forking_rule =
    "a forked process cannot use the GPU once its parent has; start workers with spawn";

std::atomic<bool> asked = false, answered = false;  // Around the first try to start the driver.
std::atomic<bool> started = false;
std::atomic<bool> forked = false;

// A child would wait for ever for a start that was under way.
[[maybe_unused]] const int registration =
    pthread_atfork(nullptr, nullptr, [] { forked = started || (asked && !answered); });

const char* driver_path() {
  const char* const chosen = std::getenv("PIXFUSE_CUDA_DRIVER");
  return chosen != nullptr && *chosen != '\0' ? chosen : "libcuda.so.1";
}

const Driver& opened() {
  static const Driver instance{SharedLibrary(driver_path())};
  return instance;
}

std::string describe(Result result) {
  const char* text = nullptr;
  opened().error_string(result, &text);
  return fmt::format("{} (error {})", text != nullptr ? text : "unknown error", result);
}

/// After one of these, every CUDA call in the process fails.
bool is_sticky(Result result) { return result == 700 || result == 702 || (result >= 714 && result <= 719); }

/// Why the driver cannot be used, or nothing.
std::string start() {
  try {
    opened();
  } catch (const Error& error) {
    return fmt::format("the NVIDIA GPU driver is missing or too old ({})", error.what());
  }
  if (const Result result = opened().init(0); result != 0) {
    if (result == out_of_memory) check(result, "starting");  // Thrown, so that the next call tries again.
    // It says this in a child of a process that has used CUDA through some other library.
    return fmt::format("the NVIDIA GPU driver did not start: {}{}", describe(result),
                       result == not_initialized ? std::string("; ") + forking_rule : "");
  }
  started = true;
  if (const int version = driver_version(); version < oldest_version) {
    return fmt::format("the driver is for CUDA {}.{}; update it to 525 or later", version / 1000,
                       version % 1000 / 10);
  }
  return "";
}

/// Whether any part of the process has loaded the driver. It looks again only once another library has come.
bool is_mapped() {
  thread_local std::uint64_t loads_without_driver = 0;
  struct Search {
    std::uint64_t loads = 0;
    bool found = false;
  } search;
  const auto visit = [](dl_phdr_info* library, std::size_t, void* data) {
    auto& [loads, found] = *static_cast<Search*>(data);
    loads = library->dlpi_adds;
    found = std::string_view(library->dlpi_name).find("/libcuda.so") != std::string_view::npos;
    return found || loads == loads_without_driver ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  if (!search.found) loads_without_driver = search.loads;
  return search.found;
}

}  // namespace

const Driver& driver() {
  if (forked) fail(Error::Kind::device, "{}", forking_rule);
  if (!asked) asked = true;
  static const std::string problem = start();
  if (!answered) answered = true;
  if (!problem.empty()) fail(Error::Kind::device, "{}", problem);
  return opened();
}

const Driver* driver_if_loaded() {
  if (forked) return nullptr;
  if (started) return &opened();
  const ForkGuard fork_guard;  // The loader's list of libraries has a lock, too.
  if (!is_mapped()) return nullptr;
  try {
    return &opened();
  } catch (const Error&) {
    return nullptr;  // Too old for pixfuse, which must not keep the CPU from working.
  }
}

int driver_version() {
  int version = 0;
  opened().version(&version);
  return version;
}

void check(Result result, std::string_view doing) {
  if (result == 0) return;
  fail(result == out_of_memory ? Error::Kind::memory : Error::Kind::device, "CUDA failed while {}: {}{}",
       doing, describe(result),
       is_sticky(result) ? "; this error may come from earlier work, and stays until the process ends" : "");
}

}  // namespace pf::cuda
