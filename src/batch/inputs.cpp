// Decodes the main input and those of --in.
#include "batch/inputs.hpp"

#include "base/formats.hpp"
#include "io/frame_formats.hpp"
#include "io/transfer.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

/// An array of floats may be a flow field, a latent, or colour and depth.
ConstView view_of(const io::Decoded& file) {
  ConstView view = file.image.view();
  if (!file.axes.empty() && holds_floats(view.format) && has_alpha(view.format))
    view.format.alpha = Alpha::unspecified;
  return view;
}

}  // namespace

io::Decoding decoding_for(const JobArgs& args, Reserve reserve) {
  ReadOptions options{.on_note = say_note, .orient = !args.no_orient, .shrink_to = args.shrink_to};
  if (args.max_pixels != 0) options.max_pixels = args.max_pixels;
  return {options, std::move(reserve), args.threads};
}

io::Decoding main_decoding(const JobArgs& args, Reserve reserve) {
  io::Decoding decoding = decoding_for(args, std::move(reserve));
  decoding.options.layout = args.layout;
  return decoding;
}

Input main_input(const io::Decoded& file, const JobArgs& args) {
  if (file.axes.empty() && !(args.layout.empty() && args.order.empty())) {
    refuse("--layout and --order describe a .npy input, and this is {}; to(planar, bgr) shapes the output",
           file.codec->name);
  }
  ConstView view = view_of(file);
  if (args.order == "bgr" && view.format.channels() >= 3) {
    view.format.order = view.format.channels() == 3 ? "bgr" : "bgra";
  }
  view.format = with_meaning(view.format, args);
  return {file, view};
}

std::vector<Named<ConstView>> FurtherImages::load(const std::vector<Named<io::Place>>& places,
                                                  const io::Decoding& decoding) {
  std::vector<Named<ConstView>> views;
  for (const auto& [name, place] : places) {
    auto& [path, file] = held_[name];
    if (file.image.data() == nullptr || path != place.path) {
      file = io::load(place, decoding);
      path = place.path;
    }
    views.push_back({name, view_of(file)});
  }
  return views;
}

std::vector<Image> FurtherImages::images() const {
  std::vector<Image> all;
  for (const auto& [name, held] : held_) all.push_back(held.file.image);
  return all;
}

void FurtherImages::forget(const std::filesystem::path& path) {
  std::erase_if(held_, [&](const auto& entry) { return entry.second.path == path; });
}

}  // namespace pf::cli
