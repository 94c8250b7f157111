// Decodes a further input only when its name has changed.
#include "batch/further_inputs.hpp"

#include "batch/patterns.hpp"
#include "io/frame_reader.hpp"

namespace pf::batch {

std::vector<Named<io::Place>> further_places(const BatchJob& job, const std::optional<io::Place>& input,
                                             std::int64_t frame) {
  std::vector<Named<io::Place>> places;
  for (const auto& [name, pattern] : job.further_inputs)
    places.push_back({name, input_place(expand("--in", pattern, {input ? input->path : "", frame}))});
  return places;
}

std::vector<Named<ConstView>> FurtherInputs::load(const std::vector<Named<io::Place>>& places,
                                                  io::Decoding decoding, const Conversion& conversion) {
  decoding.takes_inks = conversion != nullptr;
  std::vector<Named<ConstView>> views;
  for (const auto& [name, place] : places) {
    Held& held = held_[name];
    if (held.file.image.data() == nullptr || held.path != place.path)
      held = {place.path, io::load(place, decoding), {}, {}};
    const ConstView stored = io::view_of(held.file);
    const std::shared_ptr<const Pipeline> wanted = conversion ? conversion(name, held.file) : nullptr;
    if (wanted && wanted != held.conversion)
      held.converted = (*wanted)(stored, {.threads = decoding.threads});
    held.conversion = wanted;
    views.push_back({name, wanted ? ConstView(held.converted) : stored});
  }
  return views;
}

std::vector<Image> FurtherInputs::images() const {
  std::vector<Image> all;
  for (const auto& [name, held] : held_) all.push_back(held.conversion ? held.converted : held.file.image);
  return all;
}

void FurtherInputs::forget(const std::filesystem::path& path) {
  std::erase_if(held_, [&](const auto& entry) { return entry.second.path == path; });
}

}  // namespace pf::batch
