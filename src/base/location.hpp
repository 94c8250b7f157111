// A place in pipeline text, and errors that point at it.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace pf {

inline constexpr std::string_view byte_order_mark = "\uFEFF";

struct Source {
  std::string text;
  std::string origin;  ///< A file's name, or empty.

  /// A file that the text names: beside the text's own, if it is there, and otherwise as it is named.
  [[nodiscard]] std::string find_file(const std::string& name) const;
};

struct Location {
  std::shared_ptr<const Source> source;
  std::size_t offset = 0;

  /// Throws a pipeline error: the message, then the line with a caret under this place.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    raise(fmt::format(message, std::forward<Args>(args)...));
  }
  [[noreturn]] void raise(std::string_view message) const;
};

}  // namespace pf
