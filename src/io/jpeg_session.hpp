// libjpeg's state for one file, with its errors turned into ours.
#pragma once

// clang-format off
#include <cstdio>  // Before jpeglib.h, which needs FILE and does not include it.
#include <jpeglib.h>
// clang-format on

#include <cstdint>
#include <string_view>

#include "io/codec.hpp"
#include "io/trap.hpp"

namespace pf::io::jpeg {

/// What libjpeg's handlers share with the code that calls it.
struct Client {
  explicit Client(std::string_view context);

  Trap trap;
  jpeg_error_mgr errors{};
  bool has_met_end = false, has_strays = false;
};

template <class State>
struct Session : Client {
  explicit Session(std::string_view context) : Client(context) {
    jpeg.err = &errors;
    jpeg.client_data = static_cast<Client*>(this);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&jpeg)); }

  State jpeg{};
};

/// Reads a header, and throws unless it is that of a picture which can be read and is within the limits.
struct Reading : Session<jpeg_decompress_struct> {
  Reading(std::string_view bytes, const Decoding& decoding);

  [[nodiscard]] std::uint64_t blocks() const;

  Shape shape;  ///< At full size.
  bool has_several_scans = false;
};

}  // namespace pf::io::jpeg
