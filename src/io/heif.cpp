// HEIC and AVIF, which are HEIF files with HEVC or AV1 inside.
#include "io/heif.hpp"

#include "base/fork_guard.hpp"
#include "base/formats.hpp"
#include "io/libheif.hpp"

namespace pf::io {
namespace {

using namespace std::string_view_literals;

/// The file is its boxes, up to something that is none, or starts another file.
std::size_t length(ByteSource& source) {
  std::size_t at = 0;
  while (source.has(at + 8)) {
    const std::string_view name = source.at(at + 4, 4);
    if (at > 0 && (name == "ftyp" || !is_text(name))) break;
    std::uint64_t size = big_at(source.bytes(), at, 4);
    if (size == 0) {  // It has the rest.
      while (source.read_more()) {
      }
      return source.bytes().size();
    }
    if (size == 1)
      size =
          std::uint64_t{big_at(source.at(at + 8, 8), 0, 2) != 0 ? 0xFFFF : big_at(source.bytes(), at + 10, 2)}
              << 32U |
          big_at(source.bytes(), at + 12, 4);
    if (size < 8 || !source.has(at + size)) break;
    at += size;
  }
  return at > 0 ? at : source.bytes().size();
}

Format stored_format(const Shape& shape, const NoteHandler& note) {
  const Format nearest = picture_format(shape, "HEIF", note);
  return standard_format(has_alpha(nearest) ? 4 : 3, nearest.type);
}

Codec codec_of(std::string_view name, std::vector<std::string_view> extensions,
               std::vector<std::string_view> magics, decltype(Codec::encode) encode) {
  return {.name = name,
          .extensions = std::move(extensions),
          .magics = std::move(magics),
          .decode = heif::decode,
          .length = length,
          .stored_format = stored_format,
          .encode = encode,
          .compressions = {"lossy", "lossless"},
          .has_quality = true,
          .holds_icc = true,
          .holds_cicp = true,
          .max_exif_bytes = INT32_MAX - 4,
          .max_xmp_bytes = INT32_MAX};
}

}  // namespace

const SharedLibrary& heif::library() try {
  const ForkGuard fork_guard;
  static const SharedLibrary opened = [] {
    SharedLibrary loaded("libheif.so.1", Error::Kind::file);
    loaded.function<decltype(heif_init)>("heif_init")(nullptr);
    return loaded;
  }();
  return opened;
} catch (const Error& error) {
  fail(Error::Kind::file, "HEIC and AVIF need libheif 1.13 or later, from the package libheif1: {}",
       error.what());
}

Codec avif_codec() { return codec_of("AVIF", {".avif"}, {"\0\0\0?ftypavi?"sv}, heif::encode_avif); }

Codec heic_codec() {
  return codec_of("HEIC", {".heic", ".heif", ".hif"},
                  {"\0\0\0?ftyphe??"sv, "\0\0\0?ftypmif?"sv, "\0\0\0?ftypmsf1"sv}, heif::encode_heic);
}

}  // namespace pf::io
