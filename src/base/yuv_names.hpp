// The words for YUV formats and their tags.
#pragma once

#include <array>
#include <string_view>

namespace pf {

/// ffmpeg's, without their "le". `Format::parse` reads them.
inline constexpr std::array<std::string_view, 11> yuv_names{"nv12",      "nv21",    "p010",      "yuv420p",
                                                            "yuv422p",   "yuv444p", "yuv420p10", "yuv422p10",
                                                            "yuv444p10", "yuyv422", "uyvy422"};

/// Indexed by the enums of the same names. What is unspecified has no word.
inline constexpr std::array<std::string_view, 6> subsampling_names{"4:4:4", "4:2:2", "4:2:0",
                                                                   "4:4:0", "4:1:1", "4:1:0"};
inline constexpr std::array<std::string_view, 4> yuv_matrix_names{"", "bt601", "bt709", "bt2020"};
inline constexpr std::array<std::string_view, 3> yuv_range_names{"", "limited", "full"};
inline constexpr std::array<std::string_view, 4> chroma_siting_names{"", "left", "center", "topleft"};
inline constexpr std::array<std::string_view, 3> chroma_filter_names{"linear", "nearest", "jpeg"};

}  // namespace pf
