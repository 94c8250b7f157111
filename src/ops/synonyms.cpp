// Names from OpenCV, Pillow, torchvision, ffmpeg and everyday speech.
#include "ops/synonyms.hpp"

#include <fmt/core.h>

#include <array>
#include <string>

#include "base/strings.hpp"

namespace pf::ops {
namespace {

struct Synonyms {
  std::string_view names, ops;
};

constexpr std::array synonyms = std::to_array<Synonyms>({
    {"blur smooth soften lowpass gauss gaussianblur gaussianfilter gblur", "'gaussian' or 'box'"},
    {"average avg", "'mean', or 'box' for a blur"},
    {"equalizehist histeq", "'equalize'"},
    {"calchist", "'histogram'"},
    {"std stdev", "'stddev'"},
    {"otsu", "'threshold(otsu)'"},
    {"boxblur boxfilter avgblur uniformfilter", "'box'"},
    {"denoise despeckle medianblur medianfilter", "'median' or 'bilateral'"},
    {"bilateralfilter smartblur", "'bilateral'"},
    {"scale rescale shrink enlarge zoom thumbnail downscale upscale downsample upsample resample interpolate "
     "fit",
     "'resize'"},
    {"grayscale greyscale luma luminance mono desaturate tograyscale rgbtograyscale", "'gray'"},
    {"negate negative inverse bitwisenot", "'invert'"},
    {"mirror flop hflip vflip fliplr flipud horizontalflip verticalflip", "'flip'"},
    {"turn rot90 rotation", "'rotate'"},
    {"edge edges gradient canny scharr findedges", "'sobel'"},
    {"convolve convolution conv conv2d filter filter2d kernel laplacian emboss", "'correlate'"},
    {"unsharp unsharpmask", "'sharpen'"},
    {"convert cast astype totensor cvtcolor format", "'to'"},
    {"extend border copymakeborder expand", "'pad'"},
    {"cut trim roi extract", "'crop'"},
    {"affine translate shift shear skew", "'warp_affine'"},
    {"perspective homography", "'warp_perspective'"},
    {"undistort gridsample displace", "'remap'"},
    {"composite alphacomposite", "'over'"},
    {"paste watermark logo stamp", "'overlay'"},
    {"unsharpmask usm", "'unsharp'"},
    {"colourspace zscale icc profile", "'colorspace'"},
    {"tonemapping hdr sdr", "'tonemap'"},
    {"blend lerp addweighted dissolve", "'mix'"},
    {"binarize binarise", "'threshold'"},
    {"exposure brighten darken lighten gain", "'brightness'"},
    {"clip limit", "'clamp'"},
    {"lut3d haldclut applylut curves", "'lut'"},
    {"debayer bayer", "'demosaic'"},
    {"minfilter minimum open opening", "'erode'"},
    {"maxfilter maximum close closing", "'dilate'"},
    {"colormatrix colorchannelmixer recomb sepia", "'matrix'"},
    {"channels permute reorder bgr", "'swizzle'"},
    {"colorjitter jitter", "'color_jitter'"},
    {"randaugment randaug autoaugment", "'rand_augment'"},
    {"trivialaugment trivialaugmentwide", "'trivial_augment'"},
    {"randomerasing cutout", "'random_erase'"},
    {"randomrotation", "'random_affine'"},
    {"randomhorizontalflip randomverticalflip", "'random_flip'"},
    {"tile tiles unfold patches", "'patchify'"},
    {"glsl lambda expr fx", "'map'"},
});

}  // namespace

std::optional<std::string_view> op_meant_by(std::string_view name) {
  std::string word = lowercase(name);
  std::erase_if(word, [](char c) { return c == '_' || c == ' '; });
  for (const auto& [names, ops] : synonyms) {
    if (fmt::format(" {} ", names).find(fmt::format(" {} ", word)) != std::string::npos) return ops;
  }
  return std::nullopt;
}

}  // namespace pf::ops
