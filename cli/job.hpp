// What the commands that take a pipeline share: the pipeline, its options and its inputs.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/location.hpp"
#include "commands.hpp"
#include "io/codec.hpp"
#include "io/files.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::cli {

struct Job {
  Pipeline pipeline;
  RunOptions options;  ///< Without a device under `auto`.
  std::vector<io::Place> inputs;
  std::optional<Shape> frame;               ///< If the inputs are raw frames.
  std::vector<Named<std::string>> further;  ///< What --in gives, with its fields.
  double fps = 30;
};

/// The first operand, or what is in the file of -f.
Source pipeline_source(const JobArgs& args);

Job make_job(const JobArgs& args, const Source& source);

/// Throws unless the job has the inputs that its pipeline reads, and no options for one that it lacks.
void check_inputs(const Job& job, const JobArgs& args);

/// The file's pixels, and a view of them as the options describe them.
struct Input {
  io::Decoded file;
  ConstView view;
};

/// Hears of memory that is about to be allocated, and may wait for room.
using Reserve = std::function<void(std::size_t bytes)>;

io::Decoding decoding_for(const JobArgs& args, Reserve reserve = {});

Input load_input(const io::Place& place, std::FILE* source, const JobArgs& args, const Reserve& reserve);

bool has_further(const Job& job, std::string_view name);

/// The files of --in that go with one frame of one input.
std::vector<Named<io::Place>> further_places(const Job& job, const std::filesystem::path& input,
                                             std::int64_t frame = 0);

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
