// The part of NPP's interface that the benchmark calls. NPP 12 lacks some of the nv12 functions.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pf::bench::npp {

using Status = int;  ///< Negative for an error, positive for a warning.
using u8 = std::uint8_t;

struct Size {
  int width, height;
};

struct Point {
  int x, y;
};

struct Rect {
  int x, y, width, height;
};

/// Npp16f
struct Half {
  std::int16_t bits;
};

/// NppiImageDescriptor
struct Descriptor {
  void* data;
  int pitch;
  Size size;
};

/// NppiResizeBatchCXR
struct ResizeItem {
  const void* source;
  int source_pitch;
  void* target;
  int target_pitch;
};

/// NppiResizeBatchROI_Advanced
struct ResizeBoxes {
  Rect source, target;
};

/// NppStreamContext
struct Context {
  void* stream;
  int device;
  int multiprocessors;
  int resident_threads;
  int block_threads;
  std::size_t block_shared_bytes;
  int major, minor;
  unsigned stream_flags;
  unsigned reserved = 0;
};

using TwistRow = float[4];  // NOLINT(*-avoid-c-arrays)
using WarpRow = double[3];  // NOLINT(*-avoid-c-arrays)

inline constexpr int mask_5x5 = 201;
inline constexpr int border_replicate = 2;
inline constexpr int border_mirror = 4;
inline constexpr int filter_linear = 2;
inline constexpr int filter_super = 8;
inline constexpr int round_nearest = 0;
inline constexpr int space_bt709 = 2;

// X(our name, the library, NPP's name, the parameters before the context)
#define PIXFUSE_NPP_FUNCTIONS(X)                                                                             \
  X(twist, nppicc, nppiColorTwist32f_8u_C3R_Ctx, const u8*, int, u8*, int, Size, const TwistRow*)            \
  X(twist_in_place, nppicc, nppiColorTwist32f_8u_C3IR_Ctx, u8*, int, Size, const TwistRow*)                  \
  X(gamma_in_place, nppicc, nppiGammaFwd_8u_C3IR_Ctx, u8*, int, Size)                                        \
  X(gray_of_rgb, nppicc, nppiRGBToGray_8u_C3C1R_Ctx, const u8*, int, u8*, int, Size)                         \
  X(gray_of_rgba, nppicc, nppiRGBToGray_8u_AC4C1R_Ctx, const u8*, int, u8*, int, Size)                       \
  X(to_bytes, nppidei, nppiScale_32f8u_C3R_Ctx, const float*, int, u8*, int, Size, float, float)             \
  X(swap_channels, nppidei, nppiSwapChannels_8u_C3C4R_Ctx, const u8*, int, u8*, int, Size, const int*, u8)   \
  X(gauss, nppif, nppiFilterGaussBorder_8u_C3R_Ctx, const u8*, int, Size, Point, u8*, int, Size, int, int)   \
  X(pyramid_u8, nppif, nppiFilterGaussPyramidLayerDownBorder_8u_C1R_Ctx, const u8*, int, Size, Point, u8*,   \
    int, Size, float, int, const float*, int)                                                                \
  X(pyramid_f32, nppif, nppiFilterGaussPyramidLayerDownBorder_32f_C1R_Ctx, const float*, int, Size, Point,   \
    float*, int, Size, float, int, const float*, int)                                                        \
  X(to_floats_c1, nppidei, nppiScale_8u32f_C1R_Ctx, const u8*, int, float*, int, Size, float, float)         \
  X(to_floats_c3, nppidei, nppiScale_8u32f_C3R_Ctx, const u8*, int, float*, int, Size, float, float)         \
  X(to_halves, nppidei, nppiConvert_32f16f_C1R_Ctx, const float*, int, Half*, int, Size, int)                \
  X(to_planes, nppidei, nppiCopy_8u_C3P3R_Ctx, const u8*, int, u8* const*, int, Size)                        \
  X(drop_channel, nppidei, nppiSwapChannels_8u_C4C3R_Ctx, const u8*, int, u8*, int, Size, const int*)        \
  X(rgb_of_nv12, nppicc, nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx, const u8* const*, int, u8*, int, Size)           \
  X(bgra_of_nv12, nppicc, nppiNV12ToBGR_8u_P2C4R_Ctx, const u8* const*, int, u8*, int, Size, int, u8)        \
  X(yuv_of_bgra, nppicc, nppiBGRToYCbCr420_709CSC_8u_AC4P3R_Ctx, const u8*, int, u8**, int*, Size)           \
  X(nv12_of_yuv, nppicc, nppiYCbCr420_8u_P3P2R_Ctx, const u8* const*, int*, u8*, int, u8*, int, Size)        \
  X(nv12_of_rgb, nppicc, nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx, const u8*, int, u8**, int*, Size,         \
    const TwistRow*)                                                                                         \
  X(table_in_place, nppicc, nppiLUT_Trilinear_8u_AC4IR_Ctx, u8*, int, Size, std::uint32_t*, u8**, int*)      \
  X(resize, nppig, nppiResize_8u_C3R_Ctx, const u8*, int, Size, Rect, u8*, int, Size, Rect, int)             \
  X(resize_batch, nppig, nppiResizeBatch_8u_C3R_Ctx, Size, Rect, Size, Rect, int, ResizeItem*, unsigned)     \
  X(resize_list, nppig, nppiResizeBatch_8u_C3R_Advanced_Ctx, int, int, Descriptor*, Descriptor*,             \
    ResizeBoxes*, unsigned, int)                                                                             \
  X(warp, nppig, nppiWarpPerspective_8u_C3R_Ctx, const u8*, Size, int, Rect, u8*, int, Rect, const WarpRow*, \
    int)                                                                                                     \
  X(across, nppif, nppiFilterRowBorder_8u_C3R_Ctx, const u8*, int, Size, Point, u8*, int, Size, const int*,  \
    int, int, int, int)                                                                                      \
  X(down, nppif, nppiFilterColumnBorder_8u_C3R_Ctx, const u8*, int, Size, Point, u8*, int, Size, const int*, \
    int, int, int, int)                                                                                      \
  X(across_f32, nppif, nppiFilterRowBorder32f_8u_C3R_Ctx, const u8*, int, Size, Point, u8*, int, Size,       \
    const float*, int, int, int)                                                                             \
  X(down_f32, nppif, nppiFilterColumnBorder32f_8u_C3R_Ctx, const u8*, int, Size, Point, u8*, int, Size,      \
    const float*, int, int, int)                                                                             \
  X(wide_gauss, nppif, nppiFilterGaussAdvancedBorder_8u_C3R_Ctx, const u8*, int, Size, Point, u8*, int,      \
    Size, int, const float*, int)                                                                            \
  X(subtract_from, npps, nppsSubCRev_32s_Sfs_Ctx, const int*, int, int*, std::size_t, int)

}  // namespace pf::bench::npp
