// Image files as the input of a call.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "api/internal.hpp"
#include "bindings.hpp"

namespace pf::python {

/// The files of one call. Making it opens them and starts to decode them.
class Files {
 public:
  /// Each source is the bytes of a file, or a str that names one. Whoever makes it keeps them alive.
  Files(Pipeline pipeline, const nb::list& sources, RunOptions options, std::uint64_t max_pixels,
        bool tolerates);

  [[nodiscard]] api::EncodedRun& run() const { return *run_; }
  [[nodiscard]] const Pipeline& pipeline() const { return pipeline_; }

  /// The notes so far, and each image that has failed with its exception.
  [[nodiscard]] nb::tuple report() const;

 private:
  Pipeline pipeline_;
  std::vector<std::string> notes_;
  std::vector<std::pair<int, std::exception_ptr>> errors_;
  std::unique_ptr<api::EncodedRun> run_;
};

/// Some of those, as the main input of a Call.
struct FileRange {
  const Files* files;
  int first, images;
  bool is_list;
};

}  // namespace pf::python
