// The header of a .npy file, which is a Python dict behind a magic string, a version and a length.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pf::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  std::string descr;  ///< The byte order, the kind and the size, such as "<f4".
  bool fortran_order = false;
  std::vector<std::uint64_t> shape{};
};

/// Reads the header that `bytes` start with, and leaves them at the samples.
NpyHeader take_npy_header(std::string_view& bytes);

/// All that comes before the samples.
std::string to_bytes(const NpyHeader& header);

}  // namespace pf::io
