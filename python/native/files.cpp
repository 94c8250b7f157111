// Binds image files. Notes come back as lists, for Python to warn of.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "api/internal.hpp"
#include "arrays.hpp"
#include "bindings.hpp"
#include "pixfuse/io.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::python {
namespace {

using Notes = std::vector<std::string>;

NoteHandler gather_in(Notes& notes) {
  return [&notes](const std::string& note) { notes.push_back(note); };
}

using GeoFields = std::map<int, std::variant<nb::bytes, std::vector<double>>>;
/// Those of a Metadata, in their order.
using MetadataFields = std::tuple<nb::bytes, nb::bytes, double, double, nb::bytes, nb::bytes,
                                  std::map<std::string, nb::bytes>, nb::bytes, GeoFields>;

MetadataFields fields_of(const Metadata& metadata) {
  const auto bytes = [](const std::string& text) { return nb::bytes(text.data(), text.size()); };
  const auto& [icc, exif, dpi_x, dpi_y, xmp, iptc, color_chunks, palette, geo] = metadata;
  std::map<std::string, nb::bytes> chunks;
  for (const auto& [name, body] : color_chunks) chunks.emplace(name, bytes(body));
  GeoFields tags;
  for (const auto& [tag, value] : geo) {
    const auto* const text = std::get_if<std::string>(&value);
    text != nullptr ? tags.emplace(tag, bytes(*text))
                    : tags.emplace(tag, std::get<std::vector<double>>(value));
  }
  return {bytes(icc), bytes(exif), dpi_x, dpi_y, bytes(xmp), bytes(iptc), chunks, bytes(palette), tags};
}

Metadata metadata_of(const MetadataFields& fields) {
  const auto text = [](const nb::bytes& bytes) { return std::string(bytes.c_str(), bytes.size()); };
  const auto& [icc, exif, dpi_x, dpi_y, xmp, iptc, chunks, palette, geo] = fields;
  Metadata metadata{text(icc), text(exif), dpi_x, dpi_y, text(xmp), text(iptc), {}, text(palette)};
  for (const auto& [tag, value] : geo) {
    const auto* const bytes = std::get_if<nb::bytes>(&value);
    bytes != nullptr ? metadata.geo.emplace(tag, text(*bytes))
                     : metadata.geo.emplace(tag, std::get<std::vector<double>>(value));
  }
  for (const auto& [name, body] : chunks) metadata.color_chunks.emplace(name, text(body));
  return metadata;
}

Image load(const std::filesystem::path& path, const ReadOptions& options) {
  const nb::gil_scoped_release unlocked;
  return read(path, options);
}

Image load(const nb::bytes& data, const ReadOptions& options) {
  const std::string_view bytes(data.c_str(), data.size());
  const nb::gil_scoped_release unlocked;
  return decode(bytes, options);
}

Format straighten(Image& image) {
  const nb::gil_scoped_release unlocked;
  return api::straighten(image);
}

template <class Source>
auto read_from(const Source& source, const std::string& layout, bool orient, int shrink_to,
               std::uint64_t max_pixels, bool indices, const std::string& profile, bool all_frames) {
  Notes notes;
  Metadata metadata;
  std::string axes;
  Extents batch;
  Image image = load(source, {layout, gather_in(notes), orient, shrink_to, max_pixels, &metadata, true, &axes,
                              &batch, indices, profile, all_frames});
  const bool is_picture = axes.empty();
  if (all_frames && is_picture) axes = image.format().channels() == 1 ? "nhw" : "nhwc";
  const char* const alpha = alpha_of(straighten(image));
  return std::tuple(as_array<nb::numpy>(image, Result::of("", image.shape(), axes, batch).extents()),
                    is_picture ? alpha : "", fields_of(metadata), notes);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("read", &read_from<std::filesystem::path>);
  module.def("decode", &read_from<nb::bytes>);
  module.def("write", [](const std::filesystem::path& path, const Picture& picture, std::uintptr_t stream,
                         int quality, const std::string& compression, const MetadataFields& fields) {
    const Metadata metadata = metadata_of(fields);
    Notes notes;
    const nb::gil_scoped_release unlocked;
    const RunOptions options{.stream = std::bit_cast<void*>(stream)};
    // A .npy keeps the layout and the order, which are to be those of the array and not of its memory.
    const View& view = picture.view;
    Image packed;
    if (view.format != picture.packed) {
      packed = Image({view.width, view.height, picture.packed, view.batch}, view.device);
      Pipeline().run(view, packed, options);
    }
    write(path, packed.data() != nullptr ? packed.view() : view,
          {options.stream, gather_in(notes), quality, compression, metadata,
           picture.batch_extents.size() > 1 ? picture.batch_extents : Extents()});
    return notes;
  });
}

}  // namespace pf::python
