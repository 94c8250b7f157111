// Errors as messages and exit statuses.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "console.hpp"
#include "pixfuse/error.hpp"

namespace pf::cli {

inline constexpr int exit_failure = 1;      ///< A bad file, device or run.
inline constexpr int exit_bad_command = 2;  ///< Or a bad pipeline.

template <class... Args>
[[noreturn]] void fail(Error::Kind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

inline std::string system_cause() { return std::generic_category().message(errno); }

/// Throws the error of a command that makes no sense.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  fail(Error::Kind::pipeline, message, std::forward<Args>(args)...);
}

/// Prints the error, and returns its exit status.
inline int report(const std::exception& error) {
  say(error.what());
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr && ours->kind() == Error::Kind::pipeline ? exit_bad_command : exit_failure;
}

}  // namespace pf::cli
