// Reads the still images of a job, as its options describe them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "commands.hpp"
#include "io/codec.hpp"
#include "io/files.hpp"
#include "pixfuse/argument.hpp"

namespace pf::cli {

/// The file's pixels, and a view of them as the options describe them.
struct Input {
  io::Decoded file;
  ConstView view;
};

/// Hears of memory that is about to be allocated, and may wait for room.
using Reserve = std::function<void(std::size_t bytes)>;

io::Decoding decoding_for(const JobArgs& args, Reserve reserve = {});

Input load_input(const io::Place& place, std::FILE* source, const JobArgs& args, const Reserve& reserve);

/// Holds the images of --in, so that one which serves all inputs is read once.
class FurtherImages {
 public:
  /// The views last until the next call.
  std::vector<Named<ConstView>> load(const std::vector<Named<io::Place>>& places,
                                     const io::Decoding& decoding);
  /// Those views' images, for whoever needs them longer.
  [[nodiscard]] std::vector<Image> images() const;
  /// Has the next `load` read that file afresh.
  void forget(const std::filesystem::path& path);

 private:
  struct Held {
    std::filesystem::path path;
    Image image;
  };
  std::map<std::string, Held> held_;
};

}  // namespace pf::cli
