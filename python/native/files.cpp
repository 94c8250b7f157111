// Binds image files. Notes come back as lists, for Python to warn of.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "arrays.hpp"
#include "bindings.hpp"
#include "io/transfer.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::python {
namespace {

using Notes = std::vector<std::string>;

NoteHandler gather_in(Notes& notes) {
  return [&notes](const std::string& note) { notes.push_back(note); };
}

auto decoded_by(const std::string& layout, const auto& decode) {
  Notes notes;
  const io::Decoded file = [&] {
    const nb::gil_scoped_release unlocked;
    return decode(ReadOptions{layout, gather_in(notes)});
  }();
  return std::pair(as_array<nb::numpy>(file.image, Result::of("", file.image.shape(), file.axes).extents()),
                   notes);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("read", [](const std::filesystem::path& path, const std::string& layout) {
    if (path.empty()) fail(Error::Kind::file, "the file's name is empty");
    return decoded_by(layout, [&](const ReadOptions& options) { return io::load({path}, {options}); });
  });
  module.def("decode", [](const nb::bytes& data, const std::string& layout) {
    const std::string_view bytes(data.c_str(), data.size());
    return decoded_by(layout, [&](const ReadOptions& options) {
      return io::codec_by_content(bytes.substr(0, io::signature_bytes)).decode(bytes, {options});
    });
  });
  module.def("write", [](const std::filesystem::path& path, const Picture& picture, std::uintptr_t stream) {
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
    write(path, packed.data() != nullptr ? packed.view() : view, {options.stream, gather_in(notes)});
    return notes;
  });
}

}  // namespace pf::python
