// Writes HEIC and AVIF. The planes are made here, so that they are rounded once and follow their tags.
#include <array>

#include "base/formats.hpp"
#include "base/views.hpp"
#include "io/color_tags.hpp"
#include "io/exif.hpp"
#include "io/heif.hpp"
#include "io/libheif.hpp"
#include "io/metadata.hpp"
#include "pixfuse/ops.hpp"

namespace pf::io::heif {
namespace {

constexpr int default_quality = 80;
/// Below this, as in JPEG, chroma has half the width and height.
constexpr int full_chroma_quality = 90;

void check(const heif_error& error) {
  if (error.code != heif_error_Ok) fail(Error::Kind::file, "libheif cannot encode it: {}", error.message);
}

/// Copies one channel into a new plane of the image.
void add_plane(heif_image* image, heif_channel channel, const Format& samples, const Pipeline& choice,
               const ConstView& from) {
  check(HEIF(image_add_plane)(image, channel, from.width, from.height, bit_depth(samples)));
  int pitch = 0;
  std::uint8_t* const plane = HEIF(image_get_plane)(image, channel, &pitch);
  choice.run(from, View{plane, from.width, from.height, pitch, samples});
}

Handle<heif_image> image_of(const ConstView& view, int bits, bool is_lossless, bool has_full_chroma,
                            YuvMatrix matrix) {
  heif_image* made = nullptr;
  check(HEIF(image_create)(view.width, view.height, heif_colorspace_YCbCr,
                           has_full_chroma ? heif_chroma_444 : heif_chroma_420, &made));
  Handle<heif_image> image(made, HEIF(image_release));
  constexpr std::array channels{heif_channel_Y, heif_channel_Cb, heif_channel_Cr};
  const Format samples{.type = view.format.type, .order = "y", .bits = bits};
  if (has_alpha(view.format)) add_plane(made, heif_channel_Alpha, samples, swizzle("a"), view);
  if (is_lossless) {
    for (int i = 0; i < 3; ++i)
      add_plane(made, channels.at(i), samples, swizzle(std::string_view("gbr").substr(i, 1)), view);
    return image;
  }
  Format format = Format::parse(has_full_chroma ? "yuv444p full" : "yuv420p full center");
  std::tie(format.type, format.bits, format.matrix) = std::tie(samples.type, bits, matrix);
  Image yuv(Shape{view.width, view.height, format});
  Pipeline().run(view, yuv);
  ConstView plane{yuv.data(), view.width, view.height, {}, samples};
  for (const heif_channel channel : channels) {
    add_plane(made, channel, samples, {}, plane);
    plane.data = static_cast<const std::byte*>(plane.data) + dense_bytes(plane.shape());
    if (!has_full_chroma)
      std::tie(plane.width, plane.height) = std::pair((view.width + 1) / 2, (view.height + 1) / 2);
  }
  return image;
}

/// Each encoder knows some of these parameters.
std::unique_ptr<heif_encoder, void (*)(heif_encoder*)> encoder_for(heif_context* context, bool is_avif,
                                                                   int quality, bool has_full_chroma) {
  heif_encoder* found = nullptr;
  if (HEIF(context_get_encoder_for_format)(context, is_avif ? heif_compression_AV1 : heif_compression_HEVC,
                                           &found)
          .code != heif_error_Ok) {
    fail(
        Error::Kind::file,
        "libheif has no encoder for {}; install the package libheif-plugin-{}, or write another kind of file",
        is_avif ? "AVIF" : "HEIC", is_avif ? "aomenc" : "x265");
  }
  std::unique_ptr<heif_encoder, void (*)(heif_encoder*)> encoder(found, HEIF(encoder_release));
  check(quality == 0 ? HEIF(encoder_set_lossless)(found, 1)
                     : HEIF(encoder_set_lossy_quality)(found, quality));
  HEIF(encoder_set_parameter)(found, "chroma", has_full_chroma ? "444" : "420");
  HEIF(encoder_set_parameter)(found, is_avif ? "speed" : "preset", is_avif ? "8" : "fast");
  return encoder;
}

void write_out(heif_context* context, std::FILE* file) {
  const auto write = [](heif_context*, const void* data, std::size_t size, void* to) {
    std::fwrite(data, 1, size, static_cast<std::FILE*>(to));  // The caller learns of a failure from the file.
    return heif_error{heif_error_Ok, heif_suberror_Unspecified, ""};
  };
  heif_writer writer{.writer_api_version = 1, .write = write};
  check(HEIF(context_write)(context, &writer, file));
}

void encode(const ConstView& view, const Encoding& encoding, std::FILE* file, bool is_avif) {
  // Viewers do not turn such a file by its EXIF data.
  if (const std::string& data = encoding.metadata.exif; !data.empty() && exif::orientation(data) > 1) {
    const Image upright = turn_for(exif::orientation(data))(view);
    Encoding turned = encoding;
    turned.metadata.exif = exif::for_picture(exif::made_upright(data), upright.width(), upright.height());
    turned.metadata.xmp = xmp_made_upright(turned.metadata.xmp);
    return encode(upright.view().resolved(), turned, file, is_avif);
  }
  const bool is_lossless = encoding.compression == "lossless";
  if (is_lossless && encoding.quality != 0) fail(Error::Kind::file, "a lossless file has no quality to set");
  const int quality = is_lossless ? 0 : (encoding.quality != 0 ? encoding.quality : default_quality);
  const bool has_full_chroma = is_lossless || quality >= full_chroma_quality;
  // Every decoder reads ten bits, but an older libheif ends the process when it gives them to AV1.
  constexpr std::uint32_t version_1_17 = 0x01'11'00'00;
  const bool needs_twelve = is_lossless || (is_avif && HEIF(get_version_number)() < version_1_17);
  const int bits = view.format.type == SampleType::u8 ? 0 : (needs_twelve ? 12 : 10);
  const Metadata& metadata = encoding.metadata;
  const ColorSpace space =
      cicp_of(metadata.color_chunks)
          .value_or(metadata.icc.empty() ? ColorSpace{} : ColorSpace{h273::unspecified, h273::unspecified});
  const bool is_wide = space.primaries == h273::bt2020;

  const Context context = new_context();
  const auto encoder = encoder_for(context.get(), is_avif, quality, has_full_chroma);
  const Handle<heif_image> image =
      image_of(view, bits, is_lossless, has_full_chroma, is_wide ? YuvMatrix::bt2020 : YuvMatrix::bt601);
  const Nclx nclx(HEIF(nclx_color_profile_alloc)(), HEIF(nclx_color_profile_free));
  check(HEIF(nclx_color_profile_set_color_primaries)(nclx.get(), space.primaries));
  check(HEIF(nclx_color_profile_set_transfer_characteristics)(nclx.get(), space.transfer));
  nclx->matrix_coefficients = is_wide ? heif_matrix_coefficients_ITU_R_BT_2020_2_non_constant_luminance
                                      : heif_matrix_coefficients_ITU_R_BT_601_6;
  if (is_lossless) nclx->matrix_coefficients = heif_matrix_coefficients_RGB_GBR;
  nclx->full_range_flag = 1;
  check(HEIF(image_set_nclx_color_profile)(image.get(), nclx.get()));
  if (!metadata.icc.empty())
    check(HEIF(image_set_raw_color_profile)(image.get(), "prof", metadata.icc.data(), metadata.icc.size()));

  const std::unique_ptr<heif_encoding_options, void (*)(heif_encoding_options*)> options(
      HEIF(encoding_options_alloc)(), HEIF(encoding_options_free));
  options->output_nclx_profile = nclx.get();
  options->save_two_colr_boxes_when_ICC_and_nclx_available = 1;
  options->macOS_compatibility_workaround_no_nclx_profile = 0;
  heif_image_handle* encoded = nullptr;
  check(HEIF(context_encode_image)(context.get(), image.get(), encoder.get(), options.get(), &encoded));
  const Handle<heif_image_handle> handle(encoded, HEIF(image_handle_release));
  const auto attach = [&](auto add, const std::string& data) {
    if (!data.empty()) check(add(context.get(), encoded, data.data(), static_cast<int>(data.size())));
  };
  attach(HEIF(context_add_exif_metadata), metadata.exif);
  attach(HEIF(context_add_XMP_metadata), metadata.xmp);
  write_out(context.get(), file);
}

}  // namespace

void encode_avif(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  encode(view, encoding, file, true);
}
void encode_heic(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  encode(view, encoding, file, false);
}

}  // namespace pf::io::heif
