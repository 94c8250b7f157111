// Turns the inputs of a job, which may be folders and files of any kind, into the images among them.
#pragma once

#include <filesystem>
#include <vector>

#include "batch/job.hpp"

namespace pf::batch {

struct Found {
  io::Place place;
  std::filesystem::path branch;  ///< Its path from the folder that was named, or else its name.
  bool is_video = false;         ///< Whether ffmpeg has to read it.
};

struct Survey {
  std::vector<Found> images;            ///< In the order given, and each folder's by name.
  std::size_t unreadable_pictures = 0;  ///< Those of a kind that is not read.
};

/// Notes what it passes over, and reports each folder and each kind of picture that it cannot read. Throws if
/// it finds no picture at all.
Survey survey(const BatchJob& job);

}  // namespace pf::batch
