// Reads the still images of a job, as its options describe them.
#pragma once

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

using io::Reserve;

io::Decoding decoding_for(const JobArgs& args, Reserve reserve = {});

/// Of the main input, which the options describe.
io::Decoding main_decoding(const JobArgs& args, Reserve reserve);
Input main_input(const io::Decoded& file, const JobArgs& args);

/// Holds the images of --in, so that one which serves all inputs is read once.
class FurtherImages {
 public:
  /// The views last until the next call.
  std::vector<Named<ConstView>> load(const std::vector<Named<io::Place>>& places,
                                     const io::Decoding& decoding);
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
  };
  std::map<std::string, Held> held_;
};

}  // namespace pf::cli
