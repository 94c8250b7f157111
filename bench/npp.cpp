// Finds NPP, and does each job with it.
#include "npp.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/arithmetic.hpp"
#include "npp_api.hpp"

namespace pf::bench {

using namespace npp;
namespace fs = std::filesystem;

/// One of NPP's functions, which throws when it fails.
template <class... Parameters>
class NppFunction {
 public:
  NppFunction(const cuda::SharedLibrary& library, const char* name)
      : name_(name), function_(library.function<Status(Parameters..., Context)>(name)) {}

  void operator()(const Context& context, Parameters... arguments) const {
    if (const Status status = function_(arguments..., context); status < 0)
      fail(Error::Kind::device, "{} failed with status {}", name_, status);
  }

 private:
  const char* name_;
  Status (*function_)(Parameters..., Context);
};

struct Npp {
  cuda::SharedLibrary nppc;  // First, because the others ask the loader for it by its bare name.
  cuda::SharedLibrary nppicc, nppidei, nppif, npps;
#define PIXFUSE_NPP_IMPORT(name, library, theirs, ...) NppFunction<__VA_ARGS__> name{library, #theirs};
  PIXFUSE_NPP_FUNCTIONS(PIXFUSE_NPP_IMPORT)
#undef PIXFUSE_NPP_IMPORT
};

namespace {

/// NPP truncates where pixfuse rounds.
constexpr Tolerance same_formula{.worst = 2};
/// Its borders differ.
constexpr Tolerance same_inside{.mean = 1};
/// Its Gaussian and its gamma curve differ. On random pixels a flat image is off by 16 codes or more.
constexpr Tolerance similar_formula{.mean = 10};

constexpr std::array<float, 5> binomial{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};

Context context_of(const Site& site) {
  const cuda::Specs& specs = site.gpu.specs();
  return {.stream = site.stream.handle(),
          .device = 0,
          .multiprocessors = specs.multiprocessors,
          .resident_threads = specs.resident_threads,
          .block_threads = 1024,
          .block_shared_bytes = std::size_t{48} << 10U,
          .major = specs.architecture / 10,
          .minor = specs.architecture % 10,
          .stream_flags = cuda::stream_non_blocking};
}

struct Twist {
  TwistRow rows[3]{};  // NOLINT(*-avoid-c-arrays)
};

/// The colour matrix for channels in memory order.
Twist twist_for(const Format& format) {
  Twist twist;
  for (int i = 0; i < 9; ++i) twist.rows[i / 3][i % 3] = color_matrix.at(format.order == "bgr" ? 8 - i : i);
  return twist;
}

struct Temporary {
  int pitch;
  std::shared_ptr<u8> data;
};

Temporary temporary(const Site& site, Size size, int channels) {
  const int pitch = round_up(size.width * channels, buffer_alignment);
  return {pitch,
          std::static_pointer_cast<u8>(site.gpu.allocate(static_cast<std::size_t>(pitch) * size.height))};
}

std::shared_ptr<float> taps_on_device(const Site& site) {
  const std::shared_ptr<void> taps = site.gpu.allocate(sizeof binomial);
  site.stream.copy(binomial.data(), taps.get(), sizeof binomial);
  return std::static_pointer_cast<float>(taps);
}

/// NPP may load a pixel of four bytes, or a float, as one word; a misaligned one would end the whole run.
bool addressable(const Frame& frame) {
  return frame.shape.format.pixel_bytes() % 4 != 0 || frame.aligned_to(4);
}

/// A contender of one variant, which takes typed pointers.
template <class In = u8, class Out = In>
Contender calling(const char* name, Tolerance tolerance, const auto& run) {
  const auto call = [run](const ConstView& in, const View& out) {
    run(static_cast<const In*>(in.data), static_cast<Out*>(out.data));
  };
  return {{{name, call}}, tolerance};
}

}  // namespace

std::shared_ptr<const Npp> open_npp(const std::string& folder) {
  std::vector<fs::path> folders{folder};
  if (folder.empty()) {
    if (const char* home = std::getenv("CUDA_HOME")) folders.push_back(fs::path(home) / "lib64");
    folders.emplace_back("/usr/local/cuda/lib64");
  }
  std::string first_reason;
  for (int major = cuda::driver_version() < 13'000 ? 12 : 13; major >= 12; --major) {
    for (const fs::path& place : folders) {
      const auto open = [&](const char* name) {
        return cuda::SharedLibrary(place / fmt::format("lib{}.so.{}", name, major));
      };
      try {
        return std::make_shared<Npp>(
            Npp{open("nppc"), open("nppicc"), open("nppidei"), open("nppif"), open("npps")});
      } catch (const Error& error) {
        if (first_reason.empty()) first_reason = error.what();
      }
    }
  }
  fail(Error::Kind::device, "NPP 12 or 13 was not found ({}); name its folder with --npp", first_reason);
}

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
      const std::shared_ptr<float> taps = taps_on_device(site);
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
      const std::shared_ptr<float> taps = taps_on_device(site);
      const char* const name = "ColorTwist, GammaFwd, RGBToGray, GaussPyramidLayerDown";
      return calling(name, similar_formula, [=, &npp](const u8* in, u8* out) {
        npp.twist(on, in, in_pitch, rgb.data.get(), rgb.pitch, size, twist.rows);
        npp.gamma_in_place(on, rgb.data.get(), rgb.pitch, size);
        npp.gray_of_rgb(on, rgb.data.get(), rgb.pitch, gray.data.get(), gray.pitch, size);
        npp.pyramid_u8(on, gray.data.get(), gray.pitch, size, {}, out, out_pitch, out_size, 2, 5, taps.get(),
                       border_mirror);
      });
    }
  }
  return {};
}

}  // namespace pf::bench
