// A checksum against damage, though not against forgery.
#pragma once

#include <cstdint>
#include <string_view>

namespace pf {

/// FNV-1a. Files hold it, so it must not change.
constexpr std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = 0xCBF29CE484222325;
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return sum;
}

}  // namespace pf
