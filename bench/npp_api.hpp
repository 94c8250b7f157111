// The part of NPP's interface that the benchmark calls. It is the same in NPP 12 and 13.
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

inline constexpr int mask_5x5 = 201;
inline constexpr int border_replicate = 2;
inline constexpr int border_mirror = 4;

// X(our name, the library, NPP's name, the parameters before the context)
#define PIXFUSE_NPP_FUNCTIONS(X)                                                                           \
  X(twist, nppicc, nppiColorTwist32f_8u_C3R_Ctx, const u8*, int, u8*, int, Size, const TwistRow*)          \
  X(twist_in_place, nppicc, nppiColorTwist32f_8u_C3IR_Ctx, u8*, int, Size, const TwistRow*)                \
  X(gamma_in_place, nppicc, nppiGammaFwd_8u_C3IR_Ctx, u8*, int, Size)                                      \
  X(gray_of_rgb, nppicc, nppiRGBToGray_8u_C3C1R_Ctx, const u8*, int, u8*, int, Size)                       \
  X(gray_of_rgba, nppicc, nppiRGBToGray_8u_AC4C1R_Ctx, const u8*, int, u8*, int, Size)                     \
  X(to_bytes, nppidei, nppiScale_32f8u_C3R_Ctx, const float*, int, u8*, int, Size, float, float)           \
  X(swap_channels, nppidei, nppiSwapChannels_8u_C3C4R_Ctx, const u8*, int, u8*, int, Size, const int*, u8) \
  X(gauss, nppif, nppiFilterGaussBorder_8u_C3R_Ctx, const u8*, int, Size, Point, u8*, int, Size, int, int) \
  X(pyramid_u8, nppif, nppiFilterGaussPyramidLayerDownBorder_8u_C1R_Ctx, const u8*, int, Size, Point, u8*, \
    int, Size, float, int, const float*, int)                                                              \
  X(pyramid_f32, nppif, nppiFilterGaussPyramidLayerDownBorder_32f_C1R_Ctx, const float*, int, Size, Point, \
    float*, int, Size, float, int, const float*, int)                                                      \
  X(subtract_from, npps, nppsSubCRev_32s_Sfs_Ctx, const int*, int, int*, std::size_t, int)

}  // namespace pf::bench::npp
