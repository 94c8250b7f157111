// NPP from nv12 through a 3-D table to nv12. Its table needs four channels, and here they are BGRA.
#include <array>
#include <cmath>

#include "look.hpp"
#include "npp_library.hpp"

namespace pf::bench::npp {
namespace {

/// NPP rounds to 8 bits at each step and repeats chroma. Without the look, a frame is off by over 10 codes.
constexpr Tolerance similar_look{.mean = 3};

using Levels = std::array<u8, look_points>;

u8 code_of(double unit) { return static_cast<u8>(std::lround(255 * unit)); }

Levels even_levels() {
  Levels levels{};
  for (int i = 0; i < look_points; ++i) levels.at(i) = code_of(i / (look_points - 1.0));
  return levels;
}

/// Blue, the first channel, runs fastest.
std::vector<std::uint32_t> look_table(const Levels& levels) {
  std::vector<std::uint32_t> table;
  for (const u8 r : levels) {
    for (const u8 g : levels) {
      for (const u8 b : levels) {
        const auto [red, green, blue] = look(r / 255.0, g / 255.0, b / 255.0);
        table.push_back(code_of(blue) + 0x100U * code_of(green) + 0x10000U * code_of(red));
      }
    }
  }
  return table;
}

/// The steps of one chain, with their temporaries.
struct Steps {
  const Libraries& npp;
  Context on;
  Size size;  ///< Of dense nv12, so that its width is also the pitch.
  std::shared_ptr<std::uint32_t> table;
  Temporary rgb, bgra, luma, cb, cr;

  [[nodiscard]] std::ptrdiff_t pixels() const { return std::ptrdiff_t{size.width} * size.height; }

  void decode_by_rgb(const u8* in) const {
    constexpr std::array order{2, 1, 0, 3};
    const std::array planes{in, in + pixels()};
    npp.rgb_of_nv12(on, planes.data(), size.width, rgb.data.get(), rgb.pitch, size);
    npp.swap_channels(on, rgb.data.get(), rgb.pitch, bgra.data.get(), bgra.pitch, size, order.data(), 255);
  }

  void decode_at_once(const u8* in) const {
    const std::array planes{in, in + pixels()};
    npp.bgra_of_nv12(on, planes.data(), size.width, bgra.data.get(), bgra.pitch, size, space_bt709, 255);
  }

  void apply_table() const {
    static Levels levels = even_levels();
    std::array edges{levels.data(), levels.data(), levels.data()};
    std::array points{look_points, look_points, look_points};
    npp.table_in_place(on, bgra.data.get(), bgra.pitch, size, table.get(), edges.data(), points.data());
  }

  void encode_by_planes(u8* out) const {
    std::array planes{luma.data.get(), cb.data.get(), cr.data.get()};
    std::array pitches{luma.pitch, cb.pitch, cr.pitch};
    npp.yuv_of_bgra(on, bgra.data.get(), bgra.pitch, planes.data(), pitches.data(), size);
    npp.nv12_of_yuv(on, planes.data(), pitches.data(), out, size.width, out + pixels(), size.width, size);
  }

  void encode_by_rgb(u8* out) const {
    constexpr std::array order{2, 1, 0};
    // NOLINTNEXTLINE(*-avoid-c-arrays)
    constexpr TwistRow bt709[]{{0.18259F, 0.61423F, 0.06201F, 16},
                               {-0.10064F, -0.33857F, 0.43922F, 128},
                               {0.43922F, -0.39894F, -0.04027F, 128}};
    std::array planes{out, out + pixels()};
    std::array pitches{size.width, size.width};
    npp.drop_channel(on, bgra.data.get(), bgra.pitch, rgb.data.get(), rgb.pitch, size, order.data());
    npp.nv12_of_rgb(on, rgb.data.get(), rgb.pitch, planes.data(), pitches.data(), size, bt709);
  }
};

}  // namespace

Contender lut_contender(const Libraries& npp, const Site& site, const Frames& frames) {
  const Size size = size_of(frames.in);
  const Size half{size.width / 2, size.height / 2};
  const Steps steps{npp,
                    context_of(site),
                    size,
                    upload(site, look_table(even_levels())),
                    temporary(site, size, 3),
                    temporary(site, size, 4),
                    temporary(site, size, 1),
                    temporary(site, half, 1),
                    temporary(site, half, 1)};

  Contender contender{{}, similar_look};
  const auto add = [&](const char* name, auto decode, auto encode) {
    Variant chain = variant(name, [=](const u8* in, u8* out) {
      (steps.*decode)(in);
      steps.apply_table();
      (steps.*encode)(out);
    });
    chain.captured = false;  // LUT_Trilinear takes its levels in host memory, and may copy them from there.
    contender.variants.push_back(std::move(chain));
  };
  add("NV12ToRGB, SwapChannels, LUT, BGRToYCbCr420, YCbCr420", &Steps::decode_by_rgb,
      &Steps::encode_by_planes);
  add("NV12ToRGB, SwapChannels, LUT, SwapChannels, RGBToNV12", &Steps::decode_by_rgb, &Steps::encode_by_rgb);
  add("NV12ToBGR, LUT, BGRToYCbCr420, YCbCr420", &Steps::decode_at_once, &Steps::encode_by_planes);
  return contender;
}

}  // namespace pf::bench::npp
