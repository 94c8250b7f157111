// Joins files to codecs.
#include "io/transfer.hpp"

#include <cstdint>

#include "base/views.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {
namespace {

io::Place place_of(const std::filesystem::path& path) {
  if (path.empty()) fail(Error::Kind::file, "the file's name is empty");
  return {path};
}

}  // namespace

NoteHandler io::notes_about(const Place& place, const NoteHandler& on_note) {
  return [name = place.name, on_note](const std::string& text) {
    const std::string note = fmt::format("{}: {}", name, text);
    on_note ? on_note(note) : void(std::fprintf(stderr, "pixfuse: note: %s\n", note.c_str()));
  };
}

io::Decoded io::load(const Place& place, const Decoding& decoding) {
  return load(place, naming(place, [&] { return open_to_read(place); }).get(), decoding);
}

io::Decoded io::load(const Place& place, std::FILE* file, const Decoding& decoding) {
  return naming(place, [&] {
    std::string bytes;
    read_up_to(file, signature_bytes, bytes);  // A foreign file may be huge, or endless.
    const Codec& codec = codec_by_content(bytes);
    read_up_to(file, SIZE_MAX, bytes);

    Decoding named = decoding;
    named.options.on_note = notes_about(place, decoding.options.on_note);
    Decoded decoded = codec.decode(bytes, named);
    decoded.codec = &codec;
    return decoded;
  });
}

Format io::stored_format(const Place& place, const Codec& codec, const Shape& shape,
                         const NoteHandler& on_note) {
  return naming(place, [&] { return codec.stored_format(shape, notes_about(place, on_note)); });
}

void io::save(const Place& place, const Codec& codec, const ConstView& view, const Encoding& encoding) {
  naming(place, [&] {
    write_whole(place, [&](std::FILE* file) { codec.encode(view.resolved(), encoding, file); });
  });
}

Image read(const std::filesystem::path& path, const ReadOptions& options) {
  return io::load(place_of(path), {options}).image;
}

void write(const std::filesystem::path& path, const ConstView& view, const WriteOptions& options) {
  const io::Place place = place_of(path);
  const io::Codec* codec = io::codec_by_extension(path);
  if (codec == nullptr) fail(Error::Kind::file, "{}: {}", place.name, io::unknown_extension(path));
  ConstView pixels = io::naming(place, [&] { return view.resolved(); });
  if (pixels.data == nullptr)
    fail(Error::Kind::view, "{}: the data of the view to write is null", place.name);
  Shape stored = pixels.shape();
  stored.format = io::stored_format(place, *codec, stored, options.on_note);

  Image on_host;
  if (on_gpu(pixels.device)) pixels = on_host = Image::copy_of(pixels, Device::cpu(), options.stream);
  Image converted;
  if (pixels.format != stored.format) {
    converted = Image(stored);
    Pipeline().run(pixels, converted);
    pixels = converted;
  }
  io::save(place, *codec, pixels);
}

}  // namespace pf
