// NPP's three ways to a wide Gaussian blur.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "npp_library.hpp"

namespace pf::bench::npp {
namespace {

/// NPP truncates after each axis, and its borders differ.
constexpr Tolerance similar_blur{.mean = 1.5};

constexpr int radius = 3 * gaussian_sigma;
constexpr int span = 2 * radius + 1;

std::vector<int> whole_taps() {
  std::vector<int> taps;
  for (int i = -radius; i <= radius; ++i)
    taps.push_back(
        static_cast<int>(std::lround(4096 * std::exp(-0.5 * i * i / (gaussian_sigma * gaussian_sigma)))));
  return taps;
}

}  // namespace

Contender gaussian_contender(const Libraries& npp, const Site& site, const Frames& frames) {
  const Context on = context_of(site);
  const Size size = size_of(frames.in);
  const int in_pitch = frames.in.pitch;
  const int out_pitch = frames.out.pitch;
  const Temporary rows = temporary(site, size, 3);

  const std::vector<int> taps = whole_taps();
  const int sum = std::reduce(taps.begin(), taps.end());
  std::vector<float> fractions(span);
  std::ranges::transform(taps, fractions.begin(),
                         [&](int tap) { return static_cast<float>(1.0 * tap / sum); });
  const std::shared_ptr<int> ints = upload(site, taps);
  const std::shared_ptr<float> floats = upload(site, fractions);

  const auto with_floats = [=, &npp](const u8* in, u8* out) {
    npp.across_f32(on, in, in_pitch, size, {}, rows.data.get(), rows.pitch, size, floats.get(), span, radius,
                   border_replicate);
    npp.down_f32(on, rows.data.get(), rows.pitch, size, {}, out, out_pitch, size, floats.get(), span, radius,
                 border_replicate);
  };
  const auto with_ints = [=, &npp](const u8* in, u8* out) {
    npp.across(on, in, in_pitch, size, {}, rows.data.get(), rows.pitch, size, ints.get(), span, radius, sum,
               border_replicate);
    npp.down(on, rows.data.get(), rows.pitch, size, {}, out, out_pitch, size, ints.get(), span, radius, sum,
             border_replicate);
  };
  Variant at_once = variant("FilterGaussAdvanced", [=, &npp](const u8* in, u8* out) {
    npp.wide_gauss(on, in, in_pitch, size, {}, out, out_pitch, size, span, floats.get(), border_replicate);
  });
  at_once.captured = false;  // It takes no scratch buffer, and may allocate one.
  return {{variant("FilterRow32f, FilterColumn32f", with_floats),
           variant("FilterRow, FilterColumn", with_ints), at_once},
          similar_blur};
}

}  // namespace pf::bench::npp
