// A JPEG that a GPU can decode, as its header describes it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "pixfuse/view.hpp"

namespace pf {

/// The one scan of an 8-bit picture that is not progressive, and has Huffman codes.
struct JpegScan {
  /// So that a position in bits fits 32 of them.
  static constexpr std::size_t max_bytes = std::size_t{256} << 20U;

  /// They fit their lengths, and no DC has more than 15 bits.
  struct Codes {
    std::array<std::uint8_t, 16> counts{};  ///< For each length.
    std::array<std::uint8_t, 256> symbols{};

    friend bool operator==(const Codes&, const Codes&) = default;
  };

  struct Coder {
    Codes dc{}, ac{};

    friend bool operator==(const Coder&, const Coder&) = default;
  };

  struct Component {
    int across = 1, down = 1;  ///< Its 8x8 blocks in a unit. The first component has the most.
    std::array<std::uint16_t, 64> quantizers{};  ///< Row by row.
    int coder = 0;
  };

  /// As it is stored: grey, RGB, or YUV with ChromaFilter::jpeg. It has a component for each channel.
  Shape shape;
  std::array<Component, 3> components{};
  std::vector<Coder> coders{};  ///< No two are alike.
  int restart_interval = 0;     ///< The units between two markers, or 0.
  std::string_view bytes{};     ///< From the start of the scan to the end of the file.
};

}  // namespace pf
