// Does each job with NPP. The longer chains have files of their own.
#include "npp.hpp"

#include <array>

#include "npp_library.hpp"

namespace pf::bench {

using namespace npp;

namespace {

/// NPP truncates where pixfuse rounds.
constexpr Tolerance same_formula{.worst = 2};
/// Its borders differ.
constexpr Tolerance same_inside{.mean = 1};
/// Its Gaussian and its gamma curve differ. On random pixels a flat image is off by 16 codes or more.
constexpr Tolerance similar_formula{.mean = 10};

constexpr std::array<float, 5> binomial{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};

struct Twist {
  TwistRow rows[3]{};  // NOLINT(*-avoid-c-arrays)
};

/// The colour matrix for channels in memory order.
Twist twist_for(const Format& format) {
  Twist twist;
  for (int i = 0; i < 9; ++i) twist.rows[i / 3][i % 3] = color_matrix.at(format.order == "bgr" ? 8 - i : i);
  return twist;
}

struct Warp {
  WarpRow rows[3]{};  // NOLINT(*-avoid-c-arrays)
};

Warp keystone_warp() {
  Warp warp;
  for (int i = 0; i < 9; ++i) warp.rows[i / 3][i % 3] = keystone.at(i);
  return warp;
}

/// NPP may load a pixel of four bytes, or a float, as one word; a misaligned one would end the whole run.
bool addressable(const Frame& frame) {
  return frame.shape.format.pixel_bytes() % 4 != 0 || frame.aligned_to(4);
}

/// A contender of one variant, which takes typed pointers.
template <class In = u8, class Out = In>
Contender calling(const char* name, Tolerance tolerance, const auto& run) {
  return {{variant<In, Out>(name, run)}, tolerance};
}

}  // namespace

Contender npp_contender(const Npp& npp, const Site& site, const Workload& row, const Frames& frames) {
  if (!addressable(frames.in) || !addressable(frames.out)) return {};
  const Context on = context_of(site);
  const Size size{frames.in.shape.width, frames.in.shape.height};
  const Size out_size{frames.out.shape.width, frames.out.shape.height};
  const int in_pitch = frames.in.pitch;
  const int out_pitch = frames.out.pitch;
  const Twist twist = twist_for(row.input.format);

  switch (row.job) {
    case Job::matrix:
      return calling("ColorTwist", same_formula, [=, &npp](const u8* in, u8* out) {
        if (in == out) return npp.twist_in_place(on, out, out_pitch, size, twist.rows);
        npp.twist(on, in, in_pitch, out, out_pitch, size, twist.rows);
      });
    case Job::negate:
      return calling<int>("SubCRev", same_formula, [=, &npp](const int* in, int* out) {
        npp.subtract_from(on, in, 255, out, static_cast<std::size_t>(size.width) * size.height, 0);
      });
    case Job::gray:
      return calling("RGBToGray", same_formula, [=, &npp](const u8* in, u8* out) {
        npp.gray_of_rgba(on, in, in_pitch, out, out_pitch, size);
      });
    case Job::pack: {
      const Temporary rgb = temporary(site, size, 3);
      return calling<float, u8>("Scale, SwapChannels", same_formula, [=, &npp](const float* in, u8* out) {
        constexpr std::array<int, 4> bgra{2, 1, 0, 3};
        npp.to_bytes(on, in, in_pitch, rgb.data.get(), rgb.pitch, size, 0, 1);
        npp.swap_channels(on, rgb.data.get(), rgb.pitch, out, out_pitch, size, bgra.data(), 255);
      });
    }
    case Job::pyrdown: {
      const std::shared_ptr<float> taps = upload(site, binomial);
      return calling<float>("GaussPyramidLayerDown", same_inside, [=, &npp](const float* in, float* out) {
        npp.pyramid_f32(on, in, in_pitch, size, {}, out, out_pitch, out_size, 2, 5, taps.get(),
                        border_mirror);
      });
    }
    case Job::blur:
      return calling("FilterGauss", similar_formula, [=, &npp](const u8* in, u8* out) {
        npp.gauss(on, in, in_pitch, size, {}, out, out_pitch, size, mask_5x5, border_replicate);
      });
    case Job::grade: {
      const Temporary rgb = temporary(site, size, 3);
      const Temporary gray = temporary(site, size, 1);
      const std::shared_ptr<float> taps = upload(site, binomial);
      const char* const name = "ColorTwist, GammaFwd, RGBToGray, GaussPyramidLayerDown";
      return calling(name, similar_formula, [=, &npp](const u8* in, u8* out) {
        npp.twist(on, in, in_pitch, rgb.data.get(), rgb.pitch, size, twist.rows);
        npp.gamma_in_place(on, rgb.data.get(), rgb.pitch, size);
        npp.gray_of_rgb(on, rgb.data.get(), rgb.pitch, gray.data.get(), gray.pitch, size);
        npp.pyramid_u8(on, gray.data.get(), gray.pitch, size, {}, out, out_pitch, out_size, 2, 5, taps.get(),
                       border_mirror);
      });
    }
    case Job::widen: {
      const auto as_pixels = [=, &npp](const u8* in, float* out) {
        npp.to_floats_c3(on, in, in_pitch, out, out_pitch, size, 0, 1);
      };
      const auto as_samples = [=, &npp](const u8* in, float* out) {
        npp.to_floats_c1(on, in, in_pitch, out, out_pitch, {3 * size.width, size.height}, 0, 1);
      };
      return {{variant<u8, float>("Scale C3", as_pixels), variant<u8, float>("Scale C1", as_samples)},
              same_formula};
    }
    case Job::warp:
      return calling("WarpPerspective", same_inside,
                     [=, &npp, warp = keystone_warp()](const u8* in, u8* out) {
                       npp.warp(on, in, size, in_pitch, whole(size), out, out_pitch, whole(out_size),
                                warp.rows, filter_linear);
                     });
    case Job::detect:
    case Job::classify:
    case Job::crops:
    case Job::mixed_batch: return tensor_contender(npp, site, row, frames);
    case Job::lut: return lut_contender(npp, site, frames);
    case Job::gaussian: return gaussian_contender(npp, site, frames);
    case Job::invert:
    case Job::raytracer:
    case Job::mandelbrot:
    case Job::other: break;
  }
  return {};
}

}  // namespace pf::bench
