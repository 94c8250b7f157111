// Turns the failures of C libraries, whose error handlers must not return, into exceptions.
#pragma once

#include <array>
#include <csetjmp>
#include <cstdio>
#include <string_view>

#include "base/fail.hpp"

namespace pf::io {

/// An exception may not unwind through C, so a handler jumps out of the library first.
class Trap {
 public:
  /// `context` starts each error's message.
  explicit Trap(std::string_view context) : context_(context) {}

  /// The jump skips destructors, so nothing inside `calls` may own a resource.
  void run(const auto& calls) {
    if (setjmp(resume_) != 0) {
      if (kind_ == Error::Kind::memory) throw Error(kind_, cause_.data());
      fail(kind_, "{}: {}", context_, cause_.data());
    }
    calls();
  }

  /// For a handler to call, within `run`.
  [[noreturn]] void spring(const char* cause, Error::Kind kind = Error::Kind::file) {
    kind_ = kind;
    std::snprintf(cause_.data(), cause_.size(), "%s", cause);
    std::longjmp(resume_, 1);
  }

 private:
  std::string_view context_;
  std::jmp_buf resume_{};
  Error::Kind kind_ = Error::Kind::file;
  std::array<char, 256> cause_{};
};

}  // namespace pf::io
