// Joins files to codecs.
#include "io/transfer.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "base/host_shortage.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "io/atomic_files.hpp"
#include "io/color_conversion.hpp"
#include "io/icc.hpp"
#include "io/metadata.hpp"
#include "io/palette.hpp"
#include "io/sequence.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {
namespace {

io::Place place_of(const std::filesystem::path& path) {
  if (path.empty()) fail(Error::Kind::file, "the file's name is empty");
  return {path};
}

/// Throws whatever the codec would throw before it allocates, at the cost of the few pages that it looks at.
/// Pixels are never decoded from a mapping, where a file that shrinks meanwhile would end the process.
void check_header(std::FILE* file, std::size_t size, const io::Codec& codec, const ReadOptions& options) {
  void* const address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  if (address == MAP_FAILED) return;
  const std::shared_ptr<void> mapping(address, [size](void* start) { munmap(start, size); });
  struct Passed {};
  io::Decoding trial{options, [](std::size_t) { throw Passed(); }};
  trial.options.on_note = [](const std::string&) {};
  try {
    codec.decode({static_cast<const char*>(address), size}, trial);
  } catch (const Passed&) {
    return;
  }
}

Image image_of(const io::Decoded& decoded, const ReadOptions& options) {
  if (options.all_frames && decoded.image.shape().batch == 1 && (decoded.is_animated || decoded.pages > 1))
    fail(Error::Kind::file, "all frames are read only of GIF and WebP, and this is {}", decoded.codec->name);
  return decoded.image;
}

/// Brings a picture to sRGB, unless the file can say what its colours are. Null if its pixels stay.
std::shared_ptr<const Pipeline> fit_colors(const io::Codec& codec, const Shape& stored, const Format& given,
                                           Metadata& metadata) try {
  const io::ColorTags tags = io::color_tags_of(metadata);
  const bool has_palette = !metadata.palette.empty() && io::can_index(given);
  if (holds_colors(codec, stored, tags, has_palette) || !has_full_scale(given) || given.channel_count != 0 ||
      io::icc::is_for_inks(tags.icc))
    return nullptr;
  if (has_palette) metadata.palette = io::converted_palette(metadata.palette, tags, {});
  auto conversion = has_palette ? nullptr : io::color_conversion(tags, {}, given);
  io::retag(metadata, {});
  return conversion;
} catch (const Error&) {
  return nullptr;  // A note will say that the tags are dropped.
}

}  // namespace

void io::print_note(const std::string& note) { std::fprintf(stderr, "pixfuse: note: %s\n", note.c_str()); }

std::string io::read_whole(std::FILE* file, const Decoding& decoding) {
  constexpr std::size_t large_file = 32 << 20, first_piece = 64 << 10;
  std::string bytes;
  io::read_up_to(file, io::signature_bytes, bytes);  // A foreign file may be huge, or endless.
  const io::Codec& codec = io::codec_by_content(bytes);

  struct stat status{};
  const std::size_t size = fstat(fileno(file), &status) == 0 ? status.st_size : 0;  // 0 for a pipe.
  if (size > large_file && std::ftell(file) == std::ssize(bytes)) {
    check_header(file, size, codec, decoding.options);
  }
  // With a byte more than the file has, one read also finds its end.
  for (std::size_t room = 0; std::feof(file) == 0;) {
    const std::size_t more = room > 0 ? room : size > 0 ? size + 1 : first_piece;
    if (decoding.reserve) decoding.reserve(more);
    room += more;
    io::read_up_to(file, room, bytes);
  }
  return bytes;
}

NoteHandler io::notes_about(const Place& place, const NoteHandler& on_note) {
  return [name = place.name, on_note](const std::string& text) {
    const std::string note = fmt::format("{}: {}", name, text);
    on_note ? on_note(note) : print_note(note);
  };
}

