// The text in PNM, PAM and PFM files: their headers, and the samples of the plain forms.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/view.hpp"

namespace pf::io {

struct PnmHeader {
  char form = 0;  ///< What follows the P: '1' to '7', 'f' or 'F'.
  Shape shape{};
  std::uint32_t maxval = 1;
  double scale = 1;          ///< Of a PFM, where it is negative for little-endian samples.
  std::string tuple_type{};  ///< Of a PAM, if it names something other than grey or RGB.

  [[nodiscard]] bool is_plain() const { return form <= '3'; }
  /// Whether a pixel is one bit, with 1 for black.
  [[nodiscard]] bool is_bitmap() const { return form == '1' || form == '4'; }
  [[nodiscard]] bool is_float() const { return form == 'f' || form == 'F'; }
};

/// Whether these first bytes of a file, which need not hold all of a header, start as one does.
bool starts_like_pnm(std::string_view head);

/// Reads the header that `bytes` start with, and leaves them at the samples.
PnmHeader take_pnm_header(std::string_view& bytes);

/// Those of a header or of plain samples, without their #.
std::vector<std::string> pnm_comments(std::string_view text);

/// The next sample of a plain form, which may be over the maxval.
std::uint32_t take_plain_sample(std::string_view& bytes, const PnmHeader& header);

}  // namespace pf::io
