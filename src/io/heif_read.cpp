// Reads the primary image of a HEIF file, which libheif turns upright.

#include "base/formats.hpp"
#include "io/color_tags.hpp"
#include "io/exif.hpp"
#include "io/heif.hpp"
#include "io/libheif.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::io::heif {
namespace {

/// Throws an error of libheif, in the words that suit the kind of file.
class Checker {
 public:
  explicit Checker(std::string_view file)
      : is_avif_(file.substr(0, 64).find("avi") != std::string_view::npos) {}

  void operator()(const heif_error& error) const {
    if (error.code == heif_error_Ok) return;
    if (error.code == heif_error_Memory_allocation_error && error.subcode == heif_suberror_Unspecified)
      throw std::bad_alloc();
    if (HEIF(have_decoder_for_format)(is_avif_ ? heif_compression_AV1 : heif_compression_HEVC) == 0) {
      fail(Error::Kind::file, "libheif has no decoder for {}; install the package libheif-plugin-{}",
           is_avif_ ? "AVIF" : "HEIC", is_avif_ ? "dav1d" : "libde265");
    }
    fail(Error::Kind::file, "bad {}: {}", is_avif_ ? "AVIF" : "HEIC", error.message);
  }

 private:
  bool is_avif_;
};

/// Behind a number that says where they start. libheif has turned the picture already.
std::string upright_exif(std::string_view block) try {
  return exif::made_upright(bytes_at(block, std::size_t{4} + big_at(block, 0, 4)));
} catch (const Error&) {
  return std::string(block);  // `load` notes the damage.
}

void read_blocks(const heif_image_handle* handle, Decoded& decoded, const Checker& check) {
  std::vector<heif_item_id> ids(HEIF(image_handle_get_number_of_metadata_blocks)(handle, nullptr));
  HEIF(image_handle_get_list_of_metadata_block_IDs)(handle, nullptr, ids.data(),
                                                    static_cast<int>(ids.size()));
  for (const heif_item_id id : ids) {
    std::string block(HEIF(image_handle_get_metadata_size)(handle, id), '\0');
    if (!block.empty()) check(HEIF(image_handle_get_metadata)(handle, id, block.data()));
    if (HEIF(image_handle_get_metadata_type)(handle, id) == std::string_view("Exif")) {
      decoded.metadata.exif = upright_exif(block);
    } else if (HEIF(image_handle_get_metadata_content_type)(handle, id) ==
               std::string_view("application/rdf+xml")) {
      decoded.metadata.xmp = std::move(block);
    } else {
      decoded.unread.add("metadata of an unknown kind");
    }
  }
}

/// The file's codes for its colours come before those in the stream. A profile comes before both, but for
/// HDR.
void read_colors(const heif_image_handle* handle, const heif_image* image, Decoded& decoded,
                 const Checker& check) {
  std::string& icc = decoded.metadata.icc;
  icc.resize(HEIF(image_handle_get_raw_color_profile_size)(handle));
  if (!icc.empty()) check(HEIF(image_handle_get_raw_color_profile)(handle, icc.data()));
  heif_color_profile_nclx* found = nullptr;
  if (HEIF(image_handle_get_nclx_color_profile)(handle, &found).code != heif_error_Ok &&
      HEIF(image_get_nclx_color_profile)(image, &found).code != heif_error_Ok)
    return;
  const Nclx nclx(found, HEIF(nclx_color_profile_free));
  const ColorSpace space{nclx->color_primaries, nclx->transfer_characteristics};
  if (icc.empty() || space.is_hdr()) decoded.metadata.color_chunks = chunks_as_shown(space);
  if (nclx->matrix_coefficients == heif_matrix_coefficients_RGB_GBR) decoded.lossless = "lossless";
}

}  // namespace

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  const Checker check(bytes);
  const Context context = new_context();
  check(HEIF(context_read_from_memory_without_copy)(context.get(), bytes.data(), bytes.size(), nullptr));
  heif_image_handle* primary = nullptr;
  check(HEIF(context_get_primary_image_handle)(context.get(), &primary));
  const Handle<heif_image_handle> handle(primary, HEIF(image_handle_release));

  const bool has_alpha = HEIF(image_handle_has_alpha_channel)(primary) != 0;
  const int bits = HEIF(image_handle_get_luma_bits_per_pixel)(primary);
  Format format = standard_format(has_alpha ? 4 : 3, bits > 8 ? SampleType::u16 : SampleType::u8);
  if (has_alpha && HEIF(image_handle_is_premultiplied_alpha)(primary) != 0)
    format.alpha = Alpha::premultiplied;
  const Shape shape{HEIF(image_handle_get_width)(primary), HEIF(image_handle_get_height)(primary), format};
  Decoded decoded{
      .image = decoding.allocate(shape),
      .orientation = 1,
      .pages = static_cast<std::uint64_t>(HEIF(context_get_number_of_top_level_images)(context.get()))};
  if (decoding.reserve) decoding.reserve(2 * decoded.image.bytes());  // For libheif's planes and pixels.

  constexpr std::array chromas{heif_chroma_interleaved_RGB, heif_chroma_interleaved_RGBA,
                               heif_chroma_interleaved_RRGGBB_LE, heif_chroma_interleaved_RRGGBBAA_LE};
  heif_image* made = nullptr;
  check(HEIF(decode_image)(primary, &made, heif_colorspace_RGB,
                           chromas.at((bits > 8 ? 2 : 0) + (has_alpha ? 1 : 0)), nullptr));
  const Handle<heif_image> image(made, HEIF(image_release));
  int pitch = 0;
  const std::uint8_t* const pixels = HEIF(image_get_plane_readonly)(made, heif_channel_interleaved, &pitch);
  if (pixels == nullptr || HEIF(image_get_width)(made, heif_channel_interleaved) != shape.width ||
      HEIF(image_get_height)(made, heif_channel_interleaved) != shape.height)
    fail(Error::Kind::file, "bad HEIF: its picture is not of the size that its header gives");
  if (bits > 8) format.bits = HEIF(image_get_bits_per_pixel_range)(made, heif_channel_interleaved) % 16;
  Pipeline().run(ConstView{pixels, shape.width, shape.height, pitch, format}, decoded.image,
                 {.threads = decoding.threads});

  read_colors(primary, made, decoded, check);
  read_blocks(primary, decoded, check);
  if (HEIF(image_handle_get_number_of_auxiliary_images)(primary, LIBHEIF_AUX_IMAGE_FILTER_OMIT_ALPHA) > 0)
    decoded.unread.add("a depth map, a gain map or a matte");
  if (bits > 10 && decoded.lossless.empty())
    decoded.unread.add(fmt::format("the depth of its {}-bit samples", bits));
  const std::string_view brand = bytes.substr(8, 4);
  decoded.is_animated = brand == "avis" || brand == "msf1" || brand.starts_with("hev");
  if (decoded.is_animated) decoded.unread.add("its animation");
  return decoded;
}

}  // namespace pf::io::heif