io::Decoded io::load_bytes(std::string_view bytes, const Decoding& decoding) {
  if (decoding.options.shrink_to < 0) {
    fail(Error::Kind::file, "cannot shrink to {} pixels; 0 never shrinks", decoding.options.shrink_to);
  }
  const Codec& codec = codec_by_content(bytes.substr(0, signature_bytes));
  const std::string& profile = decoding.options.profile;
  const std::optional<ColorTags> wanted =
      profile.empty() ? std::nullopt : std::optional(color_tags_named(profile));
  Decoding own = decoding;
  own.takes_inks |= wanted.has_value();
  Decoded decoded = codec.decode(bytes, own);
  decoded.codec = &codec;
  account_for_rest(bytes, decoded, decoding);
  const std::uint64_t all = decoded.pages + decoded.further_pictures;
  const bool waits_for_ffmpeg = decoded.is_animated && decoding.options.all_frames;
  if (all > 1 && decoded.image.shape().batch == 1 && !waits_for_ffmpeg)
    decoding.note(fmt::format("only the first of its {} pages or frames is read", with_commas(all)));
  if (decoded.further_pictures > 0) decoded.unread.add(counted(decoded.further_pictures, "further picture"));
  settle_metadata(decoded, decoding);
  if (wanted) convert_colors(decoded.image, decoded.metadata, *wanted, decoding.threads);
  if (Metadata* metadata = decoding.options.metadata) {
    *metadata = decoded.metadata;
    if (!decoding.options.all_metadata) metadata->xmp = metadata->iptc = "";
  }
  if (decoding.options.axes != nullptr) *decoding.options.axes = decoded.axes;
  if (decoding.options.batch_shape != nullptr) *decoding.options.batch_shape = decoded.batch_extents;
  return decoded;
}

io::Decoded io::load(const Place& place, const Decoding& decoding) {
  return load(place, naming(place, [&] { return open_to_read(place); }).get(), decoding);
}

io::Decoded io::load(const Place& place, std::FILE* file, const Decoding& decoding) {
  return naming(place, [&] {
    Decoding named = decoding;
    named.options.on_note = notes_about(place, decoding.options.on_note);
    std::string bytes = read_whole(file, named);
    Decoded decoded = load_bytes(bytes, named);
    if (decoded.is_deferred) decoded.file = std::move(bytes);
    return decoded;
  });
}

Image read(const std::filesystem::path& path, const ReadOptions& options) {
  const io::Decoded decoded = io::load(place_of(path), {options});
  return io::naming(place_of(path), [&] { return image_of(decoded, options); });
}

Image decode(std::string_view bytes, const ReadOptions& options) {
  return reporting_shortage([&] {
    io::Decoding decoding{options};
    if (!options.on_note) decoding.options.on_note = io::print_note;
    return image_of(io::load_bytes(bytes, decoding), options);
  });
}

void write(const std::filesystem::path& path, const ConstView& view, const WriteOptions& options) {
  const io::Place place = place_of(path);
  const io::Codec* codec = io::codec_by_extension(path);
  if (codec == nullptr) fail(Error::Kind::file, "{}: {}", place.name, io::unknown_extension(path));
  ConstView pixels = io::naming(place, [&] { return view.resolved(); });
  if (pixels.data == nullptr)
    fail(Error::Kind::view, "{}: the data of the view to write is null", place.name);
  const std::string& palette = options.metadata.palette;
  io::naming(place, [&] { io::check_palette(palette); });
  if (!palette.empty() && io::can_index(pixels.format) && pixels.batch == 1 && !io::is_array(codec) &&
      !holds_palette(*codec, io::has_alpha(palette))) {
    const Image indices = Image::copy_of(pixels, Device::cpu(), options.stream);
    return write(path, io::expand(palette, indices.view().resolved()), options);
  }
  Shape stored = pixels.shape();
  const NoteHandler note = io::notes_about(place, options.on_note);
  stored.format = io::naming(place, [&] { return codec->stored_format(stored, note); });

  io::Encoding encoding =
      io::naming(place, [&] { return io::encoding_for(*codec, options.quality, options.compression); });
  Metadata metadata = options.metadata;
  const std::shared_ptr<const Pipeline> to_srgb = fit_colors(*codec, stored, pixels.format, metadata);
  encoding.metadata = io::naming(place, [&] { return io::metadata_for(*codec, stored, metadata, note); });
  encoding.batch_extents = options.batch_shape;
  if (!options.batch_shape.empty()) encoding.source_axes = "n";

  Image on_host;
  if (on_gpu(pixels.device)) pixels = on_host = Image::copy_of(pixels, Device::cpu(), options.stream);
  Image converted;
  if (to_srgb || pixels.format != stored.format) {
    converted = Image(stored);
    (to_srgb ? *to_srgb : Pipeline()).run(pixels, converted, {.flatten = true});
    pixels = converted;
  }
  io::AtomicFiles files({&place, 1});
  files.write(0, [&](std::FILE* file) { codec->encode(pixels.resolved(), encoding, file); });
  files.commit();
}

}  // namespace pf
