// Decodes the main input and those of --in.
#include "inputs.hpp"

#include "formats.hpp"
#include "io/transfer.hpp"
#include "report.hpp"

namespace pf::cli {

io::Decoding decoding_for(const JobArgs& args, Reserve reserve) {
  ReadOptions options{.on_note = say_note, .orient = !args.no_orient, .shrink_to = args.shrink_to};
  if (args.max_pixels != 0) options.max_pixels = args.max_pixels;
  return {options, std::move(reserve), args.threads};
}

Input load_input(const io::Place& place, std::FILE* source, const JobArgs& args, const Reserve& reserve) {
  io::Decoding decoding = decoding_for(args, reserve);
  decoding.options.layout = args.layout;
  const io::Decoded file = io::load(place, source, decoding);
  ConstView view = file.image.view();
  io::naming(place, [&] {
    if (file.axes.empty() && !(args.layout.empty() && args.order.empty())) {
      refuse("--layout and --order describe a .npy input, and this is {}; to(planar, bgr) shapes the output",
             file.codec->name);
    }
    if (args.order == "bgr" && view.format.channels() >= 3) {
      view.format.order = view.format.channels() == 3 ? "bgr" : "bgra";
    }
    view.format = with_meaning(view.format, args);
  });
  return {file, view};
}

std::vector<Named<ConstView>> FurtherImages::load(const std::vector<Named<io::Place>>& places,
                                                  const io::Decoding& decoding) {
  std::vector<Named<ConstView>> views;
  for (const auto& [name, place] : places) {
    auto& [path, image] = held_[name];
    if (image.data() == nullptr || path != place.path) {
      image = io::load(place, decoding).image;
      path = place.path;
    }
    views.push_back({name, image});
  }
  return views;
}

std::vector<Image> FurtherImages::images() const {
  std::vector<Image> all;
  for (const auto& [name, held] : held_) all.push_back(held.image);
  return all;
}

void FurtherImages::forget(const std::filesystem::path& path) {
  std::erase_if(held_, [&](const auto& entry) { return entry.second.path == path; });
}

}  // namespace pf::cli
