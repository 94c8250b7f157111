// The images that go with each frame of the main input.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "batch/job.hpp"

namespace pf::batch {

/// The files that go with one frame of one input.
std::vector<Named<io::Place>> further_places(const BatchJob& job, const std::optional<io::Place>& input,
                                             std::int64_t frame = 0);

/// Holds their images, so that one which serves all frames is read once.
class FurtherInputs {
 public:
  /// For an input's name and file: what converts its colours, or null.
  using Conversion = std::function<std::shared_ptr<const Pipeline>(const std::string&, const io::Decoded&)>;

  /// The views last until the next call. With a conversion, CMYK is read as inks.
  std::vector<Named<ConstView>> load(const std::vector<Named<io::Place>>& places, io::Decoding decoding,
                                     const Conversion& conversion = {});
  /// Those views' images, for whoever needs them longer.
  [[nodiscard]] std::vector<Image> images() const;
  /// The file that was last loaded under that name.
  [[nodiscard]] const io::Decoded& file(const std::string& name) const { return held_.at(name).file; }
  /// Has the next `load` read that file afresh.
  void forget(const std::filesystem::path& path);

 private:
  struct Held {
    std::filesystem::path path;
    io::Decoded file;
    std::shared_ptr<const Pipeline> conversion;
    Image converted;
  };
  std::map<std::string, Held> held_;
};

}  // namespace pf::batch
