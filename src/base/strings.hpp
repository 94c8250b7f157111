// Small string helpers for names and messages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace pf {

/// Lowers ASCII letters, whatever the locale.
std::string lowercase(std::string_view text);

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

/// 3110400 as "3,110,400".
std::string with_commas(std::uint64_t number);

/// "a, b or c".
std::string one_of(const std::vector<std::string_view>& names);

/// "; did you mean 'gamma'?", or the list of all names where none is near.
std::string suggestion(std::string_view wrong, const std::vector<std::string_view>& names);

/// What `errno` says, such as "No such file or directory".
std::string system_cause();

}  // namespace pf
