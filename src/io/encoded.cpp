// Opens the files of an EncodedList for a run.
#include "pixfuse/encoded.hpp"

#include <utility>

#include "api/internal.hpp"
#include "base/arithmetic.hpp"
#include "base/encoded_source.hpp"
#include "base/host_shortage.hpp"
#include "base/orientation.hpp"
#include "io/frame_reader.hpp"
#include "io/jpeg_outline.hpp"
#include "io/transfer.hpp"

namespace pf::io {
namespace {

/// A file's bytes, and what messages call it.
struct Contents {
  Place place;
  std::string_view bytes;
  std::shared_ptr<const std::string> owner{};

  auto naming_it(const auto& work) const { return place.name.empty() ? work() : naming(place, work); }
};

DecodedImage decode_contents(const Contents& file, Decoding decoding) {
  DecodedImage result;
  decoding.options.on_note = [&](const std::string& text) {
    result.notes.push_back(file.place.name.empty() ? text : fmt::format("{}: {}", file.place.name, text));
  };
  const auto decoded = std::make_shared<Decoded>(load_bytes(file.bytes, decoding));
  if (const int batch = decoded->image.shape().batch; batch != 1)
    fail(Error::Kind::file, "it holds a batch of {} images; read it as an array", batch);
  result.view = view_of(*decoded);
  if (result.view.format.alpha == Alpha::premultiplied) result.view.format = api::straighten(decoded->image);
  result.owner = decoded;
  return result;
}

OpenFile open_file(const EncodedImage& image, std::string name, const DecodeOptions& options) {
  const Decoding decoding{{.orient = options.orient, .max_pixels = options.max_pixels}};
  Contents file{{image.path, std::move(name)}, image.bytes};
  if (image.bytes.empty() && !image.path.empty()) {
    file.owner = std::make_shared<std::string>(
        file.naming_it([&] { return read_whole(open_to_read(file.place).get(), decoding); }));
    file.bytes = *file.owner;
  }

  OpenFile opened{file.bytes.size()};
  std::optional<jpeg::Outline> outline = jpeg::read_outline(file.bytes, decoding);
  Shape stored;
  if (outline) {
    stored = outline->shape;
    opened.orientation = options.orient ? outline->orientation : 1;
    opened.shape = Orientation::numbered(opened.orientation).upright(stored);
    opened.scan = std::move(outline->scan);
  }
  opened.decode = [decoding, stored, file = std::move(file), upright = opened.shape,
                   turn = opened.orientation](const std::optional<Box>& needed, int threads) {
    Decoding own = decoding;
    own.threads = threads;
    if (needed) own.needed = Orientation::numbered(turn).in_stored(*needed, stored);
    return file.naming_it([&] {
      DecodedImage decoded = decode_contents(file, own);
      if (upright && decoded.view.width != upright->width) {
        fail(Error::Kind::file,
             "EXIF data behind its pixels turn it, which most programs overlook; read it as an array");
      }
      return decoded;
    });
  };
  return opened;
}

}  // namespace
}  // namespace pf::io

pf::EncodedList::EncodedList(std::vector<EncodedImage> images, DecodeOptions options) {
  if (!options.on_note) options.on_note = io::print_note;
  const int size = count(images);
  reporting_shortage([&] {
    auto open = [images = std::move(images), options](int i) {
      const EncodedImage& image = images[i];
      std::string name = image.path.string();
      if (name.empty() && images.size() > 1) name = fmt::format("image {}", i);
      return io::open_file(image, std::move(name), options);
    };
    source_ = std::make_shared<EncodedSource>(EncodedSource{size, std::move(open), options});
  });
}
