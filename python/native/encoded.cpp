// Notes and errors are kept for Python, which has its lock back by then.
#include "encoded.hpp"

#include <nanobind/stl/filesystem.h>

#include "interruptibly.hpp"
#include "pixfuse/encoded.hpp"

namespace pf::python {

Files::Files(Pipeline pipeline, const nb::list& sources, RunOptions options, std::uint64_t max_pixels,
             bool tolerates)
    : pipeline_(std::move(pipeline)) {
  std::vector<EncodedImage> images;
  images.reserve(sources.size());
  for (const nb::handle source : sources) {
    if (nb::bytes bytes; nb::try_cast(source, bytes, false)) {
      images.push_back({.bytes = {bytes.c_str(), bytes.size()}});
      continue;
    }
    std::filesystem::path path;
    if (!nb::try_cast(source, path) || path.empty())
      fail(Error::Kind::file, "image {}: {} is no file's name", images.size(), nb::repr(source).c_str());
    images.push_back({std::move(path)});
  }
  DecodeOptions decoding{.on_note = [this](const std::string& note) { notes_.push_back(note); },
                         .max_pixels = max_pixels};
  if (tolerates)
    decoding.on_error = [this](int image, const Error& error) {
      errors_.emplace_back(image, std::make_exception_ptr(error));
    };
  interruptibly(options, [&] {
    const nb::gil_scoped_release unlocked;
    run_ = api::start_run(pipeline_, EncodedList(std::move(images), std::move(decoding)), {}, options);
  });
}

nb::tuple Files::report() const {
  nb::list notes, errors;
  for (const std::string& note : notes_) notes.append(text_of(note));
  for (const auto& [image, error] : errors_) errors.append(nb::make_tuple(image, exception_of(error)));
  return nb::make_tuple(notes, errors);
}

}  // namespace pf::python
