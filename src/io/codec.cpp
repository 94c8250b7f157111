// Chooses a codec, and holds the rules that codecs share.
#include "io/codec.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/fork_guard.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"

namespace pf::io {
namespace {

const std::vector<Codec>& codecs() {
  const ForkGuard fork_guard;
  static const std::vector<Codec> all{png_codec(),  jpeg_codec(), tiff_codec(), webp_codec(), heic_codec(),
                                      avif_codec(), gif_codec(),  bmp_codec(),  pnm_codec(),  pbm_codec(),
                                      pgm_codec(),  ppm_codec(),  pam_codec(),  pfm_codec(),  npy_codec()};
  return all;
}

/// Whether they agree as far as the shorter goes.
bool agrees(std::string_view head, std::string_view magic) {
  const auto [in_head, in_magic] = std::ranges::mismatch(
      head, magic, [](char byte, char wanted) { return wanted == '?' || byte == wanted; });
  return in_head == head.end() || in_magic == magic.end();
}

/// The one that agrees with the head, or an empty one.
std::string_view magic_of(const Codec& codec, std::string_view head) {
  for (const std::string_view magic : codec.magics) {
    if (!agrees(head, magic)) continue;
    const bool is_mere_text =
        head.size() > magic.size() && codec.takes_text != nullptr && is_text(head) && !codec.takes_text(head);
    if (!is_mere_text) return magic;
  }
  return "";
}

}  // namespace

ForeignKind foreign_kind(std::string_view head) {
  const auto is_of = [&](const Codec& codec) { return !magic_of(codec, head).empty(); };
  return std::ranges::any_of(codecs(), is_of) || !damaged_kind(head).empty() ? ForeignKind{}
                                                                             : describe_foreign(head);
}

const Codec& codec_by_content(std::string_view head) {
  if (head.empty()) fail(Error::Kind::file, "the file is empty");
  std::vector<std::string_view> names;
  for (const Codec& codec : codecs()) {
    const std::string_view magic = magic_of(codec, head);
    if (head.size() < magic.size()) fail(Error::Kind::file, "the file is cut short, within its signature");
    if (!magic.empty()) return codec;
    if (!codec.magics.empty()) names.push_back(codec.name);
  }
  if (const std::string_view kind = damaged_kind(head); !kind.empty()) {
    fail(Error::Kind::file, "this is a {} file with a damaged signature", kind);
  }
  fail(Error::Kind::file, "this is {}, not {}", describe_foreign(head).name, one_of(names));
}

const Codec* codec_by_extension(const std::filesystem::path& path) {
  const std::string extension = lowercase(path.extension().string());
  for (const Codec& codec : codecs()) {
    if (std::ranges::count(codec.extensions, extension) != 0) return &codec;
  }
  return nullptr;
}

std::string unknown_extension(const std::filesystem::path& path) {
  std::vector<std::string_view> known;
  for (const Codec& codec : codecs())
    known.insert(known.end(), codec.extensions.begin(), codec.extensions.end());
  if (!path.has_extension()) return fmt::format("no extension tells what to write; add {}", one_of(known));
  return fmt::format("cannot write {} files; use {}", path.extension().string(), one_of(known));
}

void Decoding::check_size(std::uint64_t width, std::uint64_t height) const {
  if (height != 0 && width > options.max_pixels / height) {
    fail(Error::Kind::file,
         "{}x{} is over the limit of {} pixels for an image in a file; --max-pixels raises it", width, height,
         with_commas(options.max_pixels));
  }
}

Image Decoding::allocate(const Shape& shape) const {
  check_size(shape.width, std::uint64_t{1} * shape.height * shape.batch);
  validate(shape);
  if (reserve) reserve(dense_bytes(shape));
  return Image(shape);
}

void check_file_holds(std::uint64_t file_bytes, std::uint64_t least_bytes, const Shape& shape) {
  if (file_bytes < least_bytes) {
    fail(Error::Kind::file, "the file is cut short: {} takes at least {} bytes, and it has {}",
         describe(shape), with_commas(least_bytes), with_commas(file_bytes));
  }
}

Format picture_format(const Shape& shape, std::string_view codec, const NoteHandler& note) {
  const Format& format = shape.format;
  if (shape.batch != 1) {
    fail(Error::Kind::file, "{} holds one image, not a batch of {}; write .npy", codec, shape.batch);
  }
  if (format.channel_count != 0) {
    fail(Error::Kind::file, "{} cannot hold {} channels; write .tif or .npy, or choose some with swizzle",
         codec, format.channels());
  }
  const bool is_code = format.type == SampleType::u8 || format.type == SampleType::u16;
  if (!is_code && !has_full_scale(format) && format.type != SampleType::boolean) {
    fail(Error::Kind::file, "{} cannot hold {} {}; convert with to(u8) or to(u16), or write .tif or .npy",
         codec, type_name(format), format.labels ? "labels" : "samples");
  }
  if (holds_floats(format))
    note(fmt::format("{} samples are clamped to [0, 1] and stored in 8 bits; .npy keeps floats",
                     type_name(format)));
  return standard_format(format.channels(), is_code ? format.type : SampleType::u8);
}

Format without_alpha(const Format& format, const Shape& image, std::string_view codec,
                     const NoteHandler& note) {
  if (format.channels() % 2 == 1) return format;
  note(image.format.alpha == Alpha::none
           ? fmt::format("{} has no room for the last channel, so it is dropped; .tif keeps it", codec)
           : fmt::format("{} has no alpha, so the picture is laid over white; .png keeps it", codec));
  return {.type = format.type, .order = standard_order(format.channels() - 1)};
}

Format in_eight_bits(const Format& format, std::string_view codec, const NoteHandler& note) {
  if (format.type != SampleType::u8) {
    note(fmt::format("{} has 8 bits a sample, so depth is lost; .png keeps it", codec));
  }
  return {.order = format.order};
}

Encoding encoding_for(const Codec& codec, int quality, std::string_view compression) {
  if (quality < 0 || quality > 100) fail(Error::Kind::file, "a quality is from 1 to 100, not {}", quality);
  if (quality != 0 && !codec.has_quality) fail(Error::Kind::file, "{} has no quality to set", codec.name);
  const std::string word = lowercase(compression);
  if (!word.empty() && std::ranges::count(codec.compressions, word) == 0) {
    if (codec.compressions.empty()) fail(Error::Kind::file, "{} has no compression to set", codec.name);
    fail(Error::Kind::file, "{} has no compression '{}'; use {}", codec.name, compression,
         one_of(codec.compressions));
  }
  return {.quality = quality, .compression = word};
}

void check_square(double across, double down, Losses& unread) {
  if (across > 0 && down > 0 && across != down) unread.add("the aspect ratio of its pixels");
}

}  // namespace pf::io
