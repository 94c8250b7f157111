// Errors as messages and exit statuses.
#pragma once

#include <utility>

#include "base/fail.hpp"
#include "console.hpp"

namespace pf::cli {

inline constexpr int exit_failure = 1;      ///< A bad file, device or run.
inline constexpr int exit_bad_command = 2;  ///< Or a bad pipeline.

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
